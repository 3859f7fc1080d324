"""The processes of a training stage: this one, or one for each GPU."""

import os

import torch

from stillhouse.errors import UserError
from stillhouse.plan.steps import Train
from stillhouse.running.gpus import check_gpu
from stillhouse.running.job import Job, logged
from stillhouse.training.stage import train_stage


def launch_stage(job: Job[Train], ranks: int | None = None) -> None:
    """Trains in one process for each GPU, unless `ranks` says otherwise."""
    ranks = ranks or job.gpus or 1
    if ranks == 1:
        return train_stage(job, job.device, job.threads)
    # torchrun's own entry point. It is imported late because that takes a second.
    from torch.distributed.elastic.multiprocessing.api import SignalException
    from torch.distributed.elastic.multiprocessing.errors import ChildFailedError
    from torch.distributed.launcher.api import LaunchConfig, elastic_launch

    config = LaunchConfig(
        1, 1, ranks, run_id=job.step.key, rdzv_backend="c10d", rdzv_endpoint="localhost:0",
        local_addr="localhost", max_restarts=0,
    )  # fmt: skip
    try:
        elastic_launch(config, _train_rank)(job, ranks)
    except (ChildFailedError, SignalException):
        raise UserError(f"training stopped; its processes say why in {job.log}.") from None


def _train_rank(job: Job[Train], ranks: int) -> None:
    rank = int(os.environ["LOCAL_RANK"])
    device = f"cuda:{rank}" if job.gpus else "cpu"
    with logged(f"train {job.step.label}, rank {rank}", job.log):
        if job.gpus:
            check_gpu(device)
            torch.cuda.set_device(device)
        torch.distributed.init_process_group("nccl" if job.gpus else "gloo")
        train_stage(job, device, max(1, job.threads // ranks), rank)
        torch.distributed.destroy_process_group()
