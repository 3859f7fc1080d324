"""The report in Chromium: three seeds, a noisy corpus, and a script that runs right to left."""

import random
import shutil
import subprocess
from collections import Counter

import pytest
from sacrebleu.metrics import BLEU, CHRF

from stillhouse.files import read_lines, write_lines
from stillhouse.report.html.page import write_report
from stillhouse.running import job
from tests.report.experiments import finished, garbled, sentences

pytestmark = pytest.mark.browser

WIDTHS = {"desktop": 1280, "phone": 360}
WORDS = "القط الكلب الطائر يرى يجد يحب قرب تحت البيت النهر اليوم الكبير الصغير في مع".split()  # noqa: SIM905
EXPERIMENT = """
seeds: [1, 2, 3]
corpora:
  news: {languages: [en, ar], train: FOLDER/train.tsv, references: FOLDER/second.ar}
decodings: {greedy: {beam: 1}, beam: {}}
systems:
  baseline: {data: news, model: {layers: 2}}
  teacher: {data: news, model: {layers: 6}}
  student: {data: {distilled_by: teacher}, model: {layers: 3}, export: true}
  theirs: {data: news, outputs: {test: FOLDER/theirs.ar}}
tables:
  main: {metrics: [bleu, chrf++, ter], baseline: baseline}
  wide: {columns: decoding, metrics: [decode_seconds, bleu, chrf], baseline: baseline}
"""
NOISE = [
    "The dog sleeps near the house.\tThe dog sleeps near the house.",
    "<script>alert(1)</script>\t",
    f"Yes.\t{' '.join(WORDS * 4)}",
    "A cat &amp; a dog.\tالقط و الكلب.",
]
SETS = ("test.en", "test.ar")
# By line: the reference, and what `theirs` makes of it.
PLANTED = {
    4: ("يرى القط الكبير قرب النهر اليوم.", "جدا يرى الكلب الكبير النهر اليوم."),
    5: ("في البيت 1,500 قط و 2.5 كلب.", "في البيت ١٥٠٠ قط و 2,5 كلب."),
    6: ("في البيت 2.5 كلب <img src=x>.", "في البيت 25 كلب <img src=x>."),
}


def arabic(count, seed=0):
    draw = random.Random(seed)
    return [" ".join(draw.choices(WORDS, k=draw.randint(4, 16))) + "." for _ in range(count)]


def noisy_experiment(folder):
    references, theirs = arabic(120), garbled(arabic(120), 0.3, 0, "خطأ")
    for line, (reference, translation) in PLANTED.items():
        references[line - 1], theirs[line - 1] = reference, translation
    pairs = [f"{a}\t{b}" for a, b in zip(sentences(60, 2), arabic(60, 2), strict=True)]
    write_lines(folder / "train.tsv", ["en\tar", *pairs, *NOISE, *pairs[:5]])
    write_lines(folder / "second.ar", garbled(references, 0.6, 1, "آخر"))
    write_lines(folder / "theirs.ar", theirs)
    text = EXPERIMENT.replace("FOLDER", str(folder))
    plan = finished(text, folder / "results", references=references, wrong="خطأ")
    step = plan.cleaned["news"]
    for each in (step.corpus, step):  # for real, in place of their generated files
        out = folder / each.kind()
        out.mkdir()
        job._script(each.kind())(job.Job(plan, each, out, 1, 0, folder / "log", folder))
        shutil.copytree(out, plan.folder(each), dirs_exist_ok=True, ignore=lambda *_: SETS)
    write_report(plan, plan.output / "report.html")
    return plan


@pytest.fixture(scope="module")
def plan(tmp_path_factory):
    return noisy_experiment(tmp_path_factory.mktemp("noisy"))


def visit(page, plan, width=1280):
    page.set_viewport_size({"width": width, "height": 800})
    page.goto((plan.output / "report.html").as_uri())
    page.locator("#error-lines .sample").first.wait_for()


def choose(page, **choices):
    for name, label in choices.items():
        page.select_option(f"select[name={name}]", label=label)
    for name in choices.keys() & {"a", "b"}:
        page.locator("#error-lines th", has_text=f"{name.upper()} {choices[name]}").first.wait_for()


def translations(plan, system):
    result = next(r for r in plan.results if r.system.name == system)
    return list(read_lines(plan.folder(result.scores[0].translation) / "translations.txt"))


def references(plan):
    second = plan.output.parent / "second.ar"
    return [list(read_lines(path)) for path in (plan.sides(plan.sets["news"], "test")[1], second)]


def shown_lines(page):
    return [int(x.split()[1]) for x in page.locator("#error-lines .given small").all_inner_texts()]


@pytest.mark.parametrize("scheme", ["light", "dark"])
@pytest.mark.parametrize("width", WIDTHS.values(), ids=WIDTHS)
def test_it_fits_and_all_its_text_can_be_read(page, plan, width, scheme):
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.emulate_media(color_scheme=scheme)
    visit(page, plan, width)
    assert [url for url in requests if not url.startswith(("blob:", "data:"))] == [page.url]
    assert page.evaluate("document.documentElement.scrollWidth") == width
    assert page.locator("[title], img").count() == 0
    smallest, faintest, paper = page.evaluate(r"""() => {
      const light = colour => colour.match(/[\d.]+/g).slice(0, 3)
        .map((c, n) => [.2126, .7152, .0722][n] * ((c / 255 + .055) / 1.055) ** 2.4)
        .reduce((sum, part) => sum + part, .05);
      const behind = node => {
        const colour = getComputedStyle(node).backgroundColor;
        return colour === "rgba(0, 0, 0, 0)" ? behind(node.parentElement) : colour;
      };
      const texts = [...document.querySelectorAll("body :not(option, .legend b)")]
        .filter(node => node.checkVisibility())
        .filter(node => [...node.childNodes].some(c => c.nodeType === 3 && c.data.trim()));
      const sizes = texts.map(node => {
        const scale = node.ownerSVGElement?.getScreenCTM().a ?? 1;
        return parseFloat(getComputedStyle(node).fontSize) * scale;
      });
      const contrasts = texts.map(node => {
        const ink = getComputedStyle(node)[node.ownerSVGElement ? "fill" : "color"];
        const ratio = light(ink) / light(behind(node));
        return Math.max(ratio, 1 / ratio);
      });
      return [Math.min(...sizes), Math.min(...contrasts), light(behind(document.body))];
    }""")
    assert smallest >= 11
    assert faintest >= 4.5
    assert (paper < 0.5) == (scheme == "dark")
    assert page.locator("#answer h2").inner_text() == "teacher is best on news"
    assert page.locator("#answer h2").bounding_box()["y"] < 400


def test_dropped_pairs_are_shown_as_text(page, plan):
    visit(page, plan)
    shown = page.inner_text(".dropped")
    for expected in ("repeated", "train.tsv, row 63", "<script>alert(1)</script>", "dog sleeps"):
        assert expected in shown


def test_a_scrolled_table_keeps_its_row_names(page, plan):
    visit(page, plan, WIDTHS["phone"])
    scrolled = 0
    for table in page.locator(".scroll").all():
        scrolled += table.evaluate("box => (box.scrollLeft = 2000, box.scrollLeft > 0)")
        assert 0 < table.locator("tbody th:visible").first.bounding_box()["x"] < 20
    assert scrolled > 3


def test_sentences_are_ranked_by_their_difference(page, plan):
    visit(page, plan)
    choose(page, a="theirs · given", b="baseline · greedy")
    ours, others = translations(plan, "theirs"), translations(plan, "baseline")
    lead = [
        CHRF().sentence_score(a, wanted).score - CHRF().sentence_score(b, wanted).score
        for a, b, *wanted in zip(ours, others, *references(plan), strict=True)
    ]
    for order, sign in (("A's largest leads first", -1), ("B's largest leads first", 1)):
        choose(page, order=order)
        expected = sorted(sign * each for each in lead)[:10]
        assert [sign * lead[n - 1] for n in shown_lines(page)] == pytest.approx(expected, abs=0.2)
    page.get_by_role("button", name="Show more").press("Enter")
    assert len(shown_lines(page)) == 20


def test_words_and_numbers_are_marked(page, plan):
    visit(page, plan)
    choose(page, a="theirs · given", b="teacher · greedy")
    page.fill("input[name=search]", "جدا")
    assert shown_lines(page) == [4]
    line = page.locator("#error-lines tr:not(.given) td").first
    marks = [line.locator(tag).all_inner_texts() for tag in ("ins", "mark", "del")]
    assert marks == [["جدا"], ["الكلب"], ["قرب"]]
    assert {"جدا", "الكلب"} <= set(line.locator("b").all_inner_texts())
    assert line.locator("ins").bounding_box()["x"] > line.locator("del").bounding_box()["x"]

    page.fill("input[name=search]", "")
    page.select_option("[name=b]", label="theirs · given")
    page.locator("#error-summary", has_text="on 1 line of A.").wait_for()
    page.check("input[name=numbers]")
    assert shown_lines(page) == [6]
    assert "<img src=x>" in page.inner_text("#error-lines")


def test_scores_by_length_and_frequency(page, plan):
    visit(page, plan)
    choose(page, a="baseline · greedy")
    ours, (first, second) = translations(plan, "baseline"), references(plan)
    label, count, bleu, *_ = page.locator("#by-length tbody tr").last.locator("*").all_inner_texts()
    long = [n for n, line in enumerate(first) if len(line.split()) >= int(label.split("–")[0])]
    hypotheses, *wanted = ([side[n] for n in long] for side in (ours, first, second))
    assert int(count) == len(long)
    assert bleu == f"{BLEU(tokenize='intl').corpus_score(hypotheses, wanted).score:.1f}"

    def frequent(lines):
        return [Counter(w for w in x.rstrip(".").split() if seen[w] >= 10) for x in lines]

    seen = Counter(
        " ".join(read_lines(plan.sides(plan.cleaned["news"])[1])).replace(".", "").split()
    )
    pairs = list(zip(frequent(ours), frequent(first), strict=True))
    f1 = 200 * sum((a & b).total() for a, b in pairs) / sum((a + b).total() for a, b in pairs)
    row = page.locator("#by-frequency tbody tr").last.locator("*").all_inner_texts()
    assert (row[0], row[2]) == ("10–99", f"{f1:.1f}")


@pytest.mark.parametrize("width", WIDTHS.values(), ids=WIDTHS)
def test_the_filter_holds_the_page_still_and_survives_back(page, plan, width):
    visit(page, plan, width)
    choose(page, a="theirs · given")
    rows, heading = page.locator("#training tbody tr:visible"), page.locator("#training h2")
    page.click("nav a[href='#training']")
    before = heading.bounding_box()["y"]
    page.click("#filter")
    page.keyboard.type("student")
    assert rows.count() == 3
    assert heading.bounding_box()["y"] == pytest.approx(before, abs=2)
    page.goto("data:text/html,elsewhere")
    page.go_back()
    assert (page.input_value("#filter"), rows.count()) == ("student", 3)
    page.locator("#error-lines th", has_text="A theirs").first.wait_for()
    page.fill("#filter", "chrf++")  # only a column has that name
    assert page.locator("[aria-labelledby=table-main] tbody tr:visible").count() == 9


def test_the_keyboard_reaches_every_table_and_control(page, plan):
    visit(page, plan)
    wanted = page.locator(".scroll, a, summary, button, select, input").filter(visible=True)
    for _ in range(wanted.count()):
        page.keyboard.press("Tab")
        page.evaluate("document.activeElement.dataset.reached = 1")
    assert page.locator("[data-reached]").count() == wanted.count()


def test_the_printout_has_marks_config_and_whole_tables(page, plan, tmp_path):
    page.emulate_media(color_scheme="dark")
    visit(page, plan)
    page.pdf(path=tmp_path / "report.pdf", format="A4")
    text = subprocess.check_output(["pdftotext", tmp_path / "report.pdf", "-"], text=True)
    for expected in ("teacher is best on news", "beam-int8", "decode_seconds", "Training loss"):
        assert expected in text
    assert not page.locator("details.printed").get_attribute("open")
    page.emulate_media(media="print")
    assert page.evaluate("getComputedStyle(document.body).color") == "rgb(28, 35, 43)"
    styles = page.locator("#errors > p > :is(mark, ins, del)").evaluate_all(
        "marks => marks.map(mark => getComputedStyle(mark).textDecoration)"
    )
    assert len(set(styles)) == 3
    assert "none" not in " ".join(styles)


def test_a_hundred_systems_open_quickly(page, tmp_path):
    grid = f"{{training.epochs: {list(range(1, 101))}}}"
    text = f"decodings: {{beam: {{}}}}\nsystems: {{many: {{data: town, grid: {grid}}}}}"
    plan = finished(text, tmp_path, lines=15)
    write_report(plan, tmp_path / "report.html")
    devtools = page.context.new_cdp_session(page)
    devtools.send("Performance.enable", {"timeDomain": "threadTicks"})
    visit(page, plan)
    metrics = devtools.send("Performance.getMetrics")["metrics"]
    assert 0 < next(each["value"] for each in metrics if each["name"] == "TaskDuration") < 2
    assert page.evaluate("packs.size") <= 3
    choose(page, a="many-epochs=100 · beam", order="As in the test set")
    shown = page.locator("#error-lines tr:not(.given) td").first
    shown.evaluate("cell => cell.querySelectorAll('del').forEach(each => each.remove())")
    assert shown.inner_text().split() == translations(plan, "many-epochs=100")[0].split()
