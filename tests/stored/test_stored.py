"""What an earlier release stored must keep working. Add files here; never remake them."""

import shutil
from pathlib import Path

from stillhouse import Translator
from stillhouse.backends.export import export_model
from stillhouse.model.settings import Architecture
from tests.model.training.reversal import run

# Trained on generated number words, by tests.backends.toys.
FORMAT_1 = Path(__file__).parent / "model-format-1"
# That run of tests.model.training.reversal, stopped after 4 of its 8 updates.
CHECKPOINT_1 = Path(__file__).parent / "checkpoint-format-1.safetensors"


def test_a_model_folder_of_format_1_translates_and_exports(tmp_path):
    assert Translator.load(FORMAT_1, variations=2).translate(["fünf vier"]) == ["five four"]
    assert Translator.load(FORMAT_1, languages=("de", "fr")).translate(["eins zwei"]) == ["un deux"]
    export_model(FORMAT_1, tmp_path)
    assert Translator.load(tmp_path).translate(["eins zwei drei"]) == ["one two three"]


def test_a_checkpoint_of_format_1_resumes(tmp_path):
    shutil.copy(CHECKPOINT_1, tmp_path / "checkpoint.safetensors")
    scored = []
    _, history = run(tmp_path, architecture=Architecture(1, 2, 4, 4, 1), report=scored.append)
    assert min(progress.update for progress in scored) > 4
    assert [each.update for each in history.validations] == [2, 4, 6, 8]
