"""Minimum Bayes risk search through each backend, and the decoding that a model stores."""

import shutil
from statistics import fmean

import pytest
from sacrebleu.metrics import CHRF
from typer.testing import CliRunner

from stillhouse import Translator
from stillhouse.backends.export import export_model
from stillhouse.backends.stored_search import SEARCH, write_search
from stillhouse.commands.main import app
from stillhouse.errors import UserError
from stillhouse.model.settings import Search
from tests.backends.toys import pairs

UNSURE = [f"{a} {b} {a}" for (a, _), (b, _) in zip(pairs(8), pairs(8, seed=5), strict=True)]


@pytest.fixture(params=["folder", "export"])
def model(request, toy, tmp_path):
    (export_model if request.param == "export" else shutil.copytree)(toy, tmp_path / "model")
    return tmp_path / "model"


def test_the_sample_that_agrees_most_wins_wherever_its_sentence_stands(model):
    translator = Translator.load(model, samples=12, raw=True, precision="float32")
    backend, together, varied = translator.backend, translator.translate(UNSURE), 0
    assert [translator.translate([line])[0] for line in reversed(UNSURE)] == together[::-1]
    source, target = backend.members[0].vocabulary.codecs(backend.languages)
    for line, chosen in zip(UNSURE, together, strict=True):
        (samples,) = backend.searcher.search([source.encode(line)], 1, None)
        texts = [target.tokeniser.detokenise(target.dictionary.decode(s.ids)) for s in samples]
        merits = {a: fmean(CHRF().sentence_score(a, [b]).score for b in texts) for a in texts}
        assert len(texts) == 12
        assert merits[chosen] == pytest.approx(max(merits.values()))
        varied += len(merits) > 1
    assert varied


@pytest.mark.parametrize(
    ("asked", "expected"),
    [
        ({}, Search(3, alpha=1.5, samples=8)),
        ({"samples": 4}, Search(3, alpha=1.5, samples=4)),
        ({"beam": 2}, Search(2, alpha=1.5)),
        ({"alpha": 0}, Search(3, alpha=0)),
    ],
)
def test_the_stored_decoding_holds_unless_another_is_asked_for(model, asked, expected):
    write_search(model, Search(3, alpha=1.5, samples=8))
    assert Translator.load(model, **asked).backend.options.search == expected


def test_an_export_keeps_it(toy, tmp_path):
    write_search(shutil.copytree(toy, tmp_path / "a"), Search(samples=8))
    assert (
        CliRunner().invoke(app, ["export", str(tmp_path / "a"), str(tmp_path / "b")]).exit_code == 0
    )
    assert Translator.load(tmp_path / "b").backend.options.search == Search(samples=8)


@pytest.mark.parametrize("text", ["", "[]", '{"beam": 0}', '{"beem": 2}'])
def test_a_damaged_one_is_named(model, text):
    (model / SEARCH).write_text(text)
    with pytest.raises(UserError, match=SEARCH):
        Translator.load(model)
