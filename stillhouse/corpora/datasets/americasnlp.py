"""The AmericasNLP 2021 shared task (Mager et al.): Spanish and nine Indigenous languages."""

from collections.abc import Mapping
from functools import cache
from importlib.resources import files as package_files
from pathlib import Path
from urllib.parse import quote

from stillhouse.corpora.datasets.remote import Remote, Splits, languages_among, read_aligned
from stillhouse.corpora.settings import SPLITS, Origin
from stillhouse.errors import UserError
from stillhouse.text.languages import base_language

ADDRESS = "https://raw.githubusercontent.com/AmericasNLP/"
DATA = "americasnlp2021/d3f519c6b38299d8149311e65a369047350e6849/"
NAMES = {
    "aym": "aymara",
    "bzd": "bribri",
    "cni": "ashaninka",
    "gn": "guarani",
    "hch": "wixarika",
    "nah": "nahuatl",
    "oto": "hñähñu",
    "shp": "shipibo_konibo",
    "tar": "raramuri",
}
# The dev translations of the best systems of 2023, which were the baselines of 2024.
SYSTEMS = {
    "helsinki": ("01ce35ec723681b34d38df1db2058beedd49c4a0", "dev.es-{code}.{code}.txt"),
    "sheffield": ("d6b259bba476bece46b049ceb4f6e81b42af5c60", "{nllb}.hyp"),
}
NLLB_CODES = {"aym": "ayr", "gn": "grn"}


def remotes(origin: Origin) -> list[Remote]:
    code = _code(origin)
    return [
        _remote(code, name, DATA + folder + name)
        for split in SPLITS
        for folder in ["test_data/" if split == "test" else f"data/{NAMES[code]}-spanish/"]
        for name in _names(origin, split)
    ]


def read(origin: Origin, files: Mapping[str, Path]) -> Splits:
    splits: Splits = {
        split: read_aligned(files[source], files[target])
        for split in SPLITS
        for source, target in [_names(origin, split)]
    }
    splits["test"] = filter(all, splits["test"])  # the task's scorer skips empty references
    return splits


def outputs(origin: Origin) -> dict[tuple[str, str], Remote]:
    code, found = _code(origin), {}
    for system, (commit, pattern) in SYSTEMS.items() if _languages(origin)[0] == "es" else ():
        name = pattern.format(code=code, nllb=NLLB_CODES.get(code, code))
        folder = f"americasnlp2024/{commit}/ST1_MachineTranslation/baselines/{system}"
        path = f"{folder}/dev_predictions/{name}"
        found[system, "dev"] = _remote(code, f"dev.{system}.txt", path)
    return found


def _languages(origin: Origin) -> list[str]:
    """In the task's own codes, which has `aym` for `ay`."""
    own = {base_language(code): code for code in ("es", *NAMES)}
    languages = [own[code] for code in languages_among(origin, own)]
    if "es" not in languages:
        raise UserError("americasnlp pairs each language with Spanish. Put `es` in `languages`.")
    return languages


def _code(origin: Origin) -> str:
    return next(code for code in _languages(origin) if code != "es")


def _names(origin: Origin, split: str) -> list[str]:
    return [f"{split}.{code}" for code in _languages(origin)]


def _remote(code: str, name: str, path: str) -> Remote:
    checksum = _checksums()[f"{code}/{name}"]
    return Remote(f"americasnlp/{code}", name, ADDRESS + quote(path), checksum)


@cache
def _checksums() -> dict[str, str]:
    lines = (package_files(__package__) / "americasnlp.sha256").read_text().splitlines()
    return {name: checksum for checksum, name in map(str.split, lines)}
