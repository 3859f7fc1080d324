"""Exports, which need CTranslate2 and not torch."""

import ctypes
import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from heapq import nlargest
from itertools import batched, groupby
from pathlib import Path
from weakref import WeakSet

import ctranslate2

from stillhouse.backends.ensemble import open_ensemble
from stillhouse.backends.folder import SETTINGS, damaged
from stillhouse.backends.protocol import Backend, Options
from stillhouse.backends.shortlist import SHORTLIST
from stillhouse.backends.subwords import SubwordBackend
from stillhouse.errors import UserError
from stillhouse.model.runtime.processor import overflows_int8, processor_name, usable_cores
from stillhouse.model.search.hypothesis import TOP_K, Hypothesis, length_limit, length_penalty
from stillhouse.model.sequences import END
from stillhouse.model.settings import Search

_GPU_ROWS = 2048
_SAMPLING_BYTES = 2**31  # of the copies of a model that sample side by side


@dataclass(frozen=True)
class StoredExport:
    folder: Path
    settings_file: str  # which holds the other files' checksums
    source_symbols: Sequence[str]
    target_symbols: Sequence[str]
    tags: Sequence[int]  # before each source
    end: int = END
    forced: Sequence[int] = ()  # the start of each translation
    shortlist: bool = False
    rows: int = 64  # beams in a CPU's batch. A shortlist, a union over it, pays most in a small one
    longest: int = 2**31  # ids in a translation, for which it has positions
    full_range: bool = False  # of int8, which some processors cannot multiply


def load(folders: Sequence[Path], options: Options) -> Backend:
    (member,) = open_ensemble(folders, options)
    assert member.settings.export
    symbols = member.vocabulary.source.symbols, member.vocabulary.target.symbols
    export = StoredExport(
        member.folder,
        SETTINGS,
        *symbols,
        member.tags,
        shortlist=SHORTLIST in member.settings.checksums,
        longest=member.settings.longest_translation,
        full_range=member.settings.export.full_range,
    )
    searcher = ExportSearcher(export, options.search, options.device, options.threads)
    return SubwordBackend(searcher, [member], options)


class ExportSearcher:
    def __init__(
        self, export: StoredExport, settings: Search, device: str, threads: int | None
    ) -> None:
        self.settings, self._export = settings, export
        self._ids = {symbol: id_ for id_, symbol in enumerate(export.target_symbols)}
        self._device, _, index = device.replace("auto", "cpu").partition(":")
        if self._device == "cuda" and int(index or 0) >= ctranslate2.get_cuda_device_count():
            raise UserError(f"There is no {device} that CTranslate2 can use. Use the device cpu.")
        self._path, self._index = export.folder.absolute(), int(index or 0)
        self._stored = (self._path / export.settings_file).read_bytes()
        # Several batches with a thread each beat one batch with many threads.
        self._workers = threads or usable_cores() if self._device == "cpu" else 1
        overflows = export.full_range and self._device == "cpu" and overflows_int8()
        self._compute_type = "float32" if overflows else "default"
        self._files: dict[str, bytes] | None = None
        if settings.samples:
            _seed_new_threads()
            self._files = {f.name: f.read_bytes() for f in self._path.iterdir() if f.is_file()}
            fitting = _SAMPLING_BYTES // sum(map(len, self._files.values()))
            self._workers = min(self._workers, max(fitting, 1))
        self._model: ctranslate2.Translator | None = None if self._files else self._load()
        _searchers.add(self)

    def _load(self) -> ctranslate2.Translator:
        folder, settings = self._export.folder, self._path / self._export.settings_file
        if not self._files and (not settings.is_file() or settings.read_bytes() != self._stored):
            raise UserError(f"{folder} has been replaced since it was loaded. Load it again.")
        try:
            return ctranslate2.Translator(
                str(self._path),
                self._device,
                device_index=self._index,
                compute_type=self._compute_type,
                inter_threads=1 if self._files else self._workers,
                intra_threads=1,
                files=self._files and dict(self._files),
            )
        except (RuntimeError, ValueError) as error:
            if self._device == "cuda":
                raise _gpu_error(error) from None
            raise damaged(folder, f"CTranslate2 cannot load it ({error})") from None

    def forget_model(self) -> None:
        """After a fork its threads are gone: using or freeing it would wait for them for ever."""
        ctypes.pythonapi.Py_IncRef(ctypes.py_object(self._model))
        self._model = None

    @property
    def hardware(self) -> str:
        return processor_name() if self._device == "cpu" else "a CUDA device"

    def search(
        self, sources: Sequence[Sequence[int]], n_best: int = 1, batch_size: int | None = None
    ) -> list[list[Hypothesis]]:
        try:
            if self.settings.samples:
                with ThreadPoolExecutor(self._workers) as pool:
                    results, n_best = list(pool.map(self._sample, sources)), self.settings.samples
            else:
                results = self._beam_search(sources, batch_size)
        except RuntimeError as error:
            if self._device == "cuda":
                raise _gpu_error(error) from None
            raise
        return [
            self._best(result, n_best, length_limit(len(source)))
            for result, source in zip(results, sources, strict=True)
        ]

    def _beam_search(
        self, sources: Sequence[Sequence[int]], batch_size: int | None
    ) -> list[ctranslate2.TranslationResult]:
        if self._model is None:
            self._model = self._load()
        beam, pending = self.settings.beam, []
        order = sorted(range(len(sources)), key=lambda index: -len(sources[index]))
        rows = self._export.rows if self._device == "cpu" else _GPU_ROWS
        size = batch_size or max(rows // beam, 1)
        for _, alike in groupby((sources[index] for index in order), _most_steps):
            for batch in batched(alike, size):
                pending += self._submit(self._model, batch, beam_size=beam, num_hypotheses=beam)
        results = {index: each.result() for index, each in zip(order, pending, strict=True)}
        return [results[index] for index in range(len(sources))]

    def _sample(self, source: Sequence[int]) -> ctranslate2.TranslationResult:
        """CTranslate2 has a random generator for each thread. With a model, and so a thread, of its
        own, a sentence gets the same samples wherever it stands."""
        model, samples = self._load(), self.settings.samples
        options = {"beam_size": 1, "num_hypotheses": samples, "sampling_topk": TOP_K}
        return self._submit(model, [source], **options)[0].result()

    def _submit(
        self, model: ctranslate2.Translator, batch: Sequence[Sequence[int]], **options: int | None
    ) -> list[ctranslate2.AsyncTranslationResult]:
        export = self._export
        forced = [export.target_symbols[id_] for id_ in export.forced]
        return model.translate_batch(
            [[export.source_symbols[id_] for id_ in (*export.tags, *ids)] for ids in batch],
            [forced] * len(batch) if forced else None,
            asynchronous=True,
            # With a penalty it would stop once `beam` poor hypotheses had ended, before the best.
            length_penalty=0,
            max_decoding_length=min(_most_steps(batch[0]), export.longest) + len(forced) + 1,
            use_vmap=export.shortlist,
            return_scores=True,
            return_end_token=True,
            **options,
        )

    def _best(
        self, result: ctranslate2.TranslationResult, count: int, limit: int
    ) -> list[Hypothesis]:
        found, first, end = result.hypotheses, len(self._export.forced), self._export.end
        scores = [
            total / length_penalty(len(symbols), self.settings)
            for symbols, total in zip(found, result.scores, strict=True)
        ]
        best = []
        for place in nlargest(count, range(len(found)), scores.__getitem__):
            ids = map(self._ids.__getitem__, found[place][first : first + limit])
            best.append(Hypothesis([id_ for id_ in ids if id_ != end], scores[place]))
        return best


def _most_steps(source: Sequence[int]) -> int:
    """A batch has one limit, which decides between loops. So it must not follow the neighbours."""
    return length_limit(len(source) + -len(source) % 8)


@cache
def _seed_new_threads() -> None:
    """Only once: a later call would also reseed the threads that are sampling."""
    ctranslate2.set_random_seed(1)


def _gpu_error(error: Exception) -> UserError:
    """CTranslate2 counts GPUs by the driver alone, and loads cuBLAS only at its first product."""
    fix = "Use the device cpu."
    if "libcublas" in str(error):
        fix = (
            "It needs that version of cuBLAS, whichever one torch has brought. Install it and put "
            "its folder on LD_LIBRARY_PATH, or use the device cpu."
        )
    return UserError(f"CTranslate2 cannot use the GPU: {error}. {fix}")


def _after_fork() -> None:
    for searcher in _searchers:
        searcher.forget_model()


_searchers: WeakSet[ExportSearcher] = WeakSet()
os.register_at_fork(after_in_child=_after_fork)
