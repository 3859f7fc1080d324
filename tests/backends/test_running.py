"""Models in other processes, on a GPU that fails them, and asked for what a sibling has."""

import shutil
import subprocess
import sys
from types import SimpleNamespace

import ctranslate2
import pytest

from stillhouse import Translator
from stillhouse.backends.folder import Direction
from stillhouse.errors import UserError
from tests.backends import toys

FORKING = """
import os, signal, sys
from stillhouse import Translator

if sys.argv[2] == "model":  # as wide models do, this one multiplies on OpenMP's threads
    from stillhouse.model.search import searcher
    searcher._WIDTH_FOR_THREADS = 1
translator = Translator.load(sys.argv[1], threads=2, batch_size=500, precision="float32")
lines = ["eins zwei drei"] * 500
print(*set(translator.translate(lines)), flush=True)
os.chdir("/")
if not os.fork():
    signal.alarm(20)
    print(*set(translator.translate(lines)))
    sys.exit()  # which, unlike multiprocessing, frees all that the child inherited
print(os.wait()[1], *set(translator.translate(lines)))
"""


@pytest.mark.parametrize("kind", ["model", "export"])
def test_a_translator_loaded_before_fork_answers_in_both_processes(toy, toy_export, kind):
    folder = toy if kind == "model" else toy_export
    command = [sys.executable, "-c", FORKING, folder.name, kind]
    printed = subprocess.check_output(command, cwd=folder.parent, text=True)
    assert printed == "one two three\none two three\n0 one two three\n"


@pytest.mark.parametrize("failing", ["loading", "translating"])
def test_a_gpu_without_cublas_is_explained(toy_export, monkeypatch, failing):
    def fail(*_, **__):
        raise RuntimeError("Library libcublas.so.12 is not found or cannot be loaded")

    model = SimpleNamespace(translate_batch=lambda *_, **__: [SimpleNamespace(result=fail)])
    monkeypatch.setattr(ctranslate2, "get_cuda_device_count", lambda: 1)
    load = fail if failing == "loading" else lambda *_, **__: model
    monkeypatch.setattr(ctranslate2, "Translator", load)
    with pytest.raises(UserError, match=r"libcublas\.so\.12 .* LD_LIBRARY_PATH"):
        Translator.load(toy_export, device="cuda").translate(["eins"])


def test_a_missing_direction_names_the_nearest_sibling_that_has_it(toy, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(toy, "models/student/seed1")
    (tmp_path / "models/broken/seed1").mkdir(parents=True)
    monkeypatch.setattr(toys, "DIRECTIONS", (Direction(("en", "de"), None, ()),))
    for name in ("baseline-reverse", "student-reverse", "teacher-reverse"):
        toys.make_model(tmp_path / "models" / name / "seed1")
    with pytest.raises(UserError, match=r"\. Use models/student-reverse/seed1 for that\.$"):
        Translator.load("models/student/seed1", languages=("en", "de"))
    with pytest.raises(UserError, match=r"in the domain abroad\.$"):
        Translator.load("models/student/seed1", languages=("fr", "de"))
