"""Opening a pretrained model to translate: with CTranslate2, or on a GPU with transformers."""

import os
import shutil
import weakref
from collections.abc import Sequence
from pathlib import Path
from tempfile import mkdtemp

from stillhouse.backends.ctranslate2 import ExportSearcher, StoredExport
from stillhouse.backends.pretrained.backend import PretrainedBackend
from stillhouse.backends.pretrained.hub import check_installed, locate
from stillhouse.backends.pretrained.languages import choose_direction
from stillhouse.backends.pretrained.record import RECORD, Languages, Record, read_record
from stillhouse.backends.pretrained.tokeniser import Tokeniser
from stillhouse.backends.protocol import Backend, Options
from stillhouse.errors import UserError, needs

_ROWS = 192  # a large model reads its weights once for this many beams


def load(models: Sequence[Path], options: Options) -> Backend:
    if len(models) > 1 or options.variations not in (1, (0,), [0]):
        raise UserError("A pretrained model translates alone, and has no variations.")
    if options.domain and not options.any_domain:
        raise UserError(f"{models[0]} is a pretrained model, which has no domains.")
    folder, record = locate(models[0])
    languages = choose_direction(record, options.languages)
    if record.export:
        with needs(str(folder), "pretrained"):
            return _exported(folder, languages, options)
    check_installed(models[0])
    backend = _unexported(folder, record, languages, options)
    weights = [*folder.glob("model*.safetensors")] or folder.glob("pytorch_model*.bin")
    backend.bytes = sum(path.stat().st_size for path in weights)
    return backend


def _exported(folder: Path, languages: Languages, options: Options) -> PretrainedBackend:
    tokeniser = Tokeniser(folder, read_record(folder))
    table, (tags, forced) = tokeniser.table, tokeniser.prefixes(languages)
    export = StoredExport(
        folder,
        RECORD,
        table.symbols,
        table.symbols,
        tags,
        table.end,
        forced,
        rows=_ROWS,
        longest=table.longest,
    )
    searcher = ExportSearcher(export, options.search, options.device, options.threads)
    size = (folder / "model.bin").stat().st_size
    return PretrainedBackend(searcher, tokeniser, languages, options, size)


def _unexported(
    folder: Path, record: Record, languages: Languages, options: Options
) -> PretrainedBackend:
    from stillhouse.backends.native import choose_device
    from stillhouse.backends.pretrained.export import export_pretrained
    from stillhouse.backends.pretrained.generation import Generator
    from stillhouse.backends.pretrained.weights import PretrainedModel
    from stillhouse.model.runtime.devices import compute_dtype

    device, model = choose_device(options.device), PretrainedModel.load(folder, record)
    if device.type == "cuda":  # CTranslate2 needs another cuBLAS than the one that torch brings
        network = model.network.to(device, compute_dtype(device, options.search.precision))
        tokeniser = model.tokeniser()
        searcher = Generator(
            network, tokeniser.table, tokeniser.prefixes(languages), options.search
        )
        return PretrainedBackend(searcher, tokeniser, languages, options)
    converted = Path(mkdtemp(prefix="stillhouse-"))
    try:
        export_pretrained(
            model, converted, "int8" if options.search.precision == "auto" else "float32"
        )
        backend = _exported(converted, languages, options)
    except BaseException:
        shutil.rmtree(converted)
        raise
    # A forked process loads the model again, so the folder lasts as long as the searcher.
    weakref.finalize(backend.searcher, _remove, converted, os.getpid())
    return backend


def _remove(folder: Path, owner: int) -> None:
    if os.getpid() == owner:
        shutil.rmtree(folder, ignore_errors=True)
