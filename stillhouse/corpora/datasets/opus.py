"""Any corpus of the OPUS collection (Tiedemann, 2012), and IIT Bombay's, which it hosts."""

import re
from collections.abc import Mapping
from pathlib import Path

from stillhouse.corpora.datasets.archives import zip_pairs
from stillhouse.corpora.datasets.remote import Address, Remote, Splits, languages_among
from stillhouse.corpora.settings import Origin
from stillhouse.errors import UserError

ADDRESS = "https://object.pouta.csc.fi/"
SPELLING = (
    "Copy the corpus's name, version and language codes from https://opus.nlpl.eu. The codes "
    "differ between corpora: Chinese may be `zh`, `zh_CN`, `zh_cn` or `cmn`."
)


def remotes(origin: Origin) -> list[Remote]:
    file = f"{'-'.join(sorted(_codes(origin)))}.txt.zip"
    if origin.dataset == "iitb":
        return [Remote("iitb", file, f"{ADDRESS}OPUS-IITB/v2.0/moses/{file}", None)]
    if not all(re.fullmatch(r"\w[\w.+-]*", part or "") for part in (origin.name, origin.version)):
        raise UserError(
            "An OPUS corpus needs its `name` and `version` as OPUS spells them, such as "
            "`name: TED2020` and `version: v1`."
        )
    if str(origin.version).lower() == "latest":
        raise UserError(f"OPUS has no version `latest`. {SPELLING}")
    url = f"{ADDRESS}OPUS-{origin.name}/{origin.version}/moses/{file}"
    return [Remote("opus", f"{origin.name}-{origin.version}-{file}", url, None)]


def addresses(name: str, url: str) -> list[Address]:
    """A few pairs, such as Samanantar's en-bn, exist only against the alphabetical order."""
    return [Address(url), Address(re.sub(r"(\w+)-(\w+)(?=\.txt\.zip$)", r"\2-\1", url))]


def read(origin: Origin, files: Mapping[str, Path]) -> Splits:
    [remote] = remotes(origin)
    return {"train": zip_pairs(files[remote.name], _codes(origin))}


def _codes(origin: Origin) -> tuple[str, str]:
    if origin.dataset == "iitb":
        return languages_among(origin, ("en", "hi"))
    source, target = (code.replace("-", "_") for code in origin.languages)  # OPUS writes zh_CN
    return source, target
