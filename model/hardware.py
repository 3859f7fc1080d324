"""What a device is called, and which numbers it multiplies fastest."""

import platform
from pathlib import Path

import torch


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
    cpuinfo = Path("/proc/cpuinfo")
    for line in cpuinfo.read_text().splitlines() if cpuinfo.exists() else ():
        if line.startswith("model name"):
            return line.partition(":")[2].strip()
    return platform.processor() or platform.machine()
