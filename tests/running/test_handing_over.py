"""Exports of both directions, and their model cards."""

import csv
from contextlib import chdir
from pathlib import Path

import pytest
from typer.testing import CliRunner

from stillhouse import Translator
from stillhouse.commands.main import app
from stillhouse.errors import UserError
from stillhouse.files import read_json, read_lines, write_lines
from tests.running.in_process import GREEDY, SMALL, run_here
from tests.workflow.running import generated_pairs

pytestmark = pytest.mark.xdist_group("handing over")

PAIRS = generated_pairs("town", 200)
CONFIG = f"""{SMALL}decodings: {{greedy: {{beam: 1}}}}
corpora:
  mine:
    languages: [de, en]
    train: private/client.tsv
    terms: "Ours | <b>in-house</b> only"
    # both_directions: true
  more: {{dataset: generated, name: country, languages: [de, en], sample: 50}}
systems:
  teacher: {{data: more}}
  student: {{data: mine, parent: teacher, export: true}}
"""
BOTH = CONFIG.replace("# both", "both")


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = tmp_path_factory.mktemp("handing over")
    with chdir(folder):
        Path("private").mkdir()
        write_lines(Path("private/client.tsv"), map("\t".join, PAIRS))  # no header names a side
        run_here(CONFIG)
        return folder, run_here(BOTH)


@pytest.fixture(autouse=True)
def in_its_folder(finished, monkeypatch):
    monkeypatch.chdir(finished[0])


def card(export):
    return Path(export, "README.md").read_text(encoding="utf-8")


def test_one_line_adds_the_reverse_on_the_same_held_out_pairs(finished):
    assert finished[1].count("train") == 2  # the twins alone
    for name in ("dev.de", "dev.en", "test.de", "test.en"):
        forward, backward = (Path("results/corpora", c, name) for c in ("mine", "mine-reverse"))
        assert list(read_lines(forward)) == list(read_lines(backward))
        assert {*read_lines(backward)} <= {pair[name.endswith("en")] for pair in PAIRS}
    assert Translator.load("results/exports/student-reverse/seed1").languages == ("en", "de")
    with pytest.raises(UserError, match="Use results/exports/student-reverse/seed1 for"):
        Translator.load("results/exports/student/seed1", languages=("en", "de"))
    assert (
        "mine-reverse: en-de, the pairs of mine" in CliRunner().invoke(app, "check my.yaml").output
    )


@pytest.mark.parametrize(
    ("system", "title"),
    [("student", "German to English"), ("student-reverse", "English to German")],
)
def test_a_card_has_the_exports_own_scores_and_all_terms(system, title):
    text = card(f"results/exports/{system}/seed1")
    with Path("results/tables/scores.csv").open(encoding="utf-8") as file:
        rows = {(row["system"], row["decoding"]): row for row in csv.DictReader(file)}
    scored = rows[system, "greedy-int8"]
    assert text.startswith(f"# {title}\n")
    assert f"| beam 1 | {float(scored['bleu']):.1f} | {float(scored['chrf']):.1f} |" in text
    assert r"Ours \| \<b>in-house\</b> only" in text
    assert "pairs of generated country | A grammar in Stillhouse |" in text


def test_the_command_and_a_later_experiment_keep_the_terms():
    assert not CliRunner().invoke(app, "export results/models/student/seed1 by-hand").exit_code
    history = read_json(Path("results/models/student/seed1/history.json"))
    chosen = [v for v in history["validations"] if [v["update"]] == history["chosen_updates"]]
    assert f"scored {chosen[0]['dev_bleu']:.1f} BLEU" in card("by-hand")
    parent = Path("results/models/student/seed1").resolve()
    later = f"""{SMALL}{GREEDY}output: later
corpora: {{new: {{dataset: generated, name: country, languages: [de, en], sample: 20}}}}
systems: {{child: {{data: new, parent: {parent}, export: true}}}}
"""
    run_here(later, "later.yaml")
    for export in ("by-hand", "later/exports/child/seed1", "results/exports/student/seed1"):
        assert "in-house" in card(export)
        content = b"".join(path.read_bytes() for path in Path(export).iterdir())
        secrets = [str(Path.cwd()), "results/", "private", "client", *PAIRS[0], *PAIRS[-1]]
        assert not [secret for secret in secrets if secret.encode() in content]


def test_new_terms_reach_the_card_without_any_work():
    assert not run_here(BOTH.replace("only", "alone"))
    assert "alone |" in card("results/exports/student/seed1")
    run_here(BOTH)
