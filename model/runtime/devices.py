"""What a device is called, and how to compute fastest on it."""

import ctypes
import os
import platform
from collections.abc import Iterator
from contextlib import contextmanager

import torch

from .processor import processor_name

M_TRIM_THRESHOLD, M_MMAP_THRESHOLD = -1, -3  # from glibc's malloc.h


def compute_dtype(device: torch.device | str, precision: str) -> torch.dtype:
    """bf16 only where there are instructions for it: emulated, it is slower than float32."""
    device = torch.device(device)
    if precision == "float32":
        return torch.float32
    if device.type == "cuda":
        native = torch.cuda.get_device_capability(device) >= (8, 0)
    else:
        native = torch.cpu._is_avx512_bf16_supported() and torch.backends.mkldnn.is_available()
    return torch.bfloat16 if native else torch.float32


def describe(device: torch.device | str) -> str:
    if torch.device(device).type == "cuda":
        return torch.cuda.get_device_name(device)
    return processor_name()


def cuda_fault(device: torch.device | str) -> str | None:
    """Runs a kernel, and says why it failed. torch counts GPUs through NVML, so it also counts
    those that are too old for its build, or whose driver is."""
    try:
        torch.ones(1, device=device).add_(1).item()
    except (RuntimeError, AssertionError, torch.cuda.DeferredCudaCallError) as error:
        reason = str(error).strip().partition("\n")[0].rstrip(".")
        advice = "Install a build that fits this GPU and its driver (see pytorch.org/get-started)"
        if is_out_of_memory(error) or "busy or unavailable" in reason:
            advice = "End the other programs on it (see nvidia-smi)"
        return f"PyTorch {torch.__version__} cannot use the GPU: {reason}. {advice}"
    return None


def is_out_of_memory(error: Exception) -> bool:
    # The CPU's allocator and cuBLAS raise a plain RuntimeError.
    signs = "can't allocate memory", "out of memory", "ALLOC_FAILED"
    return isinstance(error, torch.OutOfMemoryError | MemoryError) or any(
        sign in str(error) for sign in signs
    )


def tune_memory() -> None:
    """Suits this process's memory to steps that need the same large blocks again and again."""
    # torch's cache in front of oneDNN's own holds about 125 MB at full size, and saves no time.
    os.environ.setdefault("LRU_CACHE_CAPACITY", "64")
    # glibc would give large blocks back, and then fault each of their pages in again.
    if platform.libc_ver()[0] == "glibc":
        libc = ctypes.CDLL(None)
        libc.mallopt(M_MMAP_THRESHOLD, 1 << 26)
        libc.mallopt(M_TRIM_THRESHOLD, 1 << 30)


def keep_few_kernels() -> None:
    """Search meets most shapes once, so oneDNN's kernels for them would only take up memory.

    The sizes are read at a process's first product, so a training that is under way keeps its own.
    """
    for name in ("LRU_CACHE_CAPACITY", "ONEDNN_PRIMITIVE_CACHE_CAPACITY"):
        os.environ.setdefault(name, "64")


@contextmanager
def denormals_flushed() -> Iterator[None]:
    """The momentum of rare words decays into denormal numbers, which slow many processors."""
    torch.set_flush_denormal(True)
    try:
        yield
    finally:
        torch.set_flush_denormal(False)
