import pickle
import shutil

import pytest
import torch

from stillhouse import Translator
from stillhouse.backends.folder import read_settings
from stillhouse.backends.native import load_model, save_model
from stillhouse.errors import UserError
from stillhouse.files import read_json, write_json
from stillhouse.text.vocabulary import FILES
from tests.backends.toys import DIRECTIONS, WORDS, make_model


@pytest.fixture(params=["toy", "toy_export"])
def copy(request, tmp_path):
    return shutil.copytree(request.getfixturevalue(request.param), tmp_path / "moved")


def edit(folder, **changes):
    write_json(folder / "settings.json", read_json(folder / "settings.json") | changes)


def test_a_model_is_saved_and_loaded_unchanged(toy, tmp_path):
    model, settings, vocabulary = load_model(toy)
    save_model(tmp_path, model, settings, vocabulary)
    assert (settings.format, settings.directions) == (1, DIRECTIONS)
    assert read_settings(tmp_path) == settings
    assert {path.name for path in tmp_path.iterdir()} == {
        "settings.json", "model.safetensors", *FILES
    }  # fmt: skip
    torch.testing.assert_close(load_model(tmp_path)[0].state_dict(), model.state_dict())


def test_a_moved_folder_works_and_other_files_are_ignored(copy):
    (copy / "notes.txt").write_text("mine")
    assert Translator.load(copy).translate(["eins"]) == ["one"]


@pytest.mark.parametrize("harm", ["removed", "emptied", "halved"])
def test_any_damaged_file_is_a_clear_error(copy, harm):
    for path in list(copy.iterdir()):
        content = path.read_bytes()
        path.unlink()
        if harm != "removed":
            path.write_bytes(content[: len(content) // 2 * (harm == "halved")])
        with pytest.raises(UserError, match=r"damaged|cannot be read|no settings\.json"):
            Translator.load(copy)
        path.write_bytes(content)


@pytest.mark.parametrize("names", [["model.safetensors"], ["settings.json"], FILES])
def test_files_from_another_model_of_the_same_size_are_refused(toy, tmp_path, names):
    other = make_model(tmp_path, words=WORDS | {"fr": [*WORDS["fr"][:4], "cinx"]})
    for name in names:
        shutil.copy(toy / name, other)
    with pytest.raises(UserError, match=r"from another model|not the one"):
        Translator.load(other)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"format": 2, "novelty": True}, "has format 2.*Upgrade"),
        ({"format": "one"}, "damaged"),
        ({"architecture": {"heads": 0}}, "wrong `architecture.heads`"),
        ({"architecture": {"width": 10**6, "decoder_layers": 2}}, "architecture .* was changed"),
        ({"directions": []}, "wrong `directions`"),
        ({"directions": [{"languages": ["de", "en"], "domain": None, "tags": [2]}]}, "tag"),
        ({"permutation": {"decoder_pools": [5]}}, "pools"),
        ({"checksums": {"../elsewhere": ""}}, "elsewhere is missing"),
    ],
)
def test_wrong_settings_are_a_clear_error(toy, tmp_path, changes, message):
    edit(shutil.copytree(toy, tmp_path / "copy"), **changes)
    with pytest.raises(UserError, match=message):
        Translator.load(tmp_path / "copy")


def test_a_pickle_in_place_of_the_weights_is_not_run(toy, tmp_path):
    class Trap:
        def __reduce__(self):
            return (tmp_path / "ran").touch, ()

    folder = shutil.copytree(toy, tmp_path / "copy")
    (folder / "model.safetensors").write_bytes(pickle.dumps(Trap()))
    edit(folder, checksums={})
    with pytest.raises(UserError, match="damaged"):
        Translator.load(folder)
    assert not (tmp_path / "ran").exists()


def test_a_wrong_path_is_explained(toy):
    for path, message in [
        (toy / "absent", "no model folder at"),
        (toy / "model.safetensors", "whole folder"),
        (toy.parent, "Did you mean .*a model"),
    ]:
        with pytest.raises(UserError, match=message):
            Translator.load(path)
