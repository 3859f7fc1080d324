"""Other systems' translations, more references and own metrics, through the workflow's steps."""

import json
import subprocess
import sys
from pathlib import Path
from statistics import mean

import pytest

from stillhouse.errors import UserError
from stillhouse.files import read_json, read_lines, write_lines
from stillhouse.report.overview import print_overview
from stillhouse.running.resources import Resources
from stillhouse.running.snapshot import Snapshot
from stillhouse.settings import as_list
from tests.report.experiments import garbled, planned, sentences
from tests.running.in_process import SMALL, run_here
from tests.workflow.running import scores, write_corpus

OUTSIDE = """
corpora: {mine: {languages: [de, en], test: test}}
systems:
  good: {data: mine, outputs: {test: good.en}}
  poor: {data: mine, outputs: {test: poor.en}}
"""
LENGTHS = """
import sys
for path in sys.argv[1:]:
    assert len(open(path).readlines()) == 40
for ours, *theirs in zip(*map(open, sys.argv[2:])):
    print(min(abs(len(ours) - len(line)) for line in theirs))
"""
# Dev chrF++ of Helsinki's and Sheffield's systems in the AmericasNLP 2023 shared task.
PUBLISHED = {
    "aym": (32.63, 34.28), "bzd": (22.65, 25.03), "cni": (25.68, 26.34), "gn": (34.74, 32.17),
    "hch": (27.98, 27.98), "nah": (26.45, 25.58), "oto": (13.10, 12.69), "shp": (30.59, 28.39),
    "tar": (17.58, 16.91),
}  # fmt: skip


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    references = sentences(40)
    write_lines(Path("test.de"), sentences(40, seed=1))
    write_lines(Path("test.en"), references)
    for name, share in (("good", 0.1), ("poor", 0.3), ("second", 0.2)):
        write_lines(Path(f"{name}.en"), garbled(references, share, name))
    Path("lengths.py").write_text(LENGTHS)


def own_metric(arguments="lengths.py {sources} {hypotheses} {references}"):
    own = {"command": f"{sys.executable} {arguments}", "higher_is_better": False}
    return f"metrics: {{gap: {json.dumps(own)}}}\n"


def table(name="main"):
    return " ".join(Path(f"results/tables/{name}.md").read_text().split())


def test_files_are_scored_and_tested_as_they_are():
    run_here(OUTSIDE, report=True)
    good, poor = scores(Path("results"))
    assert float(good["bleu"]) > float(poor["bleu"]) > 0
    assert (good["decoding"], good["size"], good["parameters"]) == ("given", "", "")
    assert "↓" in table().split("poor")[1]
    assert "one seed" not in table()
    assert "Overlap of training data and test set is unknown for good, poor." in table()
    assert "| good | given | – | – | – |" in table("cost")
    assert "without loading." in table("cost")
    assert Path("results/corpora/mine/test.de").read_bytes() == Path("test.de").read_bytes()


@pytest.mark.parametrize("count", [39, 41, 0])
def test_a_wrong_number_of_lines_is_an_error(count):
    write_lines(Path("poor.en"), sentences(count))
    message = f"poor.en has {count} lines, and the test set of mine has 40"
    with pytest.raises(UserError, match=message):
        run_here(OUTSIDE)
    with pytest.raises(UserError, match=message):
        print_overview(planned(OUTSIDE), lambda step: False)


def test_a_file_from_windows_with_an_empty_last_translation_scores_the_same():
    lines = [*list(read_lines(Path("good.en")))[:-1], ""]
    write_lines(Path("good.en"), lines)
    Path("poor.en").write_text("\r\n".join([*lines, "", ""]), encoding="utf-16")
    run_here(OUTSIDE)
    assert len({row["chrf"] for row in scores(Path("results"))}) == 1


def test_a_reference_or_a_metric_only_scores_again():
    write_corpus(".", "train", "town", 60)
    config = SMALL + OUTSIDE.replace("test: test", "train: train, test: test")
    config += "  ours: {data: mine}\ndecodings: {greedy: {beam: 1}}\n"
    run_here(config)
    assert "chrF picked the checkpoint of ours, since on dev no BLEU reaches 5." in table()
    assert len(list(read_lines(Path("results/corpora/mine/dev.en")))) == 6

    def ran(text):
        return set(run_here(text)) - {"scores", "table"}

    config = config.replace("test: test", "test: test, references: second.en")
    assert ran(config) == {"import_text", "score"}
    assert "40 lines, 2 references" in table()
    assert ran(config + own_metric()) == {"command_score"}
    config += own_metric() + "tables: {main: {metrics: [ter, chrf++, gap], baseline: good}}"
    assert ran(config) == {"score"}
    assert ran(config.replace("false", 'false, "label": "Gap", "threads": 2')) == set()
    assert "Gap: the mean" in table()
    Path("lengths.py").write_text(LENGTHS + "# edited")
    assert ran(config) == {"command_score"}


def test_an_own_metric_has_an_interval_a_test_and_a_signature():
    config = OUTSIDE.replace("test: test", "test: test, references: [second.en]")
    run_here(config + own_metric() + "tables: {main: {metrics: gap, baseline: poor}}", report=True)
    ours, *theirs = (list(read_lines(Path(f"{name}.en"))) for name in ("good", "test", "second"))
    gaps = [min(abs(len(a) - len(b)) for b in rest) for a, *rest in zip(ours, *theirs, strict=True)]
    assert float(scores(Path("results"))[0]["gap"]) == pytest.approx(mean(gaps))
    assert f"| good | given | **{mean(gaps):.3f}** ↑ [" in table()
    assert f"`nrefs:2|command:{Path(sys.executable).name} lengths.py|sha256:" in table()


@pytest.mark.parametrize(
    ("script", "message"),
    [
        ("print(1)", "printed 1 scores for 40 lines"),
        ("print('Loading')", "printed 'Loading', which is not a number"),
        ("print('nan\\n' * 40)", "printed 'nan'"),
        ("raise SystemExit('no such model')", "exit code 1.\nno such model"),
    ],
)
def test_a_command_that_misbehaves_is_named(script, message):
    Path("lengths.py").write_text(script)
    with pytest.raises(UserError, match=f"metrics.gap.command: .*{message}"):
        run_here(OUTSIDE + own_metric())


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("metrics: {bleu: {command: 'a {hypotheses}'}}", "metrics.bleu: Stillhouse uses that name"),
        ("metrics: {a: {command: comet-score}}", "say where the files go"),
        ("tables: {t: {metrics: [chrff]}}", "`chrff`, which is no metric"),
        ("  both: {ensemble: [good, poor]}", "needs its model, and it has none"),
        ("  x: {data: mine, outputs: {dev: good.en}}", "`mine` has no dev set"),
        ("  x: {data: mine, outputs: {test: gone.en}}", "x.outputs: gone.en does not exist"),
        ("  x: {data: mine, outputs: {test: good.en}, export: true}", "a system with a model"),
    ],
)
def test_mistakes_are_refused_before_any_job(change, message):
    with pytest.raises(ValueError, match=message):
        planned(OUTSIDE + change)


def test_where_references_are_short_the_table_says_so():
    for name in ("test", "good", "poor"):
        write_lines(Path(f"{name}.en"), garbled(["red cat"] * 40, len(name) % 4 / 4, name))
    run_here(OUTSIDE, report=True)
    assert "BLEU means little on mine, since most references have fewer than 4 tokens" in table()
    assert "100.0 chrF</b>" in Path("results/report.html").read_text()


@pytest.mark.parametrize(("setting", "metric"), [("", "chrf"), ("select_by: ter", "ter")])
def test_the_metric_that_picks_the_teacher(setting, metric):
    write_corpus(".", "train", "town", 60)
    text = f"""{SMALL}
corpora: {{mine: {{languages: [de, en], train: train}}}}
systems:
  teacher: {{data: mine, grid: {{training.dropout: [0.1, 0.5]}}, decodings: []}}
  probe: {{data: {{distilled_by: teacher}}, decodings: []}}
  best: {{best_of: probe, decodings: greedy, {setting}}}
compute: {{shards: 1}}
"""
    run_here(text)
    plan = planned(text)
    dev = [read_json(plan.folder(s) / "score.json") for s in plan.choices[0].step.student_scores]
    choice = read_json(Path("results/models/best/seed1/choice.json"))
    winner = (min if metric == "ter" else max)(each[metric] for each in dev)
    assert (choice["metric"], dev[choice["winner"]][metric]) == (metric, winner)
    assert bool(choice["why"]) == (not setting)


def test_americasnlps_published_figures(real_data):
    folder = real_data / "americasnlp"
    config = {
        "corpora": {
            code: {"languages": ["es", code], "dev": f"{folder}/{code}/dev"} for code in PUBLISHED
        },
        "systems": {
            f"{team}-{code}": {"data": code, "outputs": {"dev": f"{folder}/{code}/dev.{team}.txt"}}
            for code in PUBLISHED
            for team in ("helsinki", "sheffield")
        },
        "tables": {"main": {"metrics": "chrf++"}},
    }
    run_here(json.dumps(config))
    ours = [round(float(row["chrf++"]), 2) for row in scores(Path("results"))]
    assert ours == [figure for pair in PUBLISHED.values() for figure in pair]


@pytest.mark.parametrize("more", [[], ["dev.sheffield.txt"]])
def test_on_real_text_every_metric_equals_the_sacrebleu_commands(real_data, more):
    folder = real_data / "americasnlp/aym"
    more, ours = [str(folder / name) for name in more], str(folder / "dev.helsinki.txt")
    config = {
        "corpora": {"a": {"languages": ["es", "aym"], "test": f"{folder}/dev", "references": more}},
        "systems": {"helsinki": {"data": "a", "outputs": {"test": ours}}},
        "tables": {"main": {"metrics": ["chrf++", "ter"]}},
    }
    run_here(json.dumps(config))
    (row,) = scores(Path("results"))
    command = [sys.executable, "-m", "sacrebleu", folder / "dev.aym", *more, "-i", ours, "-w", "4"]
    for names, options in (("bleu chrf ter", "bleu chrf ter"), ("chrf++", "chrf -cw 2")):
        printed = as_list(json.loads(subprocess.check_output([*command, "-m", *options.split()])))
        for name, theirs in zip(names.split(), printed, strict=True):
            assert float(row[name]) == pytest.approx(theirs["score"], abs=1e-4)
            assert row[f"{name}_signature"] == theirs["signature"]


def test_a_command_has_its_own_resources():
    plan = planned(OUTSIDE + own_metric().replace("false", 'false, "threads": 3, "gpus": 1'))
    step = plan.under(plan.results[0].scores[0], "gap")
    cluster, laptop = (Resources(plan, Snapshot({}, gpus=gpus)) for gpus in (None, []))
    assert (cluster.threads(step), cluster.gpus(step), laptop.gpus(step)) == (3, 1, 0)
