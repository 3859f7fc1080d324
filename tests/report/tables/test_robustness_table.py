import csv
from pathlib import Path

import pytest

from stillhouse.errors import UserError
from stillhouse.files import read_json
from stillhouse.text.perturbations import PERTURBATIONS
from tests.running.in_process import SMALL, run_here

CONFIG = f"""{SMALL}
corpora: {{mine: {{languages: [de, en], train: train, dev: dev, test: test}}}}
systems:
  protected: {{data: mine, decodings: [greedy]}}
  bare: {{data: mine, decodings: [raw]}}
decodings: {{greedy: {{beam: 1}}, raw: {{beam: 1, raw: true}}}}
tables: {{main: {{metrics: chrf}}}}
"""


@pytest.fixture
def corpus(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for split, numbers in (("train", range(40)), ("dev", range(50, 54)), ("test", range(610, 618))):
        for code, text in (("de", "Tom hat {} Bücher.\n"), ("en", "Tom has {} books.\n")):
            Path(f"{split}.{code}").write_text("".join(map(text.format, numbers)), "utf-8")


def test_the_table_joins_a_finished_experiment_and_scores_what_a_user_gets(corpus):
    run_here(CONFIG)
    words = read_json(Path("results/models/protected/seed1/words.json"))
    assert words == {"de": ["Tom", "hat", "Bücher"], "en": ["Tom", "has", "books"]}
    assert not Path("results/tables/robustness.md").exists()
    assert run_here(f"{CONFIG}robustness: true") == ["translate"] * 14
    with Path("results/tables/robustness.csv").open() as file:
        rows = {(row["system"], row["input"]): row for row in csv.DictReader(file)}
    assert list(rows) == [(s, name) for s in ("protected", "bare") for name in PERTURBATIONS]
    for system, kept in (("protected", 100), ("bare", 0)):
        row = rows[system, "inserted span"]
        assert (float(row["digits_kept"]), float(row["spans_kept"])) == (kept, kept)
    assert "| several sentences " in Path("results/tables/robustness.md").read_text("utf-8")


def test_two_tables_cannot_share_the_name(corpus):
    with pytest.raises(UserError, match="makes a table of that name"):
        run_here(CONFIG.replace("main", "robustness") + "robustness: true")
