import json
import subprocess
import sys
import unicodedata

import pytest
from sacrebleu.metrics import BLEU, CHRF
from sacremoses import MosesTokenizer

from stillhouse.errors import UserError
from stillhouse.evaluation.metrics import METRICS
from stillhouse.evaluation.scoring import closeness, corpus_bleu, read_sentences, write_score
from stillhouse.evaluation.scripts import script_of
from stillhouse.files import read_json, write_lines
from stillhouse.settings import as_list
from tests.report.experiments import garbled, sentences

ENGLISH = (
    ["The cat's hat costs $5.50, I think.", "", 'He said: "Go home & sleep well tonight."'],
    ["The cat's hat costs $5.50, we think.", "Nothing at all.", 'he said: "Go home & sleep now."'],
)
CHINESE = (["我今天想去北京看朋友。"], ["我明天想去北京看老朋友。"])
THAI = (["วันนี้ฉันอยากไปตลาด"], ["พรุ่งนี้ฉันอยากไปตลาดน้ำ"])
HINDI = (["वह आज अपने घर जा रहा है ।"], ["वह कल अपने घर जा रहा है।"])


def scored(folder, hypotheses, references, language="en", more=(), excluded=()):
    paths = [folder / f"references{n or ''}" for n in range(1 + len(more))]
    for path, lines in zip(paths, [references, *more], strict=True):
        write_lines(path, lines)
    write_lines(folder / "translations.txt", hypotheses)
    lines = read_sentences(folder, paths[:1] * 2, ("xx", language), paths[1:], excluded)
    write_score(lines, list(METRICS.values()), folder)
    return read_json(folder / "score.json")


@pytest.mark.parametrize(
    ("options", "texts", "second"),
    [
        ("-tok 13a", ENGLISH, None),
        (
            "-tok 13a",
            ENGLISH,
            ["I think the hat costs $5.50.", "", 'He said: "Sleep well tonight."'],
        ),
        ("-tok zh --ter-normalized --ter-asian-support", CHINESE, ["我今天想到北京见朋友。"]),
        ("-tok intl", HINDI, None),
    ],
)
def test_scores_and_signatures_equal_the_sacrebleu_command(tmp_path, options, texts, second):
    ours = scored(tmp_path, *texts, more=[second] if second else [])
    references = sorted(path.name for path in tmp_path.glob("references*"))
    command = [sys.executable, "-m", "sacrebleu", *references, "-i", "translations.txt", "-w", "8"]
    for names, metrics in (
        (("bleu", "chrf", "ter"), "-m bleu chrf ter"),
        (("chrf++",), "-m chrf --chrf-word-order 2"),
    ):
        printed = subprocess.check_output(command + f"{metrics} {options}".split(), cwd=tmp_path)
        for name, theirs in zip(names, as_list(json.loads(printed)), strict=True):
            assert 5 < ours[name] < 100
            assert ours[name] == pytest.approx(theirs["score"], abs=1e-7)
            assert ours["signatures"][name] == theirs["signature"]


@pytest.mark.parametrize(
    ("tokeniser", "text"),
    [
        ("zh", "我用 iPhone 和 Google Maps 找路。"),
        ("zh", "佢哋今日去咗學校。"),
        ("char", "私は東京大学で日本語を勉強します。"),
        ("char", THAI[0][0]),
        ("char", "ဘာသာမန် ဂှ် ဒှ်အရေဝ်"),
        ("char", "ខ្ញុំទៅផ្សារ"),
        ("char", "ང་ཁྲོམ་ལ་འགྲོ།"),
        ("intl", HINDI[0][0]),
        ("intl", "هل أنت بخير؟"),
        ("intl", "ሰላም ነው።"),
        ("13a", "Góa sī Tâi-oân-lâng."),
        ("13a", "나는 학교에 간다."),
        ("13a", "They call the city 北京 in their own language."),
        ("13a", "Main ghar ja raha hoon."),
        ("13a", ""),
    ],
)
def test_the_tokeniser_follows_the_script(tokeniser, text):
    assert script_of([text]).value == tokeniser


@pytest.mark.parametrize(("texts", "tokeniser"), [(CHINESE, "zh"), (THAI, "char")])
@pytest.mark.parametrize("language", ["zh", "gan", "ze_zh", "mnw"])
def test_text_without_spaces_scores_alike_under_any_code(tmp_path, texts, tokeniser, language):
    scores = scored(tmp_path, *texts, language)
    expected = BLEU(tokenize=tokeniser).corpus_score(texts[0], [texts[1]]).score
    assert scores["bleu"] == scores["tokenised_bleu"] == pytest.approx(expected)
    assert f"tok:{tokeniser}" in scores["signatures"]["tokenised_bleu"]
    assert expected > 40 > scores["ter"] > 0


def test_excluded_lines_count_for_no_metric(tmp_path):
    references = sentences(6)
    hypotheses = [references[0], *garbled(references[1:5], 0.3, 0), references[5]]
    expected = scored(tmp_path, hypotheses[1:5], references[1:5], more=[sentences(6, 1)[1:5]])
    ours = scored(tmp_path, hypotheses, references, more=[sentences(6, 1)], excluded=[0, 5])
    assert ours == expected


def test_a_corpus_of_several_blocks_scores_as_a_whole():
    references = sentences(2100)
    hypotheses = garbled(references[:1000], 0.1, 0) + garbled(references[1000:], 0.5, 0)
    expected = BLEU().corpus_score(hypotheses, [references]).score
    assert corpus_bleu(hypotheses, references, "en") == pytest.approx(expected)


@pytest.mark.parametrize("forms", [("NFD", "NFC"), ("NFC", "NFD")])
def test_the_reference_in_another_normal_form_scores_100(tmp_path, forms):
    sides = [[unicodedata.normalize(form, "Tôi muốn học tiếng Việt ở Huế.")] for form in forms]
    scores = scored(tmp_path, *sides, "vi")
    assert [scores[name] for name in ("bleu", "chrf", "tokenised_bleu")] == [100, 100, 100]
    assert corpus_bleu(*sides, "vi") == 100


def test_a_form_that_costs_nothing_is_scored_as_written(tmp_path):
    ours, reference = ["the b\u0331ig dog barks"], ["the big dog barks"]
    assert scored(tmp_path, ours, reference)["chrf"] == CHRF().corpus_score(ours, [reference]).score


def test_unequal_counts_are_an_error_that_names_both(tmp_path):
    references = sentences(3)
    with pytest.raises(UserError, match=r"translations.txt has 1 lines and .*references has 3"):
        scored(tmp_path, references[:1], references)
    assert not (tmp_path / "score.json").exists()
    for measure in (corpus_bleu, closeness):
        for sides in ((references[:1], references), (references, references[:1]), ([], [])):
            with pytest.raises(UserError):
                measure(*sides, "en")


def test_tokenised_bleu_is_on_lowercased_moses_tokens(tmp_path):
    moses = MosesTokenizer("en")
    hypotheses, references = ([" ".join(moses.tokenize(x)).lower() for x in s] for s in ENGLISH)
    expected = BLEU(tokenize="none").corpus_score(hypotheses, [references]).score
    scores = scored(tmp_path, *ENGLISH)
    assert scores["tokenised_bleu"] == pytest.approx(expected)
    assert abs(scores["bleu"] - expected) > 1


def test_a_classic_models_own_tokens_are_scored_in_place_of_retokenised_text(tmp_path):
    write_lines(tmp_path / "tokens.txt", ["It &apos;s a red cat ."])
    scores = scored(tmp_path, ["spoilt by the detokeniser"], ["It's a red cat."])
    assert (scores["tokenised_bleu"], scores["bleu"]) == (100, 0)


def test_closeness_sees_through_case_and_spacing():
    references = ["The red cat sleeps here.", "A dog barks at night."]
    assert closeness(["the red cat sleeps here .", "a dog barks at night."], references, "en") == {
        "pairs": 2,
        "bleu": 100,
        "identical": 1,
    }
    half = closeness([references[0], "Something else entirely."], references, "en")
    assert half["identical"] == 0.5
    assert half["bleu"] < 70


def test_scoring_and_selection_import_nothing_heavy():
    code = "import sys, stillhouse.evaluation.scoring, stillhouse.plan.tables; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"torch", "pandas", "matplotlib", "sacremoses"} & set(modules)
