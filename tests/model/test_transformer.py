import copy
import dataclasses

import pytest
import torch
from safetensors.torch import load_file
from torch import nn

from stillhouse.model.sequences import PAD
from stillhouse.model.settings import PRESETS, Architecture, Variation
from stillhouse.model.transformer import Transformer
from stillhouse.model.weights import load_weights, save_weights

SOURCE = torch.tensor([[4, 5, 6, 7, 2], [8, 2, PAD, PAD, PAD]])
TARGET = torch.tensor([[1, 9, 8, 7], [1, 5, 4, 6]])


def random_model(**changes):
    torch.manual_seed(0)
    model = Transformer(Architecture(3, 2, 16, 24, 4, **changes), 10, 10)
    for weight in model.parameters():
        weight.data += 0.1 * torch.randn_like(weight)
    return model


def torch_stack(ours, theirs):
    theirs.norm = ours.norm
    for mine, layer in zip(ours.layers, theirs.layers, strict=True):
        own, cross = mine.self_attention, mine.cross_attention
        layer.self_attn.in_proj_weight = own.query_key_value.weight
        layer.self_attn.in_proj_bias = own.query_key_value.bias
        layer.self_attn.out_proj, layer.norm1 = own.output, own.norm
        layer.linear1, layer.linear2 = mine.feed_forward.inner, mine.feed_forward.output
        layer.norm2 = layer.norm3 = mine.feed_forward.norm
        if cross is not None:
            attention = layer.multihead_attn
            attention.in_proj_weight.data = torch.cat([cross.query.weight, cross.key_value.weight])
            attention.in_proj_bias.data = torch.cat([cross.query.bias, cross.key_value.bias])
            attention.out_proj, layer.norm2 = cross.output, cross.norm


@pytest.mark.filterwarnings("ignore:enable_nested_tensor")
@pytest.mark.parametrize("norm", ["pre", "post"])
def test_equals_torchs_transformer(norm):
    model = random_model(norm=norm, tie="none")
    oracle = nn.Transformer(16, 4, 3, 2, 24, 0.0, batch_first=True, norm_first=norm == "pre")
    torch_stack(model.encoder, oracle.encoder)
    torch_stack(model.decoder, oracle.decoder)
    angles = torch.tensor([[place / 10_000 ** (i / 8) for i in range(8)] for place in range(5)])
    positions = torch.cat([angles.sin(), angles.cos()], dim=1)
    states = oracle(
        model.source_embedding[SOURCE] * 4 + positions,
        model.target_embedding[TARGET] * 4 + positions[:4],
        tgt_mask=oracle.generate_square_subsequent_mask(4),
        src_key_padding_mask=SOURCE == PAD,
        memory_key_padding_mask=SOURCE == PAD,
    )
    torch.testing.assert_close(model(SOURCE, TARGET), states @ model.output_embedding.T)


def test_a_variation_equals_reordered_layers():
    model, variation = random_model(), Variation((2, 0, 1), (1, 0))
    moved = copy.deepcopy(model)
    for stack, order in (moved.encoder, variation.encoder), (moved.decoder, variation.decoder):
        stack.layers = nn.ModuleList(stack.layers[index] for index in order)
    assert torch.equal(model(SOURCE, TARGET, variation), moved(SOURCE, TARGET))
    assert not torch.allclose(model(SOURCE, TARGET), moved(SOURCE, TARGET))


def test_the_papers_architecture_has_its_parameter_count():
    architecture = dataclasses.replace(PRESETS["iwslt"], norm="post", tie="output")
    model = Transformer(architecture, 8848, 6632)
    assert sum(weight.numel() for weight in model.parameters()) == 39_469_056


@pytest.mark.parametrize(("tie", "embeddings"), [("all", 1), ("output", 2), ("none", 3)])
def test_weights_come_back_and_tied_ones_are_stored_once(tmp_path, tie, embeddings):
    model, path = random_model(tie=tie), tmp_path / "weights"
    save_weights(model, path)
    assert sum("embedding" in name for name in load_file(path)) == embeddings
    loaded = load_weights(model.architecture, 10, 10, path)
    assert torch.equal(loaded(SOURCE, TARGET), model(SOURCE, TARGET))


def test_unfit_or_damaged_weights_are_refused(tmp_path):
    model, path = random_model(), tmp_path / "weights"
    save_weights(model, path)
    with pytest.raises(ValueError, match="does not fit"):
        load_weights(model.architecture, 11, 11, path)
    path.write_bytes(path.read_bytes()[:-9])
    with pytest.raises(ValueError, match="damaged"):
        load_weights(model.architecture, 10, 10, path)
