"""Language codes and prompts, which need none of the `pretrained` extra."""

import sys
from pathlib import Path

import pytest

from stillhouse.backends.pretrained.languages import (
    Prefixes,
    choose_direction,
    own_code,
    prefixes,
    with_directions,
)
from stillhouse.backends.pretrained.record import Record
from stillhouse.errors import UserError
from tests.plan.planning import plan_of

CODES = {
    "nllb": "eng_Latn deu_Latn arb_Arab arb_Latn zho_Hans zho_Hant nob_Latn swh_Latn tgl_Latn "
    "pes_Arab srp_Cyrl quy_Latn por_Latn",
    "m2m100": "__en__ __de__ __no__ __tl__",
    "mbart50": "en_XX de_DE zh_CN",
    "madlad": "<2de> <2zh> <2zh_Hant> <2zh_Latn>",
    "marian": ">>deu<< >>pt<< >>pt_BR<<",
    "t5": "",
}


def record(family, **others):
    known = {"language_codes": CODES[family].split(), "directions": ()}
    return Record(name="hf:a/b", revision="0", licence=None, family=family, **known | others)


@pytest.mark.parametrize(
    ("family", "language", "code"),
    [
        ("nllb", "de", "deu_Latn"),
        ("nllb", "ar", "arb_Arab"),
        ("nllb", "zh", "zho_Hans"),
        ("nllb", "zh-TW", "zho_Hant"),
        ("nllb", "no", "nob_Latn"),
        ("nllb", "sw", "swh_Latn"),
        ("nllb", "fil", "tgl_Latn"),
        ("nllb", "fa", "pes_Arab"),
        ("nllb", "quy", "quy_Latn"),
        ("nllb", "pt-BR", "por_Latn"),
        ("nllb", "arb_Latn", "arb_Latn"),
        ("m2m100", "deu", "__de__"),
        ("m2m100", "nb", "__no__"),
        ("mbart50", "zh", "zh_CN"),
        ("madlad", "zh", "<2zh>"),
        ("madlad", "zh-Hant", "<2zh_Hant>"),
        ("marian", "de", ">>deu<<"),
        ("marian", "pt-BR", ">>pt_BR<<"),
        ("marian", "pt", ">>pt<<"),
    ],
)
def test_a_models_own_code_is_worked_out(family, language, code):
    assert own_code(record(family), language) == code


def test_each_family_is_asked_in_its_own_way():
    asked = {family: prefixes(record(family), ("en", "de")) for family in ("nllb", "madlad", "t5")}
    assert asked == {
        "nllb": Prefixes(("eng_Latn",), "", ("deu_Latn",)),
        "madlad": Prefixes(("▁", "<2de>"), "", ()),
        "t5": Prefixes((), "translate English to German:", ()),
    }
    own = record("nllb", codes={"zh": "zho_Hant"}, prompt="{0} {target}")
    assert prefixes(own, ("en", "zh")) == Prefixes(("eng_Latn",), "{0} Chinese", ("zho_Hant",))


@pytest.mark.parametrize("language", ["hch", "sr-Latn"])
def test_a_missing_language_or_script_is_refused_until_it_is_added(language):
    with pytest.raises(UserError, match=f"no code for `{language}`"):
        choose_direction(record("nllb"), ("en", language))
    tuned = with_directions(record("nllb"), [("en", language)])
    assert prefixes(tuned, choose_direction(tuned, None)).target == (f"__{language}__",)


def test_without_the_extra_the_plan_says_what_to_install(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setitem(sys.modules, "transformers", None)
    Path("local").mkdir()
    for name in ("config.json", "model.safetensors"):
        Path("local", name).touch()
    for system in ("folder: 'hf:a/b'", "parent: 'hf:a/b@v1'", "parent: local"):
        with pytest.raises(UserError, match=r"pip install '\.\[pretrained\]'"):
            plan_of(f"systems: {{a: {{{system}, data: town}}}}")
