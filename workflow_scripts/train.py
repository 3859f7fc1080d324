from stillhouse.plan.steps import Train
from stillhouse.running.job import Job
from stillhouse.training.launch import launch_stage


def train(job: Job[Train]) -> None:
    launch_stage(job)
