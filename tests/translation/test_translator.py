import itertools
import logging

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stillhouse import Translator
from stillhouse.backends.ensemble import open_ensemble
from stillhouse.backends.folder import Direction
from stillhouse.backends.native import load_model
from stillhouse.backends.protocol import Options
from stillhouse.errors import UserError
from stillhouse.files import read_json, read_lines
from stillhouse.model.permutation import variations
from stillhouse.model.settings import Search
from stillhouse.training.validation import DevSet
from stillhouse.translation import files, translator
from tests.backends import toys
from tests.backends.toys import WORDS, always_emitting, make_model, pairs


@pytest.fixture(scope="module", params=["toy", "toy_export"])
def loaded(request):
    return Translator.load(request.getfixturevalue(request.param), beam=3, device="cpu")


def test_each_line_gets_its_own_translation(loaded, monkeypatch):
    monkeypatch.setattr(translator, "WINDOW_LINES", 7)
    sources, references = zip(*pairs(30, seed=-1), strict=True)
    assert loaded.translate(sources) == list(references)
    assert loaded.translate([]) == []


def test_a_long_line_is_translated_in_segments_and_an_empty_one_stays_empty(loaded):
    long = " ".join(["Eins zwei drei!"] * 667)
    first, empty, blank, segments, last = loaded.translate(["eins", "", " \t\u2028", long, "zwei"])
    assert (first, empty, blank, last) == ("one", "", " \t\u2028", "two")
    assert segments == " ".join(loaded.translate(["Eins zwei drei!"]) * 667)


@settings(max_examples=15)
@given(st.lists(st.text(max_size=12), max_size=4))
def test_any_text_keeps_its_lines(loaded, lines):
    for line, text in zip(lines, loaded.translate(lines), strict=True):
        assert (text.count("\n"), bool(text.strip())) == (line.count("\n"), bool(line.strip()))


@pytest.mark.parametrize("symbol", ["<0x80>", "<0x00>", "<tag1>", "</s>"])
def test_a_model_that_spells_nothing_still_gives_a_line_of_text(tmp_path, symbol):
    folder = always_emitting(tmp_path, symbol + "@@" * symbol.startswith("<0x"))
    (text,) = Translator.load(folder, beam=1).translate(["eins"])
    assert text.splitlines() == [text]
    assert symbol not in text


def test_streaming_reads_one_window_ahead(loaded, monkeypatch):
    monkeypatch.setattr(translator, "WINDOW_LINES", 4)
    read = itertools.count()
    endless = ("eins" for _ in read)
    assert list(itertools.islice(loaded.stream(endless), 5)) == ["one"] * 5
    assert next(read) == 8


def test_n_best_lists_are_ranked(loaded):
    fixed = [each.text for each in loaded.n_best(["vier eins"], 3)[0]]  # may make some equal
    assert (fixed[0], len(fixed)) == ("four one", len(set(fixed)))
    found, empty = Translator(loaded.backend, raw=True).n_best(["vier eins", ""], 3)
    assert found[0].text == "four one"
    assert len({each.text for each in found}) == 3
    assert 0 > found[0].score > found[1].score > found[2].score
    assert [each.text for each in empty] == [""]


@pytest.mark.parametrize("folder", ["toy", "toy_export"])
@pytest.mark.parametrize(
    "wish", [{"languages": ("de", "fr")}, {"languages": ("de-AT", "FR")}, {"domain": "abroad"}]
)
def test_tags_are_applied_unasked(request, folder, wish):
    chosen = Translator.load(request.getfixturevalue(folder), **wish)
    assert chosen.translate(["zwei fünf"]) == ["deux cinq"]


def test_one_variety_of_a_language_never_stands_for_another(tmp_path, monkeypatch):
    known = [("pt-PT", "pt-BR"), ("en", "zh-CN"), ("en", "zh-TW")]
    monkeypatch.setattr(toys, "DIRECTIONS", tuple(Direction(each, "home", ()) for each in known))
    folder = make_model(tmp_path)
    assert Translator.load(folder, languages=("en-GB", "zh_tw")).languages == ("en", "zh-TW")
    assert Translator.load(folder, languages=("en", "zh")).languages == ("en", "zh-CN")
    with pytest.raises(UserError, match="does not translate pt-BR to pt-PT"):
        Translator.load(folder, languages=("pt-BR", "pt-PT"))


def test_models_and_variations_all_count(toy, tmp_path):
    def score(*paths, **options):
        loaded = Translator.load(*paths, beam=1, alpha=0, precision="float32", **options)
        ((best,),) = loaded.n_best(["drei"], 1)
        assert best.text == "three"
        return best.score

    first, second = score(toy), score(toy, variations=[1])
    assert min(first, second) < score(toy, variations=2) < max(first, second)
    assert score(toy, toy) == pytest.approx(first, abs=1e-5)
    untrained = make_model(tmp_path, seed=2, norm="post")
    assert score(toy, untrained) == pytest.approx(first + 2 * -0.693, abs=0.1)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"beam": 0}, "beam: .*greater than or equal to 1"),
        ({"beam": 10**9}, "beam: .*256"),
        ({"length_penalty": "none"}, "length_penalty: .*'power' or 'gnmt'"),
        ({"alpha": float("nan")}, "alpha"),
        ({"alpha": 1e6}, "alpha"),
        ({"variations": 3}, "has only 2"),
        ({"variations": 0}, "1 to 1,000"),
        ({"variations": 10**12}, "1 to 1,000"),
        ({"languages": ("en", "de")}, "not translate en to de, only de to en in the domain home"),
        ({"domain": "law"}, "not translate in the domain law"),
        ({"device": "gpu"}, "not auto, cpu, cuda"),
        ({"device": "cuda:99"}, "no cuda:99"),
        ({"batch_size": 0}, "batch_size must be at least 1"),
        ({"threads": "2"}, "threads must be .* a whole number, not '2'"),
        ({"batch_size": 1.5}, "batch_size must be .* a whole number"),
        ({"beam": 2.5}, "beam: .*integer"),
        ({"variations": None}, "variations must be a count"),
        ({"variations": ["first"]}, "variations must be a count"),
        ({"languages": "de"}, "languages must be two language codes"),
        ({"languages": ("de", None)}, "languages must be two language codes"),
        ({"domain": 3}, "domain must be the name"),
    ],
)
def test_wrong_options_are_named(toy, options, message):
    with pytest.raises(UserError, match=message):
        Translator.load(toy, **options)


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ("eins zwei", "not one string"),
        (None, "list of lines, not None"),
        (b"eins", "list of lines, not b'eins'"),
        (["eins", float("nan")], "Line 2 is not Unicode text"),
        (["\udcff"], "Line 1 is not Unicode text"),
        (["", "a " * 10**6], "Line 2 is longer than the limit"),
    ],
)
def test_wrong_lines_are_named(loaded, lines, message):
    with pytest.raises(UserError, match=message):
        loaded.translate(lines)


@pytest.mark.parametrize("count", [0, 4, "2", None, 1.5])
def test_a_wrong_n_best_count_is_named(loaded, count):
    with pytest.raises(UserError, match="from 1 to `beam`"):
        loaded.n_best(["eins"], count)


def test_a_list_of_models_is_not_a_model(toy):
    with pytest.raises(UserError, match="Each model must be a path of its own"):
        Translator.load([toy])


def test_a_plain_model_has_no_variations(tmp_path):
    with pytest.raises(UserError, match="without layer permutation"):
        Translator.load(make_model(tmp_path, permutation=None), variations=2)


def test_vocabularies_of_equal_size_are_told_apart(toy, tmp_path):
    other = make_model(tmp_path, words=WORDS | {"fr": [*WORDS["fr"][:4], "cinx"]})
    assert len(load_model(other)[2].target) == len(load_model(toy)[2].target)
    with pytest.raises(UserError, match="different vocabularies"):
        Translator.load(toy, other)


def translate_into(out, models, lines, **changes):
    options = Options(Search(beam=2), any_domain=True, device="cpu", threads=1, **changes)
    files.translate_file(models, options, iter(lines), out)
    return list(read_lines(out / "translations.txt")), read_json(out / "decoding.json")


def test_a_translated_file_records_how_it_was_made(toy, tmp_path):
    model, saved, _ = load_model(toy)
    lines, record = translate_into(tmp_path, [toy], ["eins", "", "vier"], variations=(1,))
    second = variations(saved.permutation, saved.architecture, saved.seed, 2)[1]
    assert lines == ["one", "", "four"]
    assert record["variations"] == [[{"encoder": [0], "decoder": list(second.decoder)}]]
    assert record["parameters"] == sum(weight.numel() for weight in model.parameters())
    assert record["bytes"] == (toy / "model.safetensors").stat().st_size
    assert (record["lines"], record["threads"]) == (3, 1)
    assert not (tmp_path / "tokens.txt").exists()


def test_a_files_domain_is_only_a_wish(toy_export, tmp_path):
    wish = {"languages": ("de", "fr"), "domain": "law"}
    assert translate_into(tmp_path, [toy_export], ["eins"], **wish)[0] == ["un"]


def test_a_classic_model_also_writes_its_tokens(tmp_path):
    model = make_model(tmp_path / "model", text={"style": "classic"})
    lines, _ = translate_into(tmp_path, [model], ["eins", ""])
    assert list(read_lines(tmp_path / "tokens.txt")) == lines
    assert lines[0]


def test_a_long_file_logs_the_time_left(toy_export, tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(translator, "WINDOW_LINES", 2)
    monkeypatch.setattr(files, "perf_counter", itertools.count(step=30).__next__)
    with caplog.at_level(logging.INFO):
        translate_into(tmp_path, [toy_export], ["eins"] * 6)
    assert caplog.messages == [
        "translated 2 of 6 lines, 0:01:00 left",
        "translated 4 of 6 lines, 0:00:30 left",
    ]


def test_dev_scores_follow_the_model_in_memory(toy, tmp_path):
    (member,) = open_ensemble([toy], Options())
    dev = DevSet([("drei eins", "three one"), ("", "")], member, "cpu")
    assert dev.scores(load_model(make_model(tmp_path))[0])["chrf"] < 50
    assert dev.scores(load_model(toy)[0]) == {"bleu": 0, "chrf": 100}
