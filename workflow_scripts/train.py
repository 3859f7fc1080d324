from stillhouse.plan.steps import Train
from stillhouse.running.job import Job, run_step


def train(job: Job[Train]) -> None:
    # Late, so that torch is loaded only if there is work to do, and once the job has its GPU.
    from stillhouse.running.launch import launch_stage

    launch_stage(job)


if __name__ == "__main__":
    run_step(train)
