"""Matrix products, by the faster of torch's two CPU libraries."""

from functools import cache

import torch
from torch import Tensor

from .processor import processor_name


def product(left: Tensor, right: Tensor) -> Tensor:
    """`left @ right`, without a gradient."""
    if not (left.is_cpu and left.dtype == torch.float32 and _prefers_onednn()):
        return left @ right
    linear = torch.ops.mkldnn._linear_pointwise.default
    if left.is_contiguous():
        return linear(left, right.T, None, "none", [], "")
    return linear(right.T, left, None, "none", [], "").T  # it would copy a transposed input


@cache
def _prefers_onednn() -> bool:
    """torch gives float32 to MKL, which keeps its best kernels for Intel's processors."""
    return torch.backends.mkldnn.is_available() and "AMD" in processor_name()
