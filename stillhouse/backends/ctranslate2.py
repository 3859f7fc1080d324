"""Exports, which need CTranslate2 and not torch."""

import ctypes
import os
from collections.abc import Sequence
from pathlib import Path
from weakref import WeakSet

import ctranslate2

from stillhouse.backends.ensemble import MemberModel, open_ensemble
from stillhouse.backends.folder import damaged, read_settings
from stillhouse.backends.protocol import Backend, Options
from stillhouse.backends.subwords import SubwordBackend
from stillhouse.errors import UserError
from stillhouse.model.runtime.processor import processor_name, usable_cores
from stillhouse.model.search.hypothesis import Hypothesis, length_limit, length_penalty
from stillhouse.model.sequences import END
from stillhouse.model.settings import Search

# Beams in a batch. A shortlist is the union over a batch, so it pays most in a small one.
_ROWS = {"cpu": 64, "cuda": 2048}


def load(folders: Sequence[Path], options: Options) -> Backend:
    (member,) = open_ensemble(folders, options)
    searcher = ExportSearcher(member, options.search, options.device, options.threads)
    return SubwordBackend(searcher, [member], options)


class ExportSearcher:
    def __init__(
        self, member: MemberModel, settings: Search, device: str, threads: int | None
    ) -> None:
        assert member.settings.export
        self.settings, self._tags = settings, member.tags
        self._shortlist = member.settings.export.shortlist
        self._source_symbols = member.vocabulary.source.symbols
        self._ids = {symbol: id_ for id_, symbol in enumerate(member.vocabulary.target.symbols)}
        self._device, _, index = device.replace("auto", "cpu").partition(":")
        if self._device == "cuda" and int(index or 0) >= ctranslate2.get_cuda_device_count():
            raise UserError(f"There is no {device} that CTranslate2 can use. Use the device cpu.")
        self._member, self._path, self._index = member, member.folder.absolute(), int(index or 0)
        # Several batches with a thread each beat one batch with many threads.
        self._workers = threads or usable_cores() if self._device == "cpu" else 1
        self._model: ctranslate2.Translator | None = self._load()
        _searchers.add(self)

    def _load(self) -> ctranslate2.Translator:
        folder = self._member.folder
        if read_settings(self._path) != self._member.settings:
            raise UserError(f"{folder} has been replaced since it was loaded. Load it again.")
        try:
            return ctranslate2.Translator(
                str(self._path),
                self._device,
                device_index=self._index,
                inter_threads=self._workers,
                intra_threads=1,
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
        if self._model is None:
            self._model = self._load()
        beam, power = self.settings.beam, self.settings.length_penalty == "power"
        order = sorted(range(len(sources)), key=lambda index: -len(sources[index]))
        size = batch_size or max(_ROWS[self._device] // beam, 1)
        pending = []
        for start in range(0, len(order), size):
            batch = [sources[index] for index in order[start : start + size]]
            pending += self._model.translate_batch(
                [[self._source_symbols[id_] for id_ in (*self._tags, *ids)] for ids in batch],
                asynchronous=True,
                beam_size=beam,
                # CTranslate2 has the power penalty only. For another, all that ended are ranked.
                num_hypotheses=n_best if power else beam,
                length_penalty=self.settings.alpha,
                max_decoding_length=length_limit(len(batch[0])) + 1,
                use_vmap=self._shortlist,
                return_scores=True,
                return_end_token=True,
            )
        try:
            results = {index: each.result() for index, each in zip(order, pending, strict=True)}
        except RuntimeError as error:
            if self._device == "cuda":
                raise _gpu_error(error) from None
            raise
        return [
            self._ranked(results[index], length_limit(len(source)))[:n_best]
            for index, source in enumerate(sources)
        ]

    def _ranked(self, result: ctranslate2.TranslationResult, limit: int) -> list[Hypothesis]:
        hypotheses = []
        for symbols, score in zip(result.hypotheses, result.scores, strict=True):
            total = score * len(symbols) ** self.settings.alpha
            ids = [id_ for id_ in map(self._ids.__getitem__, symbols[:limit]) if id_ != END]
            hypotheses.append(Hypothesis(ids, total / length_penalty(len(symbols), self.settings)))
        return sorted(hypotheses, key=lambda hypothesis: -hypothesis.score)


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
