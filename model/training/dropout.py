"""Dropout whose masks follow from the seed and the batch's number, whoever computes the batch."""

import copy
import random

import torch
from torch import Tensor
from torch.nn import functional

WINDOWS = 1 << 20


class SeededDropout:
    """On a CPU, drawing a mask costs more than the layer it follows. So each mask is a window,
    at a random offset, onto one long mask that is drawn once.
    """

    def __init__(
        self, rate: float, seed: int, largest: int, device: torch.device, dtype: torch.dtype
    ) -> None:
        self.rate, self.seed, self.device = rate, seed, device
        self.random, self.first_row = random.Random(seed), 0
        if rate and device.type == "cpu":
            noise = torch.rand(WINDOWS + largest, generator=torch.Generator().manual_seed(seed))
            self.mask = ((noise >= rate) / (1 - rate)).to(dtype)

    def start_batch(self, number: int) -> None:
        self.random.seed(f"{self.seed} {number}")
        if self.device.type == "cuda":
            torch.cuda.manual_seed(self.random.getrandbits(63))

    def from_row(self, number: int, row: int) -> "SeededDropout":
        """For a thread that has part of a batch: it gets those rows of the whole batch's masks."""
        own = copy.copy(self)
        own.random, own.first_row = random.Random(), row
        own.start_batch(number)
        return own

    def __call__(self, x: Tensor) -> Tensor:
        if not self.rate:
            return x
        if x.is_cuda:
            return functional.dropout(x, self.rate)
        start = self.random.randrange(WINDOWS) + self.first_row * x.numel() // len(x)
        return x * self.mask.narrow(0, start, x.numel()).view_as(x)
