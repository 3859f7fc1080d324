"""Writing a CTranslate2 model whose int8 products are right on every processor."""

from pathlib import Path
from typing import Any

import numpy as np
from ctranslate2.specs import TransformerSpec
from ctranslate2.specs.model_spec import NumpyVariable, visit_spec

from stillhouse.backends.folder import Quantization

# CTranslate2's own reach 127, which is too much where `processor.overflows_int8`.
LARGEST_WEIGHT = 64
CLOSED = -1e4  # the bias of a symbol that is never written; it still fits float16


def save_quantized(spec: TransformerSpec, out: Path, quantization: Quantization) -> None:
    spec.validate()
    spec.optimize("float32")  # a tied weight becomes the name of its twin
    if quantization == "int8":
        visit_spec(spec, _to_int8)
    out.mkdir(parents=True, exist_ok=True)
    spec.save(str(out))


def _to_int8(layer: Any, name: str, value: Any) -> None:
    """Each row has a scale of its own."""
    if name.endswith("/weight") and hasattr(layer, "weight_scale") and not isinstance(value, str):
        weight = value.numpy()
        largest = np.abs(weight).max(1)
        scale = LARGEST_WEIGHT / np.where(largest > 1e-30, largest, np.float32(1))
        layer.weight = NumpyVariable(np.rint(weight * scale[:, None]).astype(np.int8))
        layer.weight_scale = NumpyVariable(scale)
