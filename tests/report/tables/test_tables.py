import csv
import re
import shutil
from statistics import mean, stdev

import pytest
from sacrebleu.metrics import BLEU

from stillhouse.config.tables import Table
from stillhouse.files import read_json, read_lines, write_json
from stillhouse.plan.tables import select
from stillhouse.report.tables.scores import write_scores
from stillhouse.report.tables.write import write_table
from tests.conftest import ROOT
from tests.report.experiments import finished, rescore, sentences

GRID = """
seeds: [1, 2]
decodings: {greedy: {beam: 1}, single: {variations: 3, separately: true}, beam: {}}
systems:
  baseline: {data: town, model: {layers: 2}, test_sets: [country]}
  deep: {data: town, permute: true, test_sets: [country], grid: {model.layers: [10, 3]}}
  shallow: {data: town, model: {layers: 1}, export: true}
"""


@pytest.fixture(scope="module")
def plan(tmp_path_factory):
    return finished(GRID, tmp_path_factory.mktemp("grid"))


def read_csv(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def build(plan, **table):
    """The CSV's lines and the Markdown."""
    write_table(plan, "t", Table(**{"metrics": "bleu", **table}), plan.output / "tables")
    return read_csv(plan.output / "tables/t.csv"), (plan.output / "tables/t.md").read_text()


def results(plan, system, decoding, test_set="town"):
    wanted = (system, decoding, test_set)
    return [r for r in plan.results if (r.system.name, r.decoding, r.test_set) == wanted]


def bleu(plan, result):
    folders = [plan.folder(score.translation) for score in result.scores]
    translations = [list(read_lines(folder / "translations.txt")) for folder in folders]
    return mean(BLEU().corpus_score(lines, [sentences(30)]).score for lines in translations)


def test_scores_csv_has_a_row_for_each_result(plan):
    write_scores(plan, plan.output / "tables/scores.csv")
    rows = read_csv(plan.output / "tables/scores.csv")
    assert [(r["system"], r["seed"], r["decoding"], r["test_set"]) for r in rows] == [
        (r.system.name, str(r.seeds[0]), r.decoding, r.test_set) for r in plan.results
    ]
    assert [float(r["bleu"]) for r in rows] == pytest.approx(
        [bleu(plan, result) for result in plan.results], abs=1e-4
    )
    assert {r["model.layers"] for r in rows} == {"", "10", "3"}
    expected = {
        "parameters": "500000",
        "size": "2.0000",
        "decode_seconds": "1.0000",
        "threads": "2",
    }
    assert rows[0].items() >= expected.items()
    assert "tok:13a" in rows[0]["bleu_signature"]


def test_names_that_look_like_values_or_columns_stay_as_they_are(tmp_path):
    plan = finished(
        """
decodings: {NA: {beam: 1}}
systems:
  "null": {data: town}
  "1e3": {data: town, grid: {size: {"007": {model.layers: 1}}, seed: {x: {model.width: 64}}}}
""",
        tmp_path,
    )
    write_scores(plan, tmp_path / "scores.csv")
    first, second = read_csv(tmp_path / "scores.csv")
    assert (first["system"], first["decoding"], second["family"]) == ("null", "NA", "1e3")
    assert (second["grid.size"], second["size"]) == ("007", "1.0000")
    assert (second["grid.seed"], second["seed"]) == ("x", "1")
    cells, text = build(plan, rows=["family", "size"])
    assert [(cell["family"], cell["size"]) for cell in cells] == [("null", "-"), ("1e3", "007")]
    assert "| 1e3    | 007 " in text


def test_a_cell_is_the_mean_and_deviation_over_seeds_of_the_mean_over_variations(plan):
    where = {"model.layers": 3, "decoding": "single", "test_set": "town"}
    (cell,), text = build(plan, where=where, decimals=2)
    by_seed = [bleu(plan, result) for result in results(plan, "deep-layers=3", "single")]
    assert f"{mean(by_seed):.2f} ± {stdev(by_seed):.2f} [" in text
    assert float(cell["low"]) < mean(by_seed) < float(cell["high"])
    assert "the mean of 3 single variations" in text


def test_averaging_keeps_the_spread_between_parts_out_of_the_deviation(plan):
    where = {"family": "deep", "decoding": "beam", "test_set": "town"}
    (cell,), text = build(plan, where=where, rows="family", average="model.layers")
    parts = [results(plan, f"deep-layers={layers}", "beam") for layers in (10, 3)]
    by_seed = [mean(bleu(plan, result) for result in seed) for seed in zip(*parts, strict=True)]
    assert float(cell["value"]) == pytest.approx(mean(by_seed), abs=1e-4)
    assert float(cell["deviation"]) == pytest.approx(stdev(by_seed), abs=1e-4)
    assert "Averaged over 2 values of model.layers" in text


def test_rows_and_columns_keep_the_configs_order(plan):
    _, text = build(plan, where={"test_set": "town"})
    lines = [[part.strip() for part in line.split("|")[1:-1]] for line in text.split("\n")[2:8]]
    assert lines[0] == ["system", "greedy", "single", "beam", "greedy-int8", "beam-int8"]
    assert [line[0] for line in lines[2:]] == [
        "baseline", "deep-layers=10", "deep-layers=3", "shallow",
    ]  # fmt: skip


def test_the_best_is_the_highest_score_or_lowest_cost_of_each_test_set(plan):
    metrics = ["bleu", "size", "decode_seconds"]
    cells, _ = build(plan, where={"decoding": "beam"}, rows=["test_set", "system"], metrics=metrics)
    assert {(c["test_set"], c["metric"], c["system"]) for c in cells if c["best"] == "True"} == {
        ("town", "bleu", "deep-layers=10"),
        ("town", "size", "shallow"),
        ("town", "decode_seconds", "shallow"),
        ("country", "bleu", "deep-layers=10"),
        ("country", "size", "baseline"),
        ("country", "decode_seconds", "baseline"),
    }


def test_each_cell_is_tested_against_the_baseline_on_its_own_test_set(plan):
    cells, text = build(plan, rows=["test_set", "system"], baseline="baseline")
    by_place = {(c["test_set"], c["system"], c["decoding"]): c for c in cells}
    assert by_place["country", "deep-layers=10", "greedy"]["against"] == "country/baseline/greedy"
    assert by_place["town", "baseline", "beam"]["p_value"] == ""
    strongest = max(
        ("greedy", "beam"), key=lambda d: float(by_place["town", "baseline", d]["value"])
    )
    assert by_place["town", "deep-layers=3", "single"]["against"] == f"town/baseline/{strongest}"
    deep, shallow = (next(x for x in text.split("\n") if name in x) for name in ("=10", "shallow"))
    assert (deep.count("↑"), deep.count("↓"), shallow.count("↑")) == (3, 0, 0)
    _, text = build(plan, where={"test_set": "town"}, baseline="deep-layers=10")
    assert "↓" in next(line for line in text.split("\n") if "shallow" in line)


def pair_of_systems(folder, seeds):
    systems = "{baseline: {data: town, model: {layers: 1}}, other: {data: town}}"
    return finished(f"seeds: {seeds}\ndecodings: {{beam: {{}}}}\nsystems: {systems}", folder, 60)


def copy_translation(plan, source, target):
    folders = [plan.folder(result.scores[0].translation) for result in (source, target)]
    shutil.copy(folders[0] / "translations.txt", folders[1])
    rescore(plan, target.scores[0])


def test_identical_systems_have_p_1_and_no_winner(tmp_path):
    plan = pair_of_systems(tmp_path, [1, 2])
    for source, target in zip(plan.results[:2], plan.results[2:], strict=True):
        copy_translation(plan, source, target)
    (_, other), text = build(plan, baseline="baseline")
    assert float(other["p_value"]) == 1
    assert "**" not in text


def test_one_lucky_seed_is_not_significant(tmp_path):
    plan = pair_of_systems(tmp_path, [1, 2, 3])
    assert float(build(plan, baseline="baseline")[0][1]["p_value"]) < 0.01
    for source, target in zip(plan.results[:2], plan.results[3:5], strict=True):
        copy_translation(plan, source, target)
    assert float(build(plan, baseline="baseline")[0][1]["p_value"]) > 0.1


def test_times_from_different_machines_are_marked_and_do_not_compete(tmp_path):
    plan = pair_of_systems(tmp_path, [1])
    path = plan.folder(plan.results[1].scores[0].translation) / "decoding.json"
    write_json(path, read_json(path) | {"hardware": "Big GPU", "threads": 1})
    _, text = build(plan, metrics="decode_seconds")
    assert "Big GPU with 1 thread (a); Test CPU with 2 threads (b)" in " ".join(text.split())
    assert "2.50 b" in text
    assert "**" not in text


def test_a_table_reads_only_the_results_that_it_selects(tmp_path):
    plan = pair_of_systems(tmp_path, [1])
    (needed,) = select(Table(where={"system": "other"}), plan.results)
    for step in plan.steps.values():
        score = needed.scores[0]
        if step.key not in (score.key, score.translation.key, score.translation.models[0].key):
            shutil.rmtree(plan.folder(step))
    assert len(build(plan, where={"system": "other"})[0]) == 1


def test_published_figures_stand_beside_their_cells(plan):
    rows = {"Plain": {"family": "baseline"}, "Deep": {"model.layers": 10}}
    figures = {
        "columns": ["country/beam", "town/beam"],
        "rows": {"Deep": [41.7, "34.63 ± 0.11"], "Plain": [None, 1.234], "Absent": [1, None]},
    }
    cells, text = build(
        plan,
        where={"decoding": "beam"},
        rows=rows,
        columns=["test_set", "decoding"],
        decimals=2,
        published={"bleu": figures},
    )
    assert [(c["row_1"], c["test_set"], c["published"]) for c in cells] == [
        ("Plain", "town", "1.234"),
        ("Plain", "country", ""),
        ("Deep", "town", "34.63 ± 0.11"),
        ("Deep", "country", "41.70"),
    ]
    assert "(41.70)" in text
    assert "without a cell here: 1, such as row Absent" in text


def test_the_chosen_teacher_is_named_below_its_students(tmp_path):
    plan = finished(
        """
decodings: {greedy: {beam: 1}}
systems:
  teacher: {data: town, helper: country, grid: {tt: {a: {transfer: mxt}, b: {transfer: mxft}}}}
  probe: {data: {distilled_by: teacher}}
  best: {best_of: probe}
  student: {data: {distilled_by: best}, model: {layers: 1}}
""",
        tmp_path,
    )
    published = {"bleu": {"columns": "greedy", "rows": {"tt": "a"}}}
    _, text = build(plan, where={"family": "student"}, choices=True, published=published)
    assert "| teacher's tt | b (a) |" in " ".join(text.split())
    assert "without a cell" not in text


def test_the_main_table_fits_a_terminal_and_says_what_it_shows(plan):
    write_table(plan, "main", plan.tables["main"], plan.output)
    text = (plan.output / "main.md").read_text()
    assert max(map(len, text.split("\n"))) <= 112
    words = " ".join(text.split())
    for expected in ("generated", "`stillhouse run multi30k`", "|tok:13a|", "|nc:6|", "2 seeds"):
        assert expected in words


def test_real_text_is_not_called_generated(tmp_path):
    corpora = "corpora: {m: {dataset: multi30k, languages: [de, en]}}"
    _, text = build(finished(corpora + "\nsystems: {a: {data: m}}", tmp_path))
    assert "Test set: m (de-en, 30 lines)." in text
    assert "generated" not in text


def test_the_manuals_tables_can_be_built(tmp_path):
    examples = re.findall(
        r"```yaml\ntables:\n(.*?)```", (ROOT / "docs/tables.md").read_text(), re.S
    )
    plan = finished(
        """
systems:
  baseline: {data: town}
  teacher: {data: town, permute: true, decodings: [ensemble]}
  student: {data: town, grid: {model.layers: [1, 3]}}
tables:
"""
        + "".join(examples),
        tmp_path,
    )
    assert len(plan.tables) == 4
    for name, table in plan.tables.items():
        write_table(plan, name, table, tmp_path)
        assert "without a cell" not in (tmp_path / f"{name}.md").read_text()


def test_one_seed_marks_only_what_training_again_would_not_undo(tmp_path):
    plan = pair_of_systems(tmp_path, [1])
    tested = [build(plan, baseline="baseline", seed_deviation=d) for d in (0, 1, 50)]
    none, default, large = (float(cells[1]["p_value"]) for cells, _ in tested)
    assert none <= default < 0.05 < large
    assert "one seed is taken to deviate by 1 BLEU" in " ".join(tested[1][1].split())


def test_labels_rename_headings_and_may_hold_latex(plan):
    labels = {
        "model.layers": {"text": "Depth", "latex": "$L$"},
        "family": "Kind_1",
        "deep": {"text": "Ours", "latex": r"\textsc{Ours}"},
        "model.layers=10": "ten",
        "bleu": "B & co",
    }
    cells, text = build(
        plan,
        title={"text": "Depth L", "latex": r"Depth $L$~\cite{x}"},
        note={"text": "See above.", "latex": r"See \S\ref{a}."},
        where={"family": "deep", "decoding": "beam", "test_set": "town"},
        rows="family",
        columns="model.layers",
        labels=labels,
    )
    assert re.search(
        r"### Depth L \(B & co\)\s+\| Kind_1 +\| ten +\| Depth=3 .*\| Ours ", text, re.S
    )
    tex = (plan.output / "tables/t.tex").read_text()
    for expected in (
        r"{Depth $L$~\cite{x} (B \& co)}",
        r"Kind\_1 & ten & $L$=3",
        r"\textsc{Ours} &",
    ):
        assert expected in tex
    assert r"See \S\ref{a}." in tex
    assert (cells[0]["family"], cells[0]["model.layers"]) == ("deep", "10")
