"""Only what Stillhouse wrote is ever replaced, and it is plain which results are current."""

import errno
import os
import shutil
from pathlib import Path

import pytest
from typer.testing import CliRunner

from stillhouse import Translator
from stillhouse.commands.check import open_experiment
from stillhouse.commands.main import app
from stillhouse.errors import UserError
from stillhouse.report.console import print_summary
from stillhouse.running.locks import lock
from tests.running.in_process import GREEDY, SMALL, run_here

pytestmark = pytest.mark.usefixtures("project")

CORPUS = "corpora: {small: {languages: [de, en], train: small, dev: dev, test: test}}\n"
CONFIG = CORPUS + SMALL + GREEDY + "systems: {base: {data: small}}\n"
CHANGED = CONFIG.replace("updates: 2", "updates: 3")
MODEL = Path("results/models/base/seed1")


def write(path, text="mine"):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(text)


def files(folder="results"):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def outdated():
    return {
        "/".join(path.parts[3:]): content for path, content in files("results/outdated").items()
    }


def command(*words):
    result = CliRunner().invoke(app, [*words, "my.yaml"], catch_exceptions=False)
    return result.output


def test_a_users_files_where_results_go_are_named_before_any_job():
    mine = ["models/base/seed1/checkpoint_best.pt", "report.html", "tables/main.tex"]
    mine.append("translations/base/seed1/small.greedy.txt")
    for name in [*mine, "notes.txt"]:
        write(f"results/{name}")
    before = files()
    with pytest.raises(UserError) as refusal:
        run_here(CONFIG)
    assert all(name in str(refusal.value) for name in mine)
    assert files() == before


def test_a_corpus_where_a_table_goes_is_refused():
    write("tables/main.csv", "de,en\nHaus,house\n")
    with pytest.raises(UserError, match=r"tables/main\.csv is read, but this experiment writes it"):
        run_here("output: .\n" + CONFIG.replace("test: test", "test: tables/main.csv"))


def test_notes_stay_and_edits_are_kept_when_results_change():
    run_here(CONFIG)
    write(MODEL / "README.md")
    write("results/tables/main.tex", "my own caption")
    weights = (MODEL / "model.safetensors").read_bytes()
    run_here()
    assert Path("results/tables/main.tex").read_text() == "my own caption"
    run_here(CHANGED)
    assert (MODEL / "model.safetensors").read_bytes() != weights
    assert (MODEL / "README.md").read_text() == "mine"
    assert outdated() == {"tables/main.tex": b"my own caption"}


@pytest.mark.parametrize("damage", [Path.unlink, lambda path: path.write_bytes(b"cut")])
def test_a_damaged_model_is_restored_without_training(damage):
    run_here(CONFIG)
    damage(MODEL / "model.safetensors")
    assert run_here() == []
    assert Translator.load(MODEL).languages == ("de", "en")


def test_two_configs_cannot_share_a_folder(project, monkeypatch):
    run_here(CONFIG, "a.yaml")
    before = files()
    shutil.copytree(project, project / "other", ignore=shutil.ignore_patterns("results", "other"))
    monkeypatch.chdir("other")
    with pytest.raises(UserError, match=r"holds the results of \.\./a\.yaml"):
        run_here("output: ../results\n" + CHANGED, "a.yaml")
    monkeypatch.chdir(project)
    assert files() == before


def test_a_renamed_config_takes_its_folder_over_and_overwrites_no_model():
    run_here(CONFIG, "a.yaml")
    weights = (MODEL / "model.safetensors").read_bytes()
    Path("a.yaml").rename("b.yaml")
    assert run_here(config="b.yaml") == []
    assert outdated() == {}
    Path("b.yaml").unlink()
    run_here(CHANGED, "c.yaml")
    assert outdated()["models/base/seed1/model.safetensors"] == weights


def test_results_that_the_config_no_longer_makes_move_aside():
    run_here(CONFIG)
    write(MODEL / "notes.txt")
    assert run_here(CONFIG.replace("base:", "renamed:").replace("main:", "other:")) == []
    assert {"models/base/seed1/model.safetensors", "tables/main.md"} <= outdated().keys()
    assert [path.name for path in MODEL.iterdir()] == ["notes.txt"]
    assert [path.name for path in Path("results/translations").iterdir()] == ["renamed"]
    assert not list(Path("results/tables").glob("main.*"))
    run_here(CONFIG)
    assert (MODEL / "model.safetensors").is_file()


def test_an_old_model_that_the_config_reads_stays_where_it_is():
    run_here(CONFIG)
    run_here(CONFIG.replace("base: {", f"next: {{parent: {MODEL}, "))
    assert (MODEL / "model.safetensors").is_file()


def test_status_counts_steps_and_changes_nothing():
    run_here(CONFIG)
    write("my.yaml", CONFIG + "seeds: [1, 2]\n")
    before, printed = files(), command("status")
    assert "train 1 0 1" in " ".join(printed.split())
    assert "Trainings to do:\n  base, seed 2" in printed
    assert "tables/main.md" in printed.partition("Out of date")[2]
    assert "about 1 min of training left" in printed
    assert files() == before


def test_a_training_of_another_size_is_not_guessed_at():
    run_here(CONFIG)
    longer = "systems: {longer: {data: small, training.updates: 9999}, "
    write("my.yaml", CONFIG.replace("systems: {", longer) + "seeds: [1, 2]\n")
    assert "at least 1 min of training left" in command("status")


def test_clean_frees_only_our_unneeded_work():
    run_here(CONFIG)
    (old,) = Path("results/work/train").iterdir()
    mine = [
        old / "notes.txt",
        Path("results/work/train/mine/step.json"),
        Path("results/logs/a.log"),
    ]
    for path in mine:
        write(path)
    write("my.yaml", CHANGED)
    assert "what it might reuse is kept" in command("clean")
    assert (old / "model.safetensors").is_file()
    run_here()
    before = files()
    assert f"{old}: base, seed 1" in command("clean", "--dry-run")
    assert files() == before
    with lock(Path("results/work/locks/run")), pytest.raises(UserError, match="another run"):
        command("clean")
    command("clean")
    assert [path.name for path in old.iterdir()] == ["notes.txt"]
    assert all(path.exists() for path in mine)
    assert all(path.parts[1] == "work" for path in before.keys() - files().keys())
    assert run_here() == []


def test_a_copy_of_a_config_does_not_come_to_own_its_folder():
    run_here(CONFIG, "a.yaml")
    run_here(CONFIG, "b.yaml")
    with pytest.raises(UserError, match=r"holds the results of a\.yaml"):
        run_here(CHANGED, "b.yaml")
    shutil.copytree("results", "second")
    write("second/.stillhouse/outputs/._from-a-mac.json", "\0")
    assert "bpe" not in run_here("output: second\n" + CHANGED, "b.yaml")


def test_a_model_that_was_archived_and_linked_back_is_not_written_through():
    run_here(CONFIG)
    MODEL.rename("archive")
    MODEL.symlink_to(Path("archive").absolute())
    before = files("archive")
    run_here()
    with pytest.raises(UserError, match=str(MODEL)):
        run_here(CHANGED)
    run_here(CONFIG.replace("base:", "other:"))
    assert files("archive") == before


def test_a_model_that_someone_else_put_there_is_not_taken_over(toy):
    shutil.copytree(toy, "results/models/colleague/seed7")
    run_here(CONFIG)
    assert Translator.load("results/models/colleague/seed7")


def test_work_may_lie_on_another_disk(monkeypatch):
    def refuse(source, target):
        raise OSError(errno.EXDEV, "Invalid cross-device link")

    run_here(CONFIG)
    (MODEL / "settings.json").unlink()
    monkeypatch.setattr(os, "rename", refuse)
    run_here()
    assert Translator.load(MODEL)


def test_weights_deleted_from_work_are_made_again_before_they_are_published():
    run_here(CONFIG)
    next(Path("results/work/train").glob("*/model.safetensors")).unlink()
    assert run_here(CONFIG.replace("base:", "other:")) == ["train"]
    assert Translator.load("results/models/other/seed1")


def test_what_clean_leaves_is_still_reused():
    def with_test_set(name):
        write(f"{name}.tsv", f"de\ten\n{name} eins\t{name} one\n")
        return CONFIG.replace("}}\n", f"}}, more: {{languages: [de, en], test: {name}.tsv}}}}\n", 1)

    for config in (CONFIG, with_test_set("news"), CONFIG):
        run_here(config)
    command("clean")
    assert "train" not in run_here(with_test_set("law"))


def test_a_training_that_only_got_worse_is_named_at_the_end(capsys):
    child = "child: {parent: base, data: small, training: {learning_rate: 5, select_by: loss}}}"
    run_here(CONFIG.replace("small}}\n", f"small}}, {child}\n"))
    print_summary(open_experiment("my.yaml").plan, ())
    assert "Warning: child, seed 1 only got worse on dev" in capsys.readouterr().out
