from stillhouse.plan.steps import Train
from stillhouse.running.job import Job, run_step
from stillhouse.running.stage import train_stage


def train(job: Job[Train]) -> None:
    train_stage(job)


if __name__ == "__main__":
    run_step(train)
