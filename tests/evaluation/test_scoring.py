import json
import subprocess
import sys
import unicodedata

import pytest
from sacrebleu.metrics import BLEU
from sacremoses import MosesTokenizer

from stillhouse.errors import UserError
from stillhouse.evaluation.metrics import STANDARD
from stillhouse.evaluation.metrics.bleu import bleu_tokeniser
from stillhouse.evaluation.scoring import closeness, corpus_bleu, score_translation
from stillhouse.files import read_json, write_lines
from tests.report.experiments import garbled, sentences

ENGLISH = (
    ["The cat's hat costs $5.50, I think.", "", 'He said: "Go home & sleep well tonight."'],
    ["The cat's hat costs $5.50, we think.", "Nothing at all.", 'he said: "Go home & sleep now."'],
)
CHINESE = (["我今天想去北京看朋友。"], ["我明天想去北京看老朋友。"])
THAI = (["วันนี้ฉันอยากไปตลาด"], ["พรุ่งนี้ฉันอยากไปตลาดน้ำ"])
HINDI = (["वह आज अपने घर जा रहा है ।"], ["वह कल अपने घर जा रहा है।"])


def scored(folder, hypotheses, references, language="en"):
    write_lines(folder / "translations.txt", hypotheses)
    write_lines(folder / "references", references)
    score_translation(folder, folder / "references", language, STANDARD, folder)
    return read_json(folder / "score.json")


@pytest.mark.parametrize(
    ("language", "tokeniser", "texts"),
    [("en", "13a", ENGLISH), ("zh-CN", "zh", CHINESE), ("th", "char", THAI), ("hi", "intl", HINDI)],
)
def test_scores_and_signatures_equal_the_sacrebleu_command(tmp_path, language, tokeniser, texts):
    ours = scored(tmp_path, *texts, language)
    command = [sys.executable, "-m", "sacrebleu", "references", "-i", "translations.txt"]
    options = ["-m", "bleu", "chrf", "-tok", tokeniser, "-w", "8", "-f", "json"]
    printed = subprocess.run(command + options, cwd=tmp_path, capture_output=True, check=True)
    for name, theirs in zip(("bleu", "chrf"), json.loads(printed.stdout), strict=True):
        assert 20 < ours[name] < 100
        assert ours[name] == pytest.approx(theirs["score"], abs=1e-7)
        assert ours["signatures"][name] == theirs["signature"]


@pytest.mark.parametrize(
    ("tokeniser", "languages"),
    [
        ("zh", "zh zh-CN zh_Hant ZH-tw zho cmn yue"),
        ("char", "ja ja-JP th km khm my lo"),
        ("intl", "hi hi-IN bn ar ur"),
        ("13a", "en en-GB de vi no ko tlh"),
    ],
)
def test_the_tokeniser_follows_the_language(tokeniser, languages):
    assert {bleu_tokeniser(language) for language in languages.split()} == {tokeniser}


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
