"""Noise in a corpus, planted in generated text."""

import random
import string
from functools import cache
from itertools import pairwise
from pathlib import Path

import pytest

from stillhouse.commands.check import check
from stillhouse.corpora.cleaning import dropped_pairs
from stillhouse.corpora.datasets import read_origin
from stillhouse.corpora.filters import alignment
from stillhouse.corpora.filters.faults import find_faults
from stillhouse.corpora.filters.repair import repaired
from stillhouse.corpora.readers import read_pairs
from stillhouse.corpora.settings import Cleaning, Origin
from stillhouse.files import read_json, read_lines, write_lines
from tests.corpora.preparing import LANGUAGES, cleaned, read
from tests.running.in_process import GREEDY, SMALL, run_here


@cache
def generated(name="country"):
    return list(
        read_origin(Origin(languages=LANGUAGES, dataset="generated", name=name), {})["train"]
    )


def good(count=1500):
    return generated()[:count]


def misaligned(count):
    pairs = generated()[-count - 1 :]
    return [(source, target) for (source, _), (_, target) in pairwise(pairs)]


def mixed(*kinds):
    pairs = [pair for kind in kinds for pair in kind]
    random.Random(1).shuffle(pairs)
    return pairs


def shifted(pairs, start, stop, by):
    moved = [(pairs[n][0], pairs[(n + by) % len(pairs)][1]) for n in range(start, stop)]
    return [*pairs[:start], *moved, *pairs[stop:]]


def faults_of(pairs, languages=LANGUAGES):
    return find_faults(pairs, languages, Cleaning())


@pytest.mark.parametrize("name", ["town", "country"])
def test_clean_text_loses_nothing(name):
    assert not any(faults_of(generated(name)).reasons)


@pytest.mark.parametrize("block", [100_000, 1000])
def test_copies_and_misaligned_pairs_are_dropped_and_not_drawn(tmp_path, monkeypatch, block):
    monkeypatch.setattr(alignment, "_BLOCK_PAIRS", block)
    copies = [(source, source.upper().rstrip(".")) for source, _ in generated()[1500:1700]]
    pairs = mixed(good(), misaligned(400), copies)
    kept = set(cleaned(tmp_path, pairs))
    assert len(kept & set(good())) > 0.98 * 1500
    assert len(kept & set(misaligned(400))) < 0.05 * 400
    assert not kept & set(copies)
    _, dev, test = read(tmp_path, {"train": [pairs]}, ("dev", "test"))
    assert set(dev + test) <= kept


def test_a_repeated_pair_does_not_vouch_for_itself():
    wrong = misaligned(100)
    reasons = faults_of(pairs := mixed(good(), wrong * 5)).reasons
    assert sum(bool(r) for pair, r in zip(pairs, reasons, strict=True) if pair in wrong) > 450


def test_neither_order_nor_direction_changes_the_verdict():
    pairs = mixed(good(600), misaligned(100))
    backward = faults_of([pair[::-1] for pair in reversed(pairs)], LANGUAGES[::-1])
    assert backward.reasons[::-1] == faults_of(pairs).reasons


def test_the_filter_holds_back_where_words_tell_nothing():
    generator = random.Random(1)

    def text():
        return " ".join("".join(generator.choices(string.ascii_lowercase, k=5)) for _ in range(6))

    faults = faults_of([(text(), text()) for _ in range(1000)])
    assert faults.held_back
    assert not any(faults.reasons)


@pytest.mark.parametrize(
    ("start", "stop", "by"), [(1000, 1500, 1), (60, 1500, -1), (700, 760, 3), (400, 600, 90)]
)
def test_lines_out_of_step_are_found_from_where_they_begin(start, stop, by):
    faults = faults_of(shifted(good(), start, stop, by))
    (run,) = faults.runs
    assert (run.start, run.stop) == pytest.approx((start, stop), abs=3)
    assert all(faults.reasons[start + 3 : stop - 3])
    assert not run.swapped


@pytest.mark.parametrize("start", [300, 750, 1450])
def test_swapped_languages_are_found_from_where_they_begin(start):
    faults = faults_of([*good()[:start], *(pair[::-1] for pair in good()[start:])])
    assert [(run.start, run.stop, run.swapped) for run in faults.runs] == [(start, 1500, True)]


def test_single_swapped_pairs_and_a_third_language_are_dropped(tmp_path):
    swapped = [pair[::-1] for pair in generated()[1500:1510]]
    long = [pair for pair in generated()[1510:] if len(set(pair[1].split())) > 9][:15]
    foreign = [(source, f"x{target}".replace(" ", " x")) for source, target in long]
    assert not set(cleaned(tmp_path, mixed(good(), swapped, foreign))) & {*swapped, *foreign}


def test_names_and_varieties_of_one_language_are_no_copies():
    pairs = [("New York", "New York"), ("1 2 3 4", "1 2 3 4"), ("Es ist so.", "Es ist so.")]
    assert faults_of(pairs).reasons == [None, None, "untranslated copy"]
    assert not any(faults_of(pairs, ("de-DE", "de-CH")).reasons)


@pytest.mark.parametrize(
    ("text", "right"),
    [
        ("&quot;It&apos;s&#32;&amp;lt; 5&nbsp;m&quot;", '"It\'s < 5 m"'),
        ("FÃ¼nf GrÃ¶ÃŸen, voilÃ tout", "Fünf Größen, voilà tout"),
        ("ÐŸÑ€Ð¸Ð²ÐµÑ‚", "Привет"),
        ("donâ€™t", "don’t"),
        ("R&D; AT&T, ?a=1&copy=2", None),
        ("NÃO, SÃO PAULO: «É» à 5 °C", None),
    ],
)
def test_repairs(text, right):
    assert repaired(text) == (right or text)


def test_repairs_are_counted_and_hide_no_test_sentence(tmp_path):
    pairs = [("FÃ¼nf", "Five"), ("A &amp; B", "x"), ("Ja", "Yes")]
    assert cleaned(tmp_path, pairs, ["A &amp; B"]) == [("Fünf", "Five"), ("Ja", "Yes")]
    assert read_json(tmp_path / "cleaning.json")["repaired"] == 2


def test_a_published_preparation_is_kept(tmp_path):
    pairs = [*mixed(good(300), misaligned(50)), ("Es ist so.",) * 2, ("FÃ¼nf", "&quot;")]
    assert cleaned(tmp_path, pairs, max_length=None, max_ratio=None, repeated=False) == pairs
    assert list(dropped_pairs(tmp_path)) == []


@pytest.mark.parametrize("code", ["bzd", "hch", "tar"])
def test_a_real_small_language_loses_little(real_data, code):
    origin = Origin(languages=("es", code))
    faults = faults_of(read_pairs(real_data / "americasnlp" / code / "train", origin), ("es", code))
    assert sum(map(bool, faults.reasons)) < 0.02 * len(faults.reasons)
    assert not faults.runs


def save(name, pairs):
    write_lines(Path(name), ["de\ten", *map("\t".join, pairs)])


def config(train, systems="{base: {data: mine}}", more=""):
    corpora = f"corpora: {{mine: {{languages: [de, en], train: {train}{more}}}}}\n"
    return f"{SMALL}{GREEDY}{corpora}systems: {systems}\n"


def test_check_and_the_run_name_the_row_and_list_what_is_dropped(
    tmp_path, monkeypatch, capsys, caplog
):
    monkeypatch.chdir(tmp_path)
    save("a.tsv", [("=1+1", ""), *good(300)])
    save("b.tsv", [*good()[300:400], *(pair[::-1] for pair in good()[400:450])])
    run_here(config("[a.tsv, b.tsv]"))
    check("my.yaml")
    for said in caplog.text, capsys.readouterr().out:
        assert "b.tsv: from row 102 to row 151, the two sides have their languages swapped" in said
    Path("b.tsv").rename("c.tsv")
    assert run_here(config("[a.tsv, c.tsv]")) == []
    rows = [line.split("\t") for line in read_lines(Path("results/corpora/mine/dropped.tsv"))]
    assert rows[0] == ["file", "row", "reason", "source", "target"]
    assert rows[1] == ["a.tsv", "2", "empty side", "'=1+1", ""]
    assert rows[-1] == ["c.tsv", "151", "languages swapped", *good()[449][::-1]]


def test_a_corpus_grows_and_keeps_its_test_set(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save("january.tsv", mixed(good(300), misaligned(60)))
    text = "Neu;Alt\n" + "".join(f"{en};{de}\n" for de, en in good()[300:900])
    Path("february.csv").write_bytes(text.encode("cp1252"))
    run_here(config("january.tsv", "{old: {data: mine}}") + "output: january\n")
    february = "{path: february.csv, encoding: cp1252, columns: [Alt, Neu]}"
    old = "january/models/old/seed1"
    systems = f"{{old: {{data: mine, folder: {old}}}, new: {{data: mine, parent: {old}}}}}"
    run_here(config(f"[january.tsv, {february}]", systems), "february.yaml")
    for name in "test.de", "dev.en":
        before, after = (Path(output, "corpora/mine", name) for output in ("january", "results"))
        assert before.read_text() == after.read_text()
    assert read_json(next(Path("results/work/clean").glob("*/cleaning.json")))["read"] == 960


@pytest.mark.extras
def test_a_sentence_encoder_finds_what_the_corpus_cannot_tell(tmp_path, monkeypatch):
    """Each word occurs once. The miniature encoder gives `e007` and `n007` the same vector."""
    import numpy as np
    from sentence_transformers import SentenceTransformer
    from sentence_transformers.sentence_transformer.modules import StaticEmbedding
    from tokenizers import Tokenizer, models, pre_tokenizers

    monkeypatch.chdir(tmp_path)
    ids = {f"{code}{n:03}"[1:]: 2 * n + (code == "en") for code in LANGUAGES for n in range(300)}
    tokenizer = Tokenizer(models.WordLevel(ids))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    vectors = np.random.RandomState(1).randn(300, 32).repeat(2, 0).astype("f4")
    SentenceTransformer(modules=[StaticEmbedding(tokenizer, vectors)]).save("encoder")
    save("a.tsv", [(f"e{n:03}", f"n{n if n % 10 else (n + 10) % 300:03}") for n in range(300)])
    text = config("a.tsv", more=", cleaning: {encoder: encoder}")
    assert "similarity" in run_here(text)
    rows = (line.split("\t") for line in read_lines(Path("results/corpora/mine/dropped.tsv")))
    wrong = [int(row[1]) - 2 for row in rows if row[2] == "misaligned"]
    assert len(wrong) >= 28
    assert not any(n % 10 for n in wrong)
    assert "similarity" not in run_here(text.replace("{encoder:", "{max_length: 99, encoder:"))
