"""Takes a corpus from its settings to its pairs, as the download and read steps do."""

import hashlib
from dataclasses import replace
from pathlib import Path
from tempfile import mkdtemp
from unittest.mock import patch
from urllib.parse import urlsplit

from stillhouse.corpora.datasets import download, read_origin, remotes
from stillhouse.corpora.settings import Origin


def checksums(files):
    return {name: hashlib.sha256(content).hexdigest() for name, content in files.items()}


def load(folder, site=None, **settings):
    """With a `site`, it stands in for the host of every address."""
    origin, real_get = Origin(**settings), download._get

    def get(address, *rest):
        url = site.url + urlsplit(address.url).path if site else address.url
        real_get(replace(address, url=url), *rest)

    files = {name: Path(path) for name, path in origin.copies.items()}
    for remote in remotes(origin):
        if remote.name not in files:
            with patch.object(download, "_get", get):
                download.fetch(remote, out := Path(mkdtemp(dir=folder)))
            files[remote.name] = out / remote.name
    return {split: list(pairs) for split, pairs in read_origin(origin, files).items()}


def load_copies(folder, files, **settings):
    for name, content in files.items():
        (folder / name).write_bytes(content)
    return load(folder, copies={name: str(folder / name) for name in files}, **settings)
