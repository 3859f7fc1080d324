import base64
import gzip
import hashlib
import json
import re
import subprocess
from datetime import date
from statistics import mean

import pytest
from lxml import html

from stillhouse.files import read_json, read_lines, write_json, write_lines
from stillhouse.model.training.history import History
from stillhouse.report.html.charts import sparkline
from stillhouse.report.html.curves import Stage
from stillhouse.report.html.page import write_report
from stillhouse.report.html.tradeoffs import frontier
from stillhouse.report.summaries import Summary
from tests.report.experiments import finished, history, sentences

EXPERIMENT = """
decodings: {greedy: {beam: 1}, ensemble: {variations: 3}}
systems:
  baseline: {data: town, model: {layers: 2}}
  teacher: {data: town, helper: country, transfer: ft, permute: true}
  student: {data: {distilled_by: teacher}, model: {layers: 1}, export: true}
"""


def report(plan):
    write_report(plan, plan.output / "report.html")
    return html.parse(plan.output / "report.html").getroot()


def words(element):
    return " ".join(element.text_content().split())


def listing(page, heading):
    rows = page.xpath(f'//h3[.="{heading}"]/following-sibling::div[1]//tbody/tr')
    return [[words(cell) for cell in row] for row in rows]


def bleu(plan, result):
    return read_json(plan.folder(result.scores[0]) / "score.json")["bleu"]


@pytest.fixture(scope="module")
def plan(tmp_path_factory):
    return finished(EXPERIMENT, tmp_path_factory.mktemp("experiment"))


@pytest.fixture(scope="module")
def page(plan):
    return report(plan)


def test_every_section_is_there_and_nothing_is_fetched(page):
    sections = "answer tables errors cost training variations distillation samples data setup"
    assert page.xpath("//section/@id") == sections.split()
    assert len(page.xpath("//figure//svg")) == 6
    links = page.xpath('//@src | //@*[contains(name(), "href")]')
    assert all(link.startswith(("#", "data:")) for link in links)
    assert {link[1:] for link in links if link[0] == "#"} <= set(page.xpath("//@id"))
    assert not re.search(r"@import|url\((?!#)", html.tostring(page, encoding="unicode"))
    assert not page.find_class("warning")
    assert "stillhouse run multi30k" in words(page.find(".//header"))


def test_variations_are_told_apart_from_their_ensembles(plan, page):
    scores = {r.scores[0].translation.variations: bleu(plan, r) for r in plan.studies}
    alone = [scores[n,] for n in range(3)]
    folders = [plan.folder(result.scores[0].translation) for result in plan.studies[:3]]
    lines = zip(*(read_lines(folder / "translations.txt") for folder in folders), strict=True)
    differing = mean(((a != b) + (a != c) + (b != c)) / 3 for a, b, c in lines)
    (row,) = listing(page, "Every permuted system")
    assert row[2:5] == [
        " · ".join(f"{score:.1f}" for score in alone),
        f"{mean(alone):.1f}",
        f"{scores[0, 1]:.1f} · {scores[0, 1, 2]:.1f}",
    ]
    assert row[6] == f"{round(100 * differing, 1):g}%"


def test_a_student_is_set_against_its_teachers_best(plan, page):
    teacher = max(bleu(plan, r) for r in plan.results if r.system.name == "teacher")
    student = next(bleu(plan, r) for r in plan.results if r.system.name == "student")
    plain, exported = listing(page, "The gap between teacher and student")
    assert plain[5:9] == [f"{teacher:.1f}", f"−{teacher - student:.1f}", "0.001*", "4.0×"]
    assert (exported[1], exported[8]) == ("greedy-int8", "16.0×")


def test_cleaning_and_setup_are_reported(page):
    cleaned = listing(page, "What cleaning removed")
    assert cleaned[0] == ["town", "1,200", "1,150", "", "0", "too long: 8 · repeated: 42"]
    assert cleaned[-1][0] == "distilled: town by teacher, seed 1"
    setup = words(page.get_element_by_id("setup"))
    for expected in ("CPU with 4 threads", "CPU with 2 threads", "sacrebleu 2.", "label_smoothing"):
        assert expected in setup


def test_samples_show_the_same_line_of_every_file(plan, page):
    sample = page.find_class("sample")[0]
    index = int(words(sample[0][0]).split()[-1]) - 1
    corpus, baseline = plan.folder(plan.read["town"]), plan.results[0].scores[0].translation
    files = [corpus / "test.de", corpus / "test.en", plan.folder(baseline) / "translations.txt"]
    assert [words(row[1]) for row in sample[:3]] == [list(read_lines(f))[index] for f in files]
    assert "wrong" in page.xpath("//td/mark/text()")


def test_a_memorising_teacher_and_a_worsening_stage_are_said_plainly(tmp_path):
    plan = finished(EXPERIMENT, tmp_path)
    closeness = {"pairs": 1150, "bleu": 98.7, "identical": 597 / 600}
    write_json(plan.folder(plan.distilled[0].step) / "closeness.json", closeness)
    write_json(plan.folder(plan.trained[1].stages[1]) / "history.json", history([31, 28, 27], True))
    page = report(plan)
    memorised, worse = map(words, page.find_class("warning"))
    assert memorised.startswith("teacher has only memorised the references of town")
    assert "99.5% are identical" in memorised
    assert "only got worse for teacher" in worse
    assert "dev BLEU 31.0" in worse
    assert "parent's weights were kept" in worse
    assert [row[3] for row in listing(page, "Every stage")] == ["", "", "only got worse", ""]

    path = plan.folder(plan.results[1].scores[0]) / "score.json"
    write_json(path, read_json(path) | {"bleu": 97})
    assert "the task is easy" in words(report(plan).get_element_by_id("distillation"))


def test_users_text_stays_text_and_secrets_stay_out(tmp_path):
    markup = "<img src=x> $a^{$ &amp;"
    plan = finished(
        f"""
corpora:
  web: {{languages: [de, en], train: "https://me:secret@example.org/a.tsv?token=secret"}}
systems: {{_a: {{data: web}}}}
tables: {{t: {{title: "{markup}", rows: {{"{markup}": {{system: _a}}}}, note: "{markup}"}}}}
""",
        tmp_path,
    )
    (download,) = plan.read["web"].downloads
    (plan.folder(download) / download.name).write_bytes(b"content")
    for result in plan.results:
        write_lines(plan.folder(result.scores[0].translation) / "translations.txt", [markup] * 30)
    page = report(plan)
    assert not page.xpath("//img")
    assert words(page.get_element_by_id("tables")).count(markup) == 3
    assert markup in words(page.get_element_by_id("samples"))
    assert listing(page, "Checksums")[0][2] == hashlib.sha256(b"content").hexdigest()
    assert "https://example.org/a.tsv" in words(page)
    assert "secret" not in words(page)


def test_a_large_grid_lists_every_system_but_draws_few_charts(tmp_path):
    grid = f"{{training.epochs: {list(range(1, 21))}}}"
    systems = f"systems: {{many: {{data: town, grid: {grid}}}, one: {{data: town}}}}"
    page = report(finished("decodings: {beam: {}}\n" + systems, tmp_path, lines=5))
    assert len(listing(page, "Every stage")) == 21
    assert "many, 8 of 20 systems, first seed" in page.xpath("//figcaption/text()")
    assert len(page.find_class("sample")[0]) == 2 + 2


def test_the_frontier_holds_what_nothing_beats():
    figures = [(3, 30), (1, 20), (2, 19), (1, 10), (4, 30)]
    points = [Summary([], {"size": size, "bleu": score}, frozenset()) for size, score in figures]
    assert frontier(points, "size") == [points[1], points[0]]


def test_a_sparkline_is_short_and_keeps_both_ends():
    points = sparkline(range(1000), range(1000)).split()
    assert (points[0], points[-1]) == ("0,19.0", "100,1.0")
    assert len(points) <= 31
    assert sparkline([5], [7]) == "50,10.0"


def test_it_opens_with_the_best_system_and_the_export_to_ship(tmp_path):
    plan = finished("seeds: [1, 2]" + EXPERIMENT, tmp_path, lines=60)
    write_json(plan.folder(plan.trained[-1].stages[0]) / "history.json", history([9, 40], False))

    def score(system, decoding):
        own = (r for r in plan.results if (r.system.name, r.decoding) == (system, decoding))
        return mean(bleu(plan, result) for result in own)

    best = max(score("teacher", decoding) for decoding in ("greedy", "ensemble"))
    export, lead = score("student", "greedy-int8"), best - score("baseline", "greedy")
    page = report(plan)
    answer = " ".join(" ".join(page.find_class("answer")[0].itertext()).split())
    assert answer.startswith(f"teacher is best on town It scores {best:.1f} BLEU")
    assert f"Its lead of {lead:.1f} over baseline (greedy) is " in answer
    assert f"Ship {tmp_path}/exports/student/seed2 , with" in answer
    assert f"BLEU {export:.1f} −{best - export:.1f} against teacher: significant" in answer
    assert "Size 0.2 MB teacher: 4.0 MB Sentences a second 480 " in answer
    ((*_, change, p_value, _, speeds),) = listing(page, "What int8 costs")
    assert float(change.replace("−", "-")) == round(export - score("student", "greedy"), 1)
    assert (float(p_value.rstrip("*")) > 0.01, speeds) == (True, "120 → 480")


def test_equal_systems_have_no_significant_lead_and_ter_is_lowest_for_the_best(tmp_path):
    text = """
decodings: {beam: {}}
systems:
  a: {data: town}
  b: {data: town, training: {epochs: 2}}
  c: {data: town, model: {layers: 1}}
tables: {t: {metrics: ter}}
"""
    answer = words(report(finished(text, tmp_path)).find_class("answer")[0])
    assert re.match(r"[ab] is best .* TER .* over [ab] \(beam\) is not significant", answer)


def test_lines_that_a_model_has_learned_are_left_out_everywhere(tmp_path):
    corpora = """
corpora:
  town: {dataset: generated, languages: [de, en]}
  country: {dataset: generated, name: country, languages: [de, en], cleaning: {held_out: own}}
"""
    plan = finished(corpora + "systems: {a: {data: country, test_sets: town}}", tmp_path, lines=5)
    page = report(plan)
    assert [row[:4] for row in listing(page, "Test sets")] == [
        ["country", "de‑en", "5", "0"],
        ["town", "de‑en", "3", "2"],
    ]
    assert "Left out of town for every system: 2 of 5 lines" in words(page)
    pack = json.loads(gzip.decompress(base64.b64decode(page.get_element_by_id("pack-1").text)))
    assert pack["numbers"] == [2, 4, 5]
    assert pack["references"] == [[sentences(5)[n - 1] for n in pack["numbers"]]]
    assert page.xpath("//details[2]//tr[1]/th/small/text()") == ["line 2", "line 4", "line 5"]


@pytest.mark.parametrize(
    ("dev_bleu", "flag"),
    [
        ([5, 20, 30, 27, 24], "overfitted"),
        ([5, 10, 15, 20, 25], "still improving"),
        ([5, 20, 24, 25, 25.1], None),
        ([25], None),
    ],
)
def test_a_run_is_flagged_by_its_dev_loss(dev_bleu, flag):
    assert Stage(None, None, History.of(history(dev_bleu, False))).flag == flag


def test_it_gives_the_date_the_commit_and_the_versions_of_each_result(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    git = ["git", "-c", "user.name=A", "-c", "user.email=a@example.org"]
    subprocess.run([*git, "init", "-q"], check=True)
    subprocess.run([*git, "commit", "-qm", "Begin", "--allow-empty"], check=True)
    commit = subprocess.check_output([*git, "rev-parse", "HEAD"], text=True)[:10]
    plan = finished("systems: {old: {data: town}, new: {data: country}}", "results", lines=5)
    old = plan.trained[0].stages[0]
    write_json(plan.folder(old) / "step.json", {})
    page = report(plan)
    assert re.search(f"{date.today().year}-.* commit {commit} ", words(page.find(".//header")))
    assert f"train v1 ({old.label}) stillhouse 0.1.0" in words(page.find_class("versions")[0])


def test_a_chosen_teacher_is_not_its_own_runner_up(tmp_path):
    text = """
decodings: {greedy: {beam: 1}}
systems:
  teacher: {data: town, grid: {model.layers: [1, 20]}}
  probe: {data: {distilled_by: teacher}, decodings: []}
  chosen: {best_of: probe}
"""
    page = report(finished(text, tmp_path))
    assert listing(page, "Test sets")[0][7] == "teacher-layers=1"
    assert listing(page, "The choice of teacher")[1][2:] == [
        "teacher-layers=20",
        "22.5 BLEU",
        "chosen",
    ]
