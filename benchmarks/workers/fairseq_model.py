"""One variation of our model as a fairseq model, so that both search with the same weights."""

from typing import Any

from fairseq import options, tasks
from fairseq.data import Dictionary
from torch import Tensor, nn

from benchmarks.jobs import fairseq_options
from stillhouse.model.sequences import PAD, START
from stillhouse.model.settings import Variation
from stillhouse.model.transformer import Layer, Transformer, sinusoids

Weights = dict[str, Tensor]


def convert(ours: Transformer, variation: Variation, dictionary: Dictionary) -> nn.Module:
    parser = options.get_training_parser()
    arguments = options.parse_args_and_arch(parser, ["unused", *fairseq_options(ours.architecture)])
    model = tasks.translation.TranslationTask(arguments, dictionary, dictionary).build_model(
        arguments
    )
    embedding = ours.target_embedding.detach().clone()
    embedding[[dictionary.pad(), dictionary.bos()]] = embedding[[PAD, START]]
    for name, order in ("encoder", variation.encoder), ("decoder", variation.decoder):
        stack, theirs = getattr(ours, name), getattr(model, name)
        for layer, index in zip(theirs.layers, order, strict=True):
            layer.load_state_dict(_layer(stack.layers[index]))
        theirs.layer_norm.load_state_dict(stack.norm.state_dict())
        theirs.embed_tokens.weight.data.copy_(embedding)
        _set_positions(theirs.embed_positions)
    model.make_generation_fast_(beamable_mm_beam_size=None, need_attn=False)
    return model


def _set_positions(positions: Any) -> None:
    """fairseq's wavelengths differ a little, and its first position follows the padding id."""
    table = positions.weights[positions.padding_idx + 1 :]
    table.copy_(sinusoids(*table.shape))


def _layer(layer: Layer) -> Weights:
    own, cross, feed = layer.self_attention, layer.cross_attention, layer.feed_forward
    weights = (
        _split(own.query_key_value, "self_attn.q_proj", "self_attn.k_proj", "self_attn.v_proj")
        | _split(own.output, "self_attn.out_proj")
        | _split(own.norm, "self_attn_layer_norm")
        | _split(feed.inner, "fc1")
        | _split(feed.output, "fc2")
        | _split(feed.norm, "final_layer_norm")
    )
    if cross:
        weights |= _split(cross.query, "encoder_attn.q_proj")
        weights |= _split(cross.key_value, "encoder_attn.k_proj", "encoder_attn.v_proj")
        weights |= _split(cross.output, "encoder_attn.out_proj")
        weights |= _split(cross.norm, "encoder_attn_layer_norm")
    return weights


def _split(module: nn.Module, *names: str) -> Weights:
    return {
        f"{name}.{kind}": part
        for kind, whole in module.state_dict().items()
        for name, part in zip(names, whole.chunk(len(names)), strict=True)
    }
