"""Beam search or sampling over any members: batching, threads and running out of memory."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import torch
from torch.nn.attention import SDPBackend, sdpa_kernel

from ..equivalence import check_equivalence
from ..runtime.devices import compute_dtype, describe, is_out_of_memory, keep_few_kernels
from ..runtime.workers import MOST_WORKERS, WIDTH_FOR_THREADS
from ..sequences import PAD, START, UNKNOWN
from ..settings import Search
from .beam import BeamSearch, likely_steps
from .hypothesis import Hypothesis
from .incremental import Ensemble, Member, forced_log_probabilities
from .inference_weights import Hardware
from .sampling import Sampling

# A batch's most beams, and the bytes that its caches should fit in. Neither depends on the number
# of threads or on free memory, so neither does any rounding.
_ROWS = {"cpu": 320, "cuda": 8192}
_CPU_CACHE_BYTES = 96 * 2**20
_GPU_CACHE_SHARE = 0.25  # of all its memory: a step takes a GPU as long for few beams as for many
# Large ensembles go past those bytes, up to eight times, to keep this many beams in a batch:
# with fewer, fetching weights and calling kernels cost more than the arithmetic.
_FEWEST_ROWS = 100

Sources = Sequence[Sequence[int]]


class Searcher:
    """Searches with the mean of the members' probabilities, on its own copy of their weights.

    It never emits PAD, START, UNKNOWN or the ids in `banned`.
    """

    @torch.no_grad()
    def __init__(
        self,
        members: Sequence[Member],
        settings: Search,
        device: torch.device | str = "cpu",
        *,
        banned: Sequence[int] = (),
        threads: int | None = None,
    ) -> None:
        sizes = {(len(m.model.source_embedding), len(m.model.output_embedding)) for m in members}
        assert len(sizes) == 1, "members share their vocabulary"
        keep_few_kernels()
        self.settings, self.device, self.threads = settings, torch.device(device), threads
        hardware = Hardware(self.device, compute_dtype(device, settings.precision))
        for architecture in {member.model.architecture for member in members}:
            check_equivalence(architecture, "model/search/", forced_log_probabilities)
        ensemble = Ensemble(members, hardware)
        kind = Sampling if settings.samples else BeamSearch
        self._search = kind(ensemble, settings, [PAD, START, UNKNOWN, *banned])
        shapes = [member.model.architecture for member in members]
        self._wide = max(shape.width for shape in shapes) >= WIDTH_FOR_THREADS
        numbers = sum(2 * shape.decoder_layers * shape.width for shape in shapes)
        self._slots = _cache_bytes(self.device) // (numbers * hardware.attention_dtype.itemsize)

    @property
    def hardware(self) -> str:
        return describe(self.device)

    def search(
        self, sources: Sources, n_best: int = 1, batch_size: int | None = None
    ) -> list[list[Hypothesis]]:
        """Up to `n_best` hypotheses for each source, best first, or all its samples.

        Sources have no END or tags.
        """
        if not 1 <= n_best <= self.settings.beam:
            raise ValueError(f"n-best {n_best} must be from 1 to the beam, {self.settings.beam}")
        order = sorted(range(len(sources)), key=lambda index: -len(sources[index]))
        batches = list(self._batches([sources[index] for index in order], batch_size))
        found = [each for batch in self._search_all(batches, n_best) for each in batch]
        if not all(found):
            raise ValueError("the model's probabilities are not numbers: its weights have diverged")
        by_index = dict(zip(order, found, strict=True))
        return [by_index[index] for index in range(len(sources))]

    def _batches(self, longest_first: Sources, batch_size: int | None) -> Iterator[Sources]:
        start = 0
        while start < len(longest_first):
            size = batch_size or self._batch_size(len(longest_first[start]))
            batch = longest_first[start : start + size]
            if self.settings.samples:  # padding changes the rounding, and with it many a draw
                batch = [ids for ids in batch if len(ids) == len(batch[0])]
            yield batch
            start += len(batch)

    def _batch_size(self, length: int) -> int:
        beam = self.settings.samples or self.settings.beam
        fitting = self._slots / (
            length * (self.settings.samples or 1) + beam * likely_steps(length)
        )
        size = max(fitting, min(_FEWEST_ROWS / beam, 8 * fitting), 1)
        return int(min(size, _ROWS[self.device.type] / beam))

    def _search_all(self, batches: list[Sources], n_best: int) -> list[list[list[Hypothesis]]]:
        """On a CPU, several batches with a thread each beat one batch with many threads."""
        search = partial(self._search_within_memory, n_best=n_best)
        if self.device.type != "cpu":
            # Not cuDNN's attention, which would plan anew for each step's shape.
            with sdpa_kernel([SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]):
                return list(map(search, batches))
        before = torch.get_num_threads()
        threads = self.threads or before
        workers = max(min(threads, len(batches), MOST_WORKERS), 1)
        torch.set_num_threads(threads // workers if self._wide else 1)  # new threads inherit this
        try:
            # OpenMP's threads do not survive a fork, but a new thread starts its own.
            if workers == torch.get_num_threads() == 1:
                return list(map(search, batches))
            with ThreadPoolExecutor(workers) as pool:
                return list(pool.map(search, batches))
        finally:
            torch.set_num_threads(before)

    def _search_within_memory(self, batch: Sources, n_best: int) -> list[list[Hypothesis]]:
        try:
            return self._search(batch, n_best)
        except (RuntimeError, MemoryError) as error:
            if not is_out_of_memory(error):
                raise
        # Only out here has the error let go of the failed attempt's tensors.
        if len(batch) == 1:
            raise ValueError(
                f"{self.device} has too little memory to translate one sentence of "
                f"{len(batch[0])} subwords: use a smaller beam, or fewer models or variations"
            )
        halves = batch[: len(batch) // 2], batch[len(batch) // 2 :]
        return [each for half in halves for each in self._search_within_memory(half, n_best)]


def _cache_bytes(device: torch.device) -> int:
    if device.type == "cpu":
        return _CPU_CACHE_BYTES
    return int(_GPU_CACHE_SHARE * torch.cuda.get_device_properties(device).total_memory)
