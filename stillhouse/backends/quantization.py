"""Writing a CTranslate2 model whose int8 products are right on every processor."""

from pathlib import Path

import numpy as np
from ctranslate2.specs import TransformerSpec

from stillhouse.backends.folder import Quantization

# Without VNNI instructions, x86 adds two products of a weight and a byte in 16 bits, and clips the
# sum. CTranslate2's own weights reach 127, which overflows there.
LARGEST_WEIGHT = 64


def save_quantized(spec: TransformerSpec, out: Path, quantization: Quantization) -> None:
    spec.validate()
    spec.optimize(quantization)
    variables, shrink = spec.variables(), np.float32(LARGEST_WEIGHT / 127)
    for name, variable in variables.items():
        if name.endswith("/weight_scale"):
            scale, weight = variable.numpy(), variables[name.removesuffix("_scale")].numpy()
            weight[:] = np.rint(weight * shrink)
            scale *= shrink
    out.mkdir(parents=True, exist_ok=True)
    spec.save(str(out))
