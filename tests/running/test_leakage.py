"""No model is scored on what it, its parent or its teacher learned from."""

import shutil
from pathlib import Path

import pytest

from stillhouse.corpora.fingerprints import FINGERPRINTS, sentence_key
from stillhouse.corpora.pair_files import stored_pairs, write_pairs
from stillhouse.errors import UserError
from stillhouse.files import read_json
from tests.running.in_process import GREEDY, SMALL, run_here

LANGUAGES = ("de", "en")


def config(files, systems, output="later"):
    corpus = f"corpora: {{mine: {{languages: [de, en], {files}}}}}"
    return f"{SMALL}{GREEDY}output: {output}\n{corpus}\nsystems: {{{systems}}}"


def pairs(prefix):
    return list(stored_pairs(Path(), prefix, LANGUAGES))


def only(pattern):
    (path,) = Path("later/work").glob(pattern)
    return path


@pytest.fixture
def learned(project):
    """The pairs that the model folder `old` has learned."""
    first = config("train: small, dev: dev, test: dev", "a: {data: mine}", "results")
    run_here(first, "first.yaml")
    shutil.copytree("results/models/a/seed1", "old")
    (folder,) = Path("results/work/clean").iterdir()
    return list(stored_pairs(folder, "train", LANGUAGES))


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Tom is here.", "tom is here"),
        ('He said "no".', "He said “no”…"),
        ("I don't know", "I don´t know!"),
        ("¿Dónde está?", "«Dónde está»"),
        ("下雨了。", "「下雨了」"),
        ("बारिश है।", "बारिश है"),
    ],
)
def test_punctuation_makes_no_other_sentence(first, second):
    assert sentence_key(first) == sentence_key(second)


def test_other_words_numbers_and_bare_marks_do():
    assert len(set(map(sentence_key, ["a 1", "a 2", "á 1", "...", "?", ""]))) == 6


@pytest.mark.parametrize("system", ["{folder: old, data: mine}", "{parent: old, data: mine}"])
@pytest.mark.parametrize("files", ["train: small", "train: large, dev: dev, test: small"])
def test_a_models_own_training_pairs_cannot_score_it(learned, system, files):
    with pytest.raises(UserError, match="to sentences that it has not seen"):
        run_here(config(files, f"a: {system}"))


def test_drawn_sets_avoid_what_a_parent_learned_with_other_punctuation(learned):
    bare = [(source.rstrip(".?!"), target.rstrip(".?!")) for source, target in learned]
    write_pairs(bare + pairs("large"), Path(), "grown", LANGUAGES)
    run_here(config("train: grown", "a: {parent: old, data: mine}"))
    folder = only("read/*")
    drawn = [pair for split in ("dev", "test") for pair in stored_pairs(folder, split, LANGUAGES)]
    assert len(drawn) > 20
    assert set(drawn).isdisjoint(bare)


def test_a_given_set_loses_the_same_lines_for_every_system_through_any_generation(learned):
    student = config(
        "train: large, dev: dev, test: dev",
        "a: {data: {corpus: mine, distilled_by: old}}",
        "second",
    )
    run_here(student, "second.yaml")
    fresh = [(f"Satz Nummer {n}.", f"Sentence number {n}.") for n in range(12)]
    write_pairs([*fresh[:2], *learned[:3], *fresh[2:]], Path(), "mixed", LANGUAGES)
    systems = "a: {folder: second/models/a/seed1, data: mine}, b: {data: mine}"
    run_here(config("train: large, dev: dev, test: mixed", systems))
    assert read_json(only("overlap/*/overlap.json")) == {
        "lines": 15,
        "excluded": [2, 3, 4],
        "unknown": [],
    }
    overlaps = {read_json(path)["overlap"] for path in Path("later/work").glob("score/*/step.json")}
    assert overlaps == {f"overlap/{only('overlap/*').name}"}


def test_a_model_without_fingerprints_and_its_children_have_unknown_overlap(learned):
    Path("old", FINGERPRINTS).unlink()
    files = "train: large, dev: dev, test: test"
    run_here(config(files, "a: {parent: old, data: mine, export: true}", "second"), "second.yaml")
    assert not Path("second/exports/a/seed1", FINGERPRINTS).exists()
    run_here(config(files, "a: {folder: second/models/a/seed1, data: mine}"))
    assert read_json(only("overlap/*/overlap.json"))["unknown"] == ["second/models/a/seed1"]


def test_held_out_false_keeps_a_published_procedure(learned):
    files = "train: small, dev: small, test: small, cleaning: {held_out: false}"
    assert "overlap" not in run_here(config(files, "a: {parent: old, data: mine}"))


def test_a_twin_that_keeps_a_published_procedure_exempts_only_itself(learned):
    files = "languages: [de, en], test: small"
    corpora = f"{{x: {{{files}}}, y: {{{files}, cleaning: {{held_out: false}}}}}}"
    with pytest.raises(UserError, match="leaves too few"):
        run_here(
            f"output: later\ncorpora: {corpora}\nsystems: {{a: {{folder: old, test_sets: [x, y]}}}}"
        )
