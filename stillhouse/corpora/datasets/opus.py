"""Any corpus of the OPUS collection (Tiedemann, 2012), and IIT Bombay's, which it hosts."""

import re
from collections.abc import Mapping
from pathlib import Path

from stillhouse.corpora.datasets.archives import zip_pairs
from stillhouse.corpora.datasets.remote import Remote, Splits, languages_among
from stillhouse.corpora.settings import Origin
from stillhouse.errors import UserError

ADDRESS = "https://object.pouta.csc.fi/"


def remotes(origin: Origin) -> list[Remote]:
    file = f"{'-'.join(sorted(_codes(origin)))}.txt.zip"
    if origin.dataset == "iitb":
        return [Remote("iitb", file, f"{ADDRESS}OPUS-IITB/v2.0/moses/{file}", None)]
    if not all(re.fullmatch(r"\w[\w.+-]*", part or "") for part in (origin.name, origin.version)):
        raise UserError(
            "An OPUS corpus needs its `name` and `version` as OPUS spells them, such as "
            "`name: TED2020` and `version: v1`."
        )
    url = f"{ADDRESS}OPUS-{origin.name}/{origin.version}/moses/{file}"
    return [Remote("opus", f"{origin.name}-{origin.version}-{file}", url, None)]


def read(origin: Origin, files: Mapping[str, Path]) -> Splits:
    [remote] = remotes(origin)
    return {"train": zip_pairs(files[remote.name], _codes(origin))}


def _codes(origin: Origin) -> tuple[str, str]:
    if origin.dataset == "iitb":
        return languages_among(origin, ("en", "hi"))
    source, target = (code.replace("-", "_") for code in origin.languages)  # OPUS writes zh_CN
    return source, target
