"""This machine's processor, without torch: an exported model runs without it."""

import os
import platform
from pathlib import Path


def processor_name() -> str:
    return _cpuinfo("model name") or platform.processor() or platform.machine()


def overflows_int8() -> bool:
    """x86 without VNNI adds two products of a weight and a byte in 16 bits, and clips the sum."""
    flags = _cpuinfo("flags")
    return bool(flags) and "vnni" not in flags


def _cpuinfo(key: str) -> str:
    cpuinfo = Path("/proc/cpuinfo")
    lines = cpuinfo.read_text().splitlines() if cpuinfo.exists() else ()
    return next((line.partition(":")[2].strip() for line in lines if line.startswith(key)), "")


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
