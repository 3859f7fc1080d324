"""What an earlier release stored must keep working. Never regenerate the files here: add new ones."""

from pathlib import Path

from stillhouse import Translator
from stillhouse.export import export_model

# Trained on generated number words, by tests.translating.toys.
FORMAT_1 = Path(__file__).parent / "model-format-1"


def test_a_model_folder_of_format_1_translates_and_exports(tmp_path):
    assert Translator.load(FORMAT_1, variations=2).translate(["fünf vier"]) == ["five four"]
    assert Translator.load(FORMAT_1, languages=("de", "fr")).translate(["eins zwei"]) == ["un deux"]
    export_model(FORMAT_1, tmp_path)
    assert Translator.load(tmp_path).translate(["eins zwei drei"]) == ["one two three"]
