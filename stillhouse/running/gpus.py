"""Which GPUs there are, and which job gets which. Snakemake's `gpu` resource only counts."""

import logging
import os
import re
import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from stillhouse.config.experiment import Compute
from stillhouse.errors import UserError
from stillhouse.running.locks import lock

log = logging.getLogger(__name__)


def _listing() -> str:
    """Asks the driver, since torch loads slowly."""
    if not shutil.which("nvidia-smi"):
        return ""
    return subprocess.run(["nvidia-smi", "-L"], capture_output=True, text=True).stdout


def _uuid(name: str, listing: str) -> str:
    """Of the GPU with that index, or with a UUID that starts so."""
    pattern = rf"^GPU {name}:.*UUID: (\S+)\)" if name.isdigit() else rf"({re.escape(name)}\S*)\)"
    found = re.search(pattern, listing, re.MULTILINE)
    return found[1] if found else name


def visible_gpus() -> list[str]:
    """Named as `CUDA_VISIBLE_DEVICES` names them."""
    listing = _listing()
    numbers = [str(n) for n in range(sum(line.startswith("GPU") for line in listing.splitlines()))]
    allowed = os.environ.get("CUDA_VISIBLE_DEVICES")
    if allowed is None:
        return numbers
    visible = []
    for name in map(str.strip, allowed.split(",")):
        if name not in numbers and not (name.startswith(("GPU-", "MIG-")) and name in listing):
            break  # as CUDA does
        visible.append(name)
    return visible


def local_pool(compute: Compute, asked: int | None) -> list[str]:
    """The GPUs that a run on this machine uses, given `--resources gpu=asked`."""
    if compute.device == "cpu" or asked == 0:
        return []
    visible = visible_gpus()
    needed = asked or (1 if compute.device == "cuda" else 0)
    if needed > len(visible):
        where = f"`--resources gpu={asked}`" if asked else "`compute.device: cuda`"
        raise UserError(
            f"{where} asks for {needed} GPU(s), and {len(visible)} can be seen (see nvidia-smi and "
            "CUDA_VISIBLE_DEVICES). Ask for fewer; `--resources gpu=0` runs on the CPU."
        )
    pool = visible[:asked]
    if 0 < len(pool) < compute.gpus_per_training:
        raise UserError(
            f"compute.gpus_per_training: {compute.gpus_per_training} is more than the "
            f"{len(pool)} GPU(s) of this run. Lower it."
        )
    return pool


@contextmanager
def claimed(pool: Sequence[str], count: int, jobs_per_gpu: int) -> Iterator[list[str]]:
    """Holds a place on `count` different GPUs, the emptiest first, against this user's other jobs.

    A place is a file lock, so it is free again however its holder ends. It is named by the GPU's
    UUID, since under Slurm's device limits each allocation's first GPU has the index 0.
    """
    folder = Path(tempfile.gettempdir()) / f"stillhouse-gpus-{os.getuid()}"
    listing, waiting = _listing(), False
    while True:
        with ExitStack() as held:
            mine: list[str] = []
            with lock(folder / "choosing.lock"):
                for place, gpu in ((place, gpu) for place in range(jobs_per_gpu) for gpu in pool):
                    if len(mine) < count and gpu not in mine:
                        with suppress(BlockingIOError):
                            name = f"{_uuid(gpu, listing).replace('/', '-')}.{place}.lock"
                            held.enter_context(lock(folder / name, wait=False))
                            mine.append(gpu)
            if len(mine) == count:
                yield mine
                return
        if not waiting:
            log.info("waiting for a free GPU")
            waiting = True
        time.sleep(0.5)


def check_cuda(count: int) -> None:
    import torch

    if (found := torch.cuda.device_count()) < count:
        cause = f"sees {found}" if torch.version.cuda else "is built without CUDA"
        raise UserError(
            f"this job was given {count} GPU(s), but PyTorch {torch.__version__} {cause}. Install "
            "a CUDA build that fits the driver, or run on the CPU with `--resources gpu=0`."
        )
    # Of several GPUs, each is tried by its own process: a GPU in exclusive mode admits only one.
    if count == 1:
        check_gpu("cuda:0")


def check_gpu(device: str) -> None:
    from stillhouse.model.runtime.devices import cuda_fault

    if fault := cuda_fault(device):
        raise UserError(f"{fault}, or run on the CPU with `--resources gpu=0`.")
