"""An output folder that version 0.1.0 wrote, with its config and data. Never remake it.

Its system `unfinished` was interrupted after 9 updates.
"""

import logging
import shutil
import tarfile
from pathlib import Path

import pytest

from stillhouse import Translator
from stillhouse.commands.check import open_experiment
from stillhouse.corpora.fingerprints import FINGERPRINTS
from stillhouse.files import read_lines, sha256
from tests.running.in_process import run_here


@pytest.fixture(autouse=True)
def stored(tmp_path, monkeypatch):
    with tarfile.open(Path(__file__).with_name("results-0.1.0.tar.xz")) as archive:
        archive.extractall(tmp_path, filter="data")
    monkeypatch.chdir(tmp_path)


def published():
    paths = (path for path in Path("results").rglob("[!.]*") if path.is_file())
    return {path: sha256(path) for path in paths if path.parts[1] not in ("work", ".stillhouse")}


def beginnings(folder):
    options = {"beam": 1, "threads": 1, "precision": "float32", "raw": True}
    translator = Translator.load(f"results/{folder}/base/seed1", **options)
    return [line[:12] for line in translator.translate(read_lines(Path("test.de")))]


def test_its_model_translates_as_it_did():
    then = ["Thhheeeeeeee"] * 12  # from version 0.1.0 in float32; the folder's own are from bf16
    then[2], then[5], then[7] = "Thhe e aaaaa", "Thhe e aaaaa", "Thhhe e e e "
    assert beginnings("models") == then


def test_its_export_translates_as_it_did():
    then = read_lines(Path("results/translations/base/seed1/small.greedy-int8.txt"))
    # Another processor may round a close choice the other way.
    assert sum(a != b[:12] for a, b in zip(beginnings("exports"), then, strict=True)) <= 2


def test_it_is_taken_over_whole(caplog):
    before, notes = published(), Path("results/models/base/seed1/README.md")
    notes.write_text("mine")
    assert {"read", "clean", "train"} <= set(open_experiment("my.yaml").upgraded_kinds())
    with caplog.at_level(logging.INFO):
        run_here(report=True)
    assert "Resuming after update 9" in caplog.messages
    after = published()
    assert set(before.values()) <= set(after.values())
    (earlier,) = Path("results/outdated").glob("*/models/base/seed1")  # it was trained again
    assert Translator.load(earlier).translate(["Der Hund."])
    assert Path("results/models/base/seed1", FINGERPRINTS).is_file()
    assert notes.read_text() == "mine"
    assert run_here(report=True) == []


def test_it_is_recognised_without_its_work():
    shutil.rmtree("results/work")
    folder = open_experiment("my.yaml")
    recorded = {Path("results", name) for each in folder.records.values() for name in each.files}
    assert recorded == published().keys()
