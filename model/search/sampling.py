"""Top-k sampling, as a search with one beam whose next token is drawn."""

import math
import random
from collections.abc import Sequence
from dataclasses import replace

import torch
from torch import Tensor

from ..sequences import END
from ..settings import Search
from .beam import Beams, BeamSearch
from .hypothesis import TOP_K, Hypothesis
from .incremental import Cache, Ensemble


class Sampling(BeamSearch):
    """All sentences get the same random numbers, so none depends on its neighbours."""

    def __init__(self, ensemble: Ensemble, settings: Search, banned: Sequence[int]) -> None:
        super().__init__(ensemble, replace(settings, beam=1), banned)
        self.samples = settings.samples or 1

    def __call__(self, sources: Sequence[Sequence[int]], n_best: int) -> list[list[Hypothesis]]:
        """Every sample of each source, whatever `n_best` is."""
        drawn = super().__call__([ids for ids in sources for _ in range(self.samples)], 1)
        starts = range(0, len(drawn), self.samples)
        return [[each for row in drawn[n : n + self.samples] for each in row] for n in starts]

    def _encode(self, sources: Sequence[Sequence[int]], steps: int) -> list[Cache]:
        caches = super()._encode(sources[:: self.samples], steps)
        return [cache.repeated(self.samples) for cache in caches]

    def _candidates(self, beams: Beams, states: list[Tensor], step: int) -> list[Tensor]:
        ending, scores, parents, tokens = self._extensions(
            torch.zeros_like(beams.scores), states, TOP_K
        )
        may_end = ending if step else torch.full_like(ending, -math.inf)
        scores, best = torch.cat([scores, may_end], 1).topk(scores.shape[1])
        tokens = torch.cat([tokens, torch.full_like(tokens[:, :1], END)], 1).gather(1, best)
        shares = scores.softmax(1).cumsum(1)
        draws = self._draws(step)[beams.place % self.samples, None]
        drawn = (shares < draws * shares[:, -1:]).sum(1, keepdim=True)
        token = tokens.gather(1, drawn)
        ends = (token == END) | (beams.limit <= step)[:, None]
        return [
            (beams.scores + ending).masked_fill(~ends, -math.inf),
            (beams.scores + scores.gather(1, drawn)).masked_fill(ends, -math.inf),
            parents[:, :1],
            token,
        ]

    def _draws(self, step: int) -> Tensor:
        """One number in each equal part of [0, 1), which spreads few samples evenly."""
        numbers = random.Random(step)
        parts = numbers.sample(range(self.samples), self.samples)
        draws = [(part + numbers.random()) / self.samples for part in parts]
        return torch.tensor(draws, device=self.device)
