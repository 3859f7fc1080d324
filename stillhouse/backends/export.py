"""One variation of a model as a CTranslate2 model, in a folder that holds its text pipeline."""

from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import ctranslate2
import numpy as np
from ctranslate2.specs import TransformerSpec
from torch import Tensor, nn

from stillhouse.backends.ensemble import choose_variations
from stillhouse.backends.folder import Exported, Quantization, complete_folder
from stillhouse.backends.native import load_model
from stillhouse.backends.pretrained.hub import check_installed, locate
from stillhouse.backends.pretrained.record import is_pretrained
from stillhouse.backends.quantization import CLOSED, save_quantized
from stillhouse.backends.shortlist import SHORTLIST, write_fixed_shortlist, write_shortlist
from stillhouse.errors import UserError, error_context
from stillhouse.model.equivalence import SIZE, SOURCE, TARGET, check_equivalence
from stillhouse.model.permutation import natural_order
from stillhouse.model.sequences import PAD, START, UNKNOWN, Sequences
from stillhouse.model.settings import Variation
from stillhouse.model.transformer import Stack, Transformer, sinusoids
from stillhouse.text.dictionary import SPECIAL_SYMBOLS

_CTRANSLATE2_LENGTH = 256  # its default limit, for those who use the export without Stillhouse


def export_model(
    folder: Path,
    out: Path,
    *,
    variation: int = 0,
    quantization: Quantization = "int8",
    shortlist: tuple[Sequences, Sequences] | None = None,
) -> None:
    """`variation` is a position in the model's list; `shortlist` the pairs to learn one from."""
    check_vacant(out)
    if is_pretrained(folder):
        _export_pretrained(folder, out, quantization, bool(variation or shortlist))
        return
    model, settings, vocabulary = load_model(folder)
    (order,) = choose_variations(folder, settings, [variation])
    positions = max(settings.longest_translation + 1, _CTRANSLATE2_LENGTH)
    with error_context():
        check_equivalence(model.architecture, "stillhouse/backends/export.py", _log_probabilities)
    symbols = vocabulary.source.symbols, vocabulary.target.symbols
    spec = _specification(model, order, symbols, positions)
    spec.decoder.projection.bias[[PAD, START, UNKNOWN, *vocabulary.tag_ids()]] = CLOSED
    save_quantized(spec, out, quantization)
    if shortlist:
        write_shortlist(out / SHORTLIST, *shortlist, vocabulary)
    else:
        targets = {direction.languages[1] for direction in settings.directions}
        write_fixed_shortlist(out / SHORTLIST, targets, vocabulary)
    exported = Exported(
        variation=order,
        quantization=quantization,
        shortlist=bool(shortlist),
        full_range=False,
        parameters=sum(weight.numel() for weight in model.parameters()),
    )
    files = [path.name for path in out.iterdir()]
    complete_folder(out, files, settings.model_copy(update={"export": exported}), vocabulary)


def _export_pretrained(name: Path, out: Path, quantization: Quantization, narrowed: bool) -> None:
    if narrowed:
        raise UserError(f"{name} is a pretrained model, which has no variations and no shortlist.")
    check_installed(name)
    from stillhouse.backends.pretrained.export import export_pretrained
    from stillhouse.backends.pretrained.weights import PretrainedModel

    export_pretrained(PretrainedModel.load(*locate(name)), out, quantization)


def check_vacant(out: Path) -> None:
    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise UserError(f"{out} already exists. Name a new folder, or remove that one first.")


def _log_probabilities(model: Transformer) -> Tensor:
    symbols = [*SPECIAL_SYMBOLS, *map(str, range(len(SPECIAL_SYMBOLS), SIZE))]
    spec = _specification(model, natural_order(model.architecture), (symbols, symbols), SIZE)
    with TemporaryDirectory() as folder:
        save_quantized(spec, Path(folder), "float32")
        exported = ctranslate2.Translator(folder, intra_threads=1)
    (scored,) = exported.score_batch([list(map(str, SOURCE))], [list(map(str, TARGET))])
    return Tensor(scored.log_probs[: len(TARGET)])


def _specification(
    model: Transformer, order: Variation, symbols: Sequence[list[str]], positions: int
) -> TransformerSpec:
    shape = model.architecture
    depths = shape.encoder_layers, shape.decoder_layers
    spec = TransformerSpec.from_config(depths, shape.heads, pre_norm=shape.norm == "pre")
    table = sinusoids(positions, shape.width)  # CTranslate2's own has other rates
    _set_stack(spec.encoder, model.encoder, order.encoder, table)
    _set_stack(spec.decoder, model.decoder, order.decoder, table)
    spec.encoder.embeddings[0].weight = _array(model.source_embedding)
    spec.decoder.embeddings.weight = _array(model.target_embedding)
    spec.decoder.projection.weight = _array(model.output_embedding)
    spec.decoder.projection.bias = np.zeros(len(symbols[1]), np.float32)
    spec.register_source_vocabulary(symbols[0])
    spec.register_target_vocabulary(symbols[1])
    spec.config.add_source_eos = True
    spec.config.layer_norm_epsilon = model.encoder.get_submodule("layers.0.feed_forward.norm").eps
    return spec


def _set_stack(spec: Any, stack: Stack, order: Sequence[int], positions: Tensor) -> None:
    spec.position_encodings.encodings = _array(positions)
    if isinstance(stack.norm, nn.LayerNorm):
        _set_norm(spec.layer_norm, stack.norm)
    for target, index in zip(spec.layer, order, strict=True):
        layer: Any = stack.layers[index]
        block = layer.self_attention
        _set_norm(target.self_attention.layer_norm, block.norm)
        _set_linears(target.self_attention.linear, block.query_key_value, block.output)
        if block := layer.cross_attention:
            _set_norm(target.attention.layer_norm, block.norm)
            _set_linears(target.attention.linear, block.query, block.key_value, block.output)
        block = layer.feed_forward
        _set_norm(target.ffn.layer_norm, block.norm)
        _set_linears([target.ffn.linear_0, target.ffn.linear_1], block.inner, block.output)


def _set_norm(spec: Any, norm: nn.LayerNorm) -> None:
    spec.gamma, spec.beta = _array(norm.weight), _array(norm.bias)


def _set_linears(specs: Sequence[Any], *linears: nn.Linear) -> None:
    for spec, linear in zip(specs, linears, strict=True):
        spec.weight, spec.bias = _array(linear.weight), _array(linear.bias)


def _array(weight: Tensor) -> np.ndarray:
    return weight.detach().numpy()
