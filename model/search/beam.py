"""Beam search over one batch. All its bookkeeping is in tensors, so a GPU is seldom waited for."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, fields

import torch
from torch import Tensor
from torch.nn import functional

from ..sequences import END, PAD, START
from ..settings import Search
from .hypothesis import Hypothesis, length_limit, length_penalty
from .incremental import Cache, Ensemble
from .inference_weights import BLOCKS

# How many probabilities are worked on at once. On a CPU they should stay in its cache.
_CHUNK = {"cpu": 2**21, "cuda": 2**28}
# How many steps pass between looks at which sentences are done. A look makes a GPU run dry.
_LOOK_EVERY = {"cpu": 1, "cuda": 4}


@dataclass
class Beams:
    """The state of the sentences in a batch. Every field starts with [sentences]."""

    place: Tensor  # in the batch as it was given
    limit: Tensor  # the most ids before END
    last_penalty: Tensor  # the length penalty at that limit
    tokens: Tensor  # [beams, steps + 1], from START
    scores: Tensor  # [beams], log-probabilities, best first
    mask: Tensor  # [beams, slots], 0 at a beam's own slots in the cache and -inf elsewhere
    ended: Tensor  # how many hypotheses have ended
    best_tokens: Tensor  # [n_best, steps], the best of those, padded
    best_scores: Tensor  # [n_best], with the length penalty
    done: Tensor

    def select(self, rows: Tensor) -> "Beams":
        return Beams(*(getattr(self, field.name).index_select(0, rows) for field in fields(self)))


class BeamSearch:
    def __init__(self, ensemble: Ensemble, settings: Search, banned: Sequence[int]) -> None:
        self.ensemble, self.settings = ensemble, settings
        self.device, self.dtype = ensemble.hardware.device, ensemble.hardware.attention_dtype
        size = len(ensemble.models[0].output_embedding)
        closed = [*banned, END, *range(size, ensemble.padded_size)]
        self.closed = torch.tensor(closed, device=self.device)  # what cannot extend a beam
        self.own_slots = torch.eye(settings.beam, device=self.device, dtype=self.dtype).log()

    @torch.inference_mode()
    def __call__(self, sources: Sequence[Sequence[int]], n_best: int) -> list[list[Hypothesis]]:
        steps = length_limit(max(map(len, sources))) + 1
        caches, beams = self._encode(sources, steps), self._start(sources, n_best)
        results: dict[int, list[Hypothesis]] = {}
        for step in range(steps):
            states = self.ensemble.step(caches, beams.tokens[..., -1], step, beams.mask[:, None])
            self._advance(beams, states, step)
            if (step + 1) % _LOOK_EVERY[self.device.type]:
                continue
            done = beams.done.tolist()
            if all(done):
                break
            count = _rounded_up(done.count(False))
            if count < len(done):
                staying, leaving, holes, movers = self._regroup(done, count)
                results |= _hypotheses(beams, leaving)
                beams = beams.select(staying)
                for cache in caches:
                    cache.keep(count, holes, movers)
        results |= _hypotheses(beams, slice(None))
        return [results[place] for place in range(len(sources))]

    def _encode(self, sources: Sequence[Sequence[int]], steps: int) -> list[Cache]:
        slots = likely_steps(max(map(len, sources))) * self.settings.beam
        return [group.start(sources, steps, slots) for group in self.ensemble.groups]

    def _start(self, sources: Sequence[Sequence[int]], n_best: int) -> Beams:
        """Each sentence starts with one beam."""
        count, limits = len(sources), [length_limit(len(source)) for source in sources]
        penalties = [length_penalty(limit + 1, self.settings) for limit in limits]
        place = torch.arange(count, device=self.device)
        scores = torch.zeros(count, 1, device=self.device)
        return Beams(
            place=place,
            limit=place.new_tensor(limits),
            last_penalty=scores.new_tensor(penalties),
            tokens=place.new_full((count, 1, 1), START),
            scores=scores,
            mask=scores.new_zeros((count, 1, 1), dtype=self.dtype),
            ended=place.new_zeros(count),
            best_tokens=place.new_zeros((count, n_best, 0)),
            best_scores=scores.new_full((count, n_best), -math.inf),
            done=place.new_zeros(count, dtype=torch.bool),
        )

    def _advance(self, beams: Beams, states: list[Tensor], step: int) -> None:
        endings, scores, parents, tokens = self._candidates(beams, states, step)
        scores.masked_fill_((beams.limit <= step)[:, None], -math.inf)
        tokens.masked_fill_(scores == -math.inf, PAD)  # a dead beam may hold an id past the last
        if step > 0:  # so no translation is empty
            # A beam ends if that is among the best beamful of all endings and extensions.
            bar = torch.cat([scores, endings], 1).topk(scores.shape[1]).values[:, -1:]
            endings.masked_fill_((endings < bar) | beams.done[:, None], -math.inf)
            self._record(beams, endings, step)
        count, width = scores.shape
        own_slots = self.own_slots[:width, :width].expand(count, -1, -1)
        beams.tokens = torch.cat([_pick(beams.tokens, parents), tokens[..., None]], 2)
        beams.mask = torch.cat([_pick(beams.mask, parents), own_slots], 2)
        beams.scores = scores
        beams.done |= self._finished(beams, step)

    def _candidates(self, beams: Beams, states: list[Tensor], step: int) -> list[Tensor]:
        """Each beam's score if it ends now; and the best extensions' scores, parents and tokens."""
        return self._extensions(beams.scores, states, self.settings.beam)

    def _extensions(self, scores: Tensor, states: list[Tensor], width: int) -> list[Tensor]:
        members = max(state.shape[2] for state in states)
        per_sentence = scores.shape[1] * members * self.ensemble.padded_size
        size = 1 << max(_CHUNK[self.device.type] // per_sentence, 1).bit_length() - 1
        parts = []
        for start in range(0, len(scores), size):
            probabilities, totals = self.ensemble.probabilities(
                [state[start : start + size] for state in states]
            )
            base = scores[start : start + size]
            base = base - totals.float().log().view_as(base)
            endings = base + _log(probabilities[:, END]).view_as(base)
            probabilities.index_fill_(1, self.closed, -1)
            parts.append((endings, *best_extensions(probabilities, base, width)))
        return [torch.cat(part) for part in zip(*parts, strict=True)]

    def _record(self, beams: Beams, endings: Tensor, step: int) -> None:
        beams.ended += (endings > -math.inf).sum(1)
        scores = torch.cat(
            [beams.best_scores, endings / length_penalty(step + 1, self.settings)], 1
        )
        tokens = torch.cat(
            [functional.pad(beams.best_tokens, (0, 1), value=PAD), beams.tokens[..., 1:]], 1
        )
        beams.best_scores, best = scores.topk(beams.best_scores.shape[1])
        beams.best_tokens = _pick(tokens, best)

    def _finished(self, beams: Beams, step: int) -> Tensor:
        """Whether no live beam can still win, or a beamful has ended and none is ahead of it."""
        leader, to_beat = beams.scores[:, 0], beams.best_scores[:, -1]
        cannot_win = leader / beams.last_penalty <= to_beat
        behind = leader / length_penalty(step + 1, self.settings) <= to_beat
        return cannot_win | (behind & (beams.ended >= self.settings.beam))

    def _regroup(self, done: list[bool], count: int) -> list[Tensor]:
        """The rows that stay, in their new order; those that leave; and the moves between them."""
        movers = [row for row in range(count, len(done)) if not done[row]]
        holes = [row for row in range(count) if done[row]][: len(movers)]
        filler = dict(zip(holes, movers, strict=True))
        staying = [filler.get(row, row) for row in range(count)]
        leaving = holes + [row for row in range(count, len(done)) if done[row]]
        lists = staying, leaving, holes, movers
        return [torch.tensor(rows, dtype=torch.long, device=self.device) for rows in lists]


def best_extensions(
    probabilities: Tensor, base: Tensor, width: int
) -> tuple[Tensor, Tensor, Tensor]:
    """The `width` best of base [sentences, beams] + log probabilities [sentences x beams, size].

    They lie in the `width` blocks with the best maxima, so only those are read a second time.
    """
    count, beams = base.shape
    blocks = probabilities.view(count, beams, -1, BLOCKS)  # a block is a column
    # Positive floats sort as their bits do, and integer maxima are several times faster.
    bits = blocks.view(torch.int16 if probabilities.itemsize == 2 else torch.int32)
    maxima = (_log(bits.amax(2).view(probabilities.dtype)) + base[..., None]).flatten(1)
    chosen = maxima.topk(min(width, beams * BLOCKS), sorted=False).indices
    parents, columns = chosen // BLOCKS, chosen % BLOCKS
    sentences = torch.arange(count, device=probabilities.device)[:, None]
    inside = _log(blocks[sentences, parents, :, columns]) + base.gather(1, parents)[..., None]
    scores, best = inside.flatten(1).topk(min(width, inside[0].numel()))
    block, row = best // inside.shape[2], best % inside.shape[2]
    return scores, parents.gather(1, block), row * BLOCKS + columns.gather(1, block)


def likely_steps(source_length: int) -> int:
    return source_length * 5 // 4 + 4


def _log(probabilities: Tensor) -> Tensor:
    """Finite for what has underflowed to 0, and -inf for closed tokens, which are negative."""
    return (probabilities.float() + 1e-37).log_().nan_to_num_(nan=-math.inf)


def _pick(values: Tensor, beams: Tensor) -> Tensor:
    return values.gather(1, beams[..., None].expand(-1, -1, values.shape[2]))


def _rounded_up(count: int) -> int:
    """To four significant bits: oneDNN compiles a kernel for each new shape."""
    unit = 1 << max(count.bit_length() - 4, 0)
    return count + -count % unit


def _hypotheses(beams: Beams, rows: Tensor | slice) -> dict[int, list[Hypothesis]]:
    columns = (
        values[rows].tolist() for values in (beams.place, beams.best_tokens, beams.best_scores)
    )
    return {
        place: [
            Hypothesis([token for token in padded if token != PAD], score)
            for padded, score in zip(tokens, scores, strict=True)
            if score > -math.inf
        ]
        for place, tokens, scores in zip(*columns, strict=True)
    }
