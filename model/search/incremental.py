"""Members that decode a step at a time, with cached keys and values.

Each step appends its beams' keys to their sentence's cache, and a mask shows each beam its own
ancestors. So reordering beams copies no cache, and all of a sentence's beams attend in one product.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise

import torch
from torch import Tensor
from torch.nn import functional

from ..equivalence import SOURCE, TARGET
from ..permutation import natural_order
from ..sequences import END, PAD, START
from ..settings import Variation
from ..transformer import Stack, Transformer, sinusoids
from .inference_weights import Hardware, InferenceLayer, Norm, OutputLayer


@dataclass(frozen=True)
class Member:
    model: Transformer
    variation: Variation
    tags: tuple[int, ...] = ()  # ids put before each source


@dataclass
class Cache:
    """Keys and values by layer, each [sentences, 2, members x heads, slots, head width]."""

    source: list[Tensor]
    target: list[Tensor]
    source_mask: Tensor  # [sentences, 1, 1, slots]
    positions: Tensor  # [most steps, width]

    def keep(self, count: int, holes: Tensor, movers: Tensor) -> None:
        """Shrinks to `count` sentences, copying only those that fill a finished one's place."""

        def kept(tensor: Tensor) -> Tensor:
            return tensor.index_copy_(0, holes, tensor.index_select(0, movers))[:count]

        self.source, self.target = list(map(kept, self.source)), list(map(kept, self.target))
        self.source_mask = kept(self.source_mask)

    def repeated(self, times: int) -> "Cache":
        """With that many rows for each sentence."""
        source = [keys.repeat_interleave(times, 0) for keys in self.source]
        target = [keys.new_empty(len(keys) * times, *keys.shape[1:]) for keys in self.target]
        return Cache(source, target, self.source_mask.repeat_interleave(times, 0), self.positions)

    def make_room(self, slots: int) -> None:
        if slots > self.target[0].shape[3]:
            for layer, old in enumerate(self.target):
                self.target[layer] = old.new_empty(*old.shape[:3], slots * 3 // 2, old.shape[4])
                self.target[layer][:, :, :, : old.shape[3]] = old


class Group:
    """Members of one architecture and with the same tags, which run as one batched product."""

    def __init__(self, members: Sequence[Member], weights: "InferenceWeights") -> None:
        self.models = [member.model for member in members]
        self.architecture, self.tags = self.models[0].architecture, members[0].tags
        self.hardware = weights.hardware
        self.encoder, self.encoder_norm = weights.stack(
            [model.encoder for model in self.models], [m.variation.encoder for m in members]
        )
        self.decoder, self.decoder_norm = weights.stack(
            [model.decoder for model in self.models], [m.variation.decoder for m in members]
        )
        self.source_embedding = weights.embedding(tuple(m.source_embedding for m in self.models))
        self.target_embedding = weights.embedding(tuple(m.target_embedding for m in self.models))

    def start(self, sources: Sequence[Sequence[int]], steps: int, slots: int) -> Cache:
        """Encodes the sources, and makes a cache with room for `slots` target keys at first."""
        device, dtype = self.hardware.device, self.hardware.attention_dtype
        longest = max(map(len, sources))
        padded = [[*self.tags, *ids, END] + [PAD] * (longest - len(ids)) for ids in sources]
        ids = torch.tensor(padded, device=device)
        count, length = ids.shape
        mask = torch.where(ids == PAD, -math.inf, 0.0).to(dtype)[:, None, None]
        positions = sinusoids(max(length, steps), self.architecture.width, device)
        x = self._embed(self.source_embedding, ids, positions[:length])
        for layer in self.encoder:
            block = layer.self_attention
            projected = self._split(block.first(block.enter(x)), count).to(dtype).flatten(2, 3)
            x = layer.feed(block.leave(self._attend(projected[:, 0], projected[:, 1:], mask), x))
        memory = self.encoder_norm(x) if self.encoder_norm else x
        source = [self._heads_first(layer.key_value(memory), count) for layer in self.decoder]
        target = [keys.new_empty(*keys.shape[:3], slots, keys.shape[4]) for keys in source]
        return Cache(source, target, mask, positions)

    def step(self, cache: Cache, tokens: Tensor, position: int, mask: Tensor) -> Tensor:
        """From tokens [sentences, beams] to states [members, sentences x beams, width].

        `mask` is [sentences, 1, beams, slots], and its last slots are those of `tokens`.
        """
        (count, beams), slots = tokens.shape, mask.shape[3]
        cache.make_room(slots)
        x = self._embed(self.target_embedding, tokens, cache.positions[position])
        for layer, source, target in zip(self.decoder, cache.source, cache.target, strict=True):
            block = layer.self_attention
            projected = self._split(block.first(block.enter(x)), count).flatten(2, 3)
            target.narrow(3, slots - beams, beams).copy_(projected[:, 1:])
            x = block.leave(self._attend(projected[:, 0], target.narrow(3, 0, slots), mask), x)
            block = layer.cross_attention
            query = self._split(block.first(block.enter(x)), count).flatten(1, 3)
            x = layer.feed(block.leave(self._attend(query, source, cache.source_mask), x))
        return self.decoder_norm(x) if self.decoder_norm else x

    def _embed(self, embedding: tuple[Tensor, Tensor], ids: Tensor, positions: Tensor) -> Tensor:
        table, starts = embedding
        scale = math.sqrt(self.architecture.width)
        x = positions.add(functional.embedding(ids + starts, table), alpha=scale)
        return x.to(self.hardware.dtype).flatten(1, 2)

    def _split(self, x: Tensor, count: int) -> Tensor:
        """From [members, rows, parts x width] to [sentences, parts, members, heads, rows, head]."""
        width, heads = self.architecture.width, self.architecture.heads
        x = x.view(len(self.models), count, -1, x.shape[2] // width, heads, width // heads)
        return x.permute(1, 3, 0, 4, 2, 5)

    def _heads_first(self, x: Tensor, count: int) -> Tensor:
        x = self._split(x, count)
        return x.new_empty(x.shape, dtype=self.hardware.attention_dtype).copy_(x).flatten(2, 3)

    def _attend(self, query: Tensor, key_value: Tensor, mask: Tensor) -> Tensor:
        """From a query [sentences, members x heads, rows, head] to [members, all rows, width]."""
        key, value = key_value.unbind(1)
        x = functional.scaled_dot_product_attention(query.to(key.dtype), key, value, mask)
        members, width = len(self.models), self.architecture.width
        x = x.unflatten(1, (members, -1)).permute(1, 0, 3, 2, 4).to(self.hardware.dtype)
        return x.reshape(members, -1, width)


class InferenceWeights:
    """Copies each weight for search once, however many variations use it."""

    def __init__(self, hardware: Hardware) -> None:
        self.hardware = hardware
        self._layer = cache(lambda layers: InferenceLayer(layers, hardware))
        self._embeddings: dict[tuple[int, ...], tuple[Tensor, Tensor]] = {}

    def stack(
        self, stacks: Sequence[Stack], orders: Sequence[Sequence[int]]
    ) -> tuple[list[InferenceLayer], Norm | None]:
        ordered = [[s.layers[i] for i in order] for s, order in zip(stacks, orders, strict=True)]
        layers = [self._layer(at_depth) for at_depth in zip(*ordered, strict=True)]
        pre_norm = layers[0].feed_forward.pre_norm
        return layers, Norm([s.norm for s in stacks], self.hardware) if pre_norm else None

    def embedding(self, tables: tuple[Tensor, ...]) -> tuple[Tensor, Tensor]:
        """The distinct tables end to end, and where each member's starts: [members, 1, 1]."""
        key = tuple(map(id, tables))
        if key not in self._embeddings:
            distinct = {id(table): table for table in tables}
            starts = [list(distinct).index(id(table)) * len(table) for table in tables]
            self._embeddings[key] = (
                self.hardware.stack(list(distinct.values())).flatten(0, 1),
                torch.tensor(starts, device=self.hardware.device).view(-1, 1, 1),
            )
        return self._embeddings[key]


class Ensemble:
    """Any members, which together give the mean of their probabilities."""

    def __init__(self, members: Sequence[Member], hardware: Hardware) -> None:
        self.size, self.hardware = len(members), hardware
        alike: dict[object, list[Member]] = {}
        for index, member in enumerate(members):
            # A GPU waits on launches, so it takes all that fit together. A CPU is bound by its
            # arithmetic, and does better with one packed copy of each model.
            shape = member.model.architecture, member.tags
            key = index if hardware.has_onednn else shape
            alike.setdefault(key, []).append(member)
        weights = InferenceWeights(hardware)
        self.groups = [Group(group, weights) for group in alike.values()]
        self.models = [model for group in self.groups for model in group.models]
        self.outputs = {
            model: OutputLayer(model.output_embedding, hardware)
            for model in dict.fromkeys(self.models)
        }
        self.padded_size = self.outputs[self.models[0]].size

    def step(
        self, caches: list[Cache], tokens: Tensor, position: int, mask: Tensor
    ) -> list[Tensor]:
        """For each model, its members' states: [sentences, beams, members, width]."""
        states: dict[Transformer, list[Tensor]] = {model: [] for model in self.outputs}
        for group, kept in zip(self.groups, caches, strict=True):
            stepped = group.step(kept, tokens, position, mask)
            for model, state in zip(group.models, stepped, strict=True):
                states[model].append(state)
        return [torch.stack(each, 1).unflatten(0, tokens.shape) for each in states.values()]

    def probabilities(self, states: Sequence[Tensor]) -> tuple[Tensor, Tensor]:
        """Unnormalised probabilities [rows, padded size] of each next token, and totals [rows]."""
        mixed = None
        for output, state in zip(self.outputs.values(), states, strict=True):
            probabilities, totals = output(state.flatten(0, 2))
            if self.size == 1:
                return probabilities, totals
            # One pass scales each member's row and adds them up, in float32.
            rows = torch.arange(len(probabilities), device=probabilities.device).view(
                -1, state.shape[2]
            )
            scales = totals.reciprocal().view_as(rows)
            added = functional.embedding_bag(
                rows, probabilities, mode="sum", per_sample_weights=scales
            )
            mixed = added if mixed is None else mixed.add_(added)
        assert mixed is not None
        return mixed, mixed.new_full((len(mixed),), self.size, dtype=torch.float32)


def forced_log_probabilities(model: Transformer) -> Tensor:
    """For `check_equivalence`."""
    member = Member(model, natural_order(model.architecture))
    ensemble = Ensemble([member], Hardware(torch.device("cpu"), torch.float32))
    caches, found = [ensemble.groups[0].start([SOURCE], len(TARGET), len(TARGET))], []
    for step, (last, token) in enumerate(pairwise([START, *TARGET])):
        states = ensemble.step(caches, torch.tensor([[last]]), step, torch.zeros(1, 1, 1, step + 1))
        probabilities, totals = ensemble.probabilities(states)
        found.append(probabilities[:, token] / totals)
    return torch.cat(found).log()
