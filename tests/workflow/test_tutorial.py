import os
import re
import sys
from pathlib import Path

from openpyxl import Workbook

from stillhouse.config.load import load_config
from stillhouse.running.installed import WORKFLOW
from tests.workflow.running import STILLHOUSE, call, generated_pairs

# Only so that the test is quick.
SHORT = "\ndefaults: {training: {updates: 4, validate_every: 4}}\ncompute: {shards: 1}\n"


def test_the_tutorials_commands_lead_from_a_spreadsheet_to_an_export(tmp_path):
    book = Workbook()
    for row in [("Our phrases",), (), ("German", "English"), *generated_pairs("town", 40)]:
        book.active.append(row)
    book.save(tmp_path / "pairs.xlsx")
    env = {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    page = (WORKFLOW / "docs/tutorial.md").read_text(encoding="utf-8")
    printed = []
    for language, code in re.findall(r"```(\w+)\n(.*?)```", page, re.DOTALL):
        program = [sys.executable, "-c"] if language == "python" else ["sh", "-ec"]
        printed.append(call([*program, code], tmp_path, env=env))
        if "stillhouse init" in code:
            with (tmp_path / "my.yaml").open("a") as config:
                config.write(SHORT)
    pairs, check, table, by_command, by_python, _ = printed
    assert pairs.splitlines()[0] == "\t".join(generated_pairs("town", 1)[0])
    assert "40 train pairs" in check
    assert "beam-int8" in table
    assert "stillhouse translate results/exports/student/seed1" in table
    assert by_python == f"{[by_command.splitlines()[0]]}\n"
    assert (tmp_path / "teacher-int8/model.bin").is_file()


def test_init_keeps_odd_names_as_text_and_never_replaces_a_file(tmp_path):
    name = 'our #1: "best" {pairs}.tsv'
    (tmp_path / name).write_text("hei\thello\n")
    init = [*STILLHOUSE, "init", name, "--languages", "no", "en", "--helper", name]
    call(init, tmp_path)
    corpora = load_config(tmp_path / "my.yaml").corpora.values()
    found = [(corpus.languages, part.path) for corpus in corpora for part in corpus.train]
    assert found == [(("no", "en"), name)] * 2
    assert all("helper" in system for system in load_config(tmp_path / "my.yaml").systems.values())
    assert "my.yaml exists" in call(init, tmp_path, succeeds=False)


def test_init_reads_the_file_before_it_writes_a_config(tmp_path):
    (tmp_path / "a.csv").write_text("English,German\nHello.,Hallo.\n")
    init = [*STILLHOUSE, "init", "a.csv", "--languages", "fr", "en"]
    assert "--columns" in call(init, tmp_path, succeeds=False)
    assert not (tmp_path / "my.yaml").exists()
    assert "from (fr): Hallo." in call([*init, "--columns", "German", "English"], tmp_path)
    assert load_config(tmp_path / "my.yaml").corpora["mine"].columns == ("German", "English")


def test_slips_are_answered_with_what_was_meant(tmp_path):
    (tmp_path / "my.yaml").touch()
    assert "Did you mean my.yaml?" in call([*STILLHOUSE, "run", "my.yml"], tmp_path, succeeds=False)
    assert "name the config" in call([*STILLHOUSE, "run"], tmp_path, succeeds=False)
    assert "stdin" in call([*STILLHOUSE, "translate", ".", "Hallo."], tmp_path, succeeds=False)
