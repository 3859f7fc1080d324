import itertools
import subprocess
import sys
from dataclasses import replace

import ctranslate2
import pytest
import torch

from stillhouse import Translator
from stillhouse.backends import shortlist
from stillhouse.backends.export import _specification, export_model
from stillhouse.backends.folder import Direction, open_folder
from stillhouse.backends.native import load_model, save_model
from stillhouse.backends.quantization import save_quantized
from stillhouse.errors import UserError
from stillhouse.files import read_lines
from stillhouse.model.permutation import natural_order
from stillhouse.model.sequences import END, PAD, START, UNKNOWN, Sequences
from stillhouse.model.settings import PRESETS, Variation
from stillhouse.model.transformer import Transformer
from stillhouse.text.dictionary import SPECIAL_SYMBOLS
from tests.backends.toys import WORDS, always_emitting, make_model, pairs

SOURCES, REFERENCES = map(list, zip(*pairs(12, seed=-1), strict=True))


def score_among_open_ids(folder, variation, source, tokens):
    """An export shares out the probability of the ids that it may not emit."""
    model, _, vocabulary = load_model(folder)
    tags, ids = list(vocabulary.tag_ids([0, 1])), vocabulary.target.encode(tokens)
    source = torch.tensor([[tags[1], *vocabulary.source.encode(source.split()), END]])
    order = Variation((0,), [(0, 1), (1, 0)][variation])
    logits = model(source, torch.tensor([[START, *ids]]), order)[0].detach()
    logits[:, [PAD, START, UNKNOWN, *tags]] = logits[0, END] = -torch.inf
    return -torch.nn.functional.cross_entropy(logits, torch.tensor([*ids, END])).item()


@pytest.mark.parametrize(
    ("shape", "variation"),
    [
        ({"norm": "pre", "tie": "all"}, 0),
        ({"norm": "post", "tie": "none"}, 1),
        ({"norm": "pre", "tie": "output", "text": {"vocabulary": "separate"}}, 1),
    ],
)
def test_a_float32_export_translates_as_we_do(tmp_path, shape, variation):
    folder, out = make_model(tmp_path / "model", updates=50, **shape), tmp_path / "out"
    export_model(folder, out, variation=variation, quantization="float32")
    options = {"beam": 1, "precision": "float32", "domain": "abroad"}
    ours = Translator.load(folder, variations=[variation], **options).n_best(SOURCES, 1)
    theirs = Translator.load(out, **options).n_best(SOURCES, 1)
    assert [best.text for (best,) in theirs] == [best.text for (best,) in ours]
    for source, (best,) in zip(SOURCES[:4], theirs, strict=False):
        expected = score_among_open_ids(folder, variation, source, best.tokens)
        assert best.score == pytest.approx(expected, abs=1e-4)


def test_our_beam_finds_what_ctranslate2s_does_or_better(toy, tmp_path):
    export_model(toy, tmp_path, quantization="float32")
    unsure = [source for source, _ in pairs(40)]
    unsure = [f"{first} {second}" for first, second in itertools.pairwise(unsure)]
    ours, theirs = (
        Translator.load(path, beam=3, precision="float32", raw=True).n_best(unsure, 1)
        for path in (toy, tmp_path)
    )
    for (our,), (their,) in zip(ours, theirs, strict=True):
        looped = len(their.tokens) > 15  # at the length limit, it does not pay for an end token
        assert our.text == their.text or our.score > their.score or looped


def test_unlikely_early_ends_do_not_stop_the_search(tmp_path):
    model, settings, vocabulary = load_model(always_emitting(tmp_path / "model", "one"))
    with torch.no_grad():
        model.output_embedding[END, 0] = 10  # the runner-up at every step
    save_model(tmp_path / "sure", model, settings, vocabulary)
    export_model(tmp_path / "sure", tmp_path / "out", quantization="float32")
    greedy, beam = (
        Translator.load(tmp_path / "out", beam=width, raw=True).translate(["eins"])
        for width in (1, 3)
    )
    assert beam == greedy == [" ".join(["one"] * 13)]


def test_a_loop_ends_where_it_would_without_its_neighbours(tmp_path):
    export_model(always_emitting(tmp_path / "model", "one"), tmp_path / "out")
    translator = Translator.load(tmp_path / "out", beam=2, raw=True)
    lines = ["eins", "zwei drei", "vier " * 12]
    searcher, encode = translator.backend.searcher, translator.backend._source.encode
    sources = list(map(encode, lines))
    for together, source in zip(searcher.search(sources, 2), sources, strict=True):
        (alone,) = searcher.search([source], 2)
        assert [each.ids for each in together] == [each.ids for each in alone]
        assert [each.score for each in together] == pytest.approx([each.score for each in alone])


def test_a_loop_on_the_longest_source_stays_within_the_positions(tmp_path):
    model, settings, vocabulary = load_model(always_emitting(tmp_path / "model", "one"))
    settings = settings.model_copy(update={"longest_source": 81})
    save_model(tmp_path / "long", model, settings, vocabulary)
    export_model(tmp_path / "long", tmp_path / "out")
    line = " ".join(["eins"] * settings.segment_limit)
    (found,) = Translator.load(tmp_path / "out", beam=1, raw=True).translate([line])
    assert len(found.split()) == 3 * 81 + 10


@pytest.mark.parametrize("penalty", ["power", "gnmt"])
def test_an_export_has_both_length_penalties(toy, tmp_path, penalty):
    export_model(toy, tmp_path, quantization="float32")
    options = {"beam": 4, "length_penalty": penalty, "alpha": 0.6, "precision": "float32"}
    ours, theirs = (Translator.load(path, **options).n_best(SOURCES, 1) for path in (toy, tmp_path))
    assert [best.text for (best,) in theirs] == [best.text for (best,) in ours]
    assert [b.score for (b,) in theirs] == pytest.approx([b.score for (b,) in ours], abs=2e-3)


@pytest.mark.parametrize("symbol", ["<tag0>", "<pad>", "<unk>", "</s>", "one"])
def test_an_export_keeps_the_rules_of_search(tmp_path, symbol):
    """No tags or special ids, nothing empty, and each sentence's own limit on length."""
    folder, lines = always_emitting(tmp_path / "model", symbol), ["eins", "zwei " * 32]
    export_model(folder, tmp_path / "out", quantization="float32")
    ours = Translator.load(folder, beam=1, precision="float32").translate(lines)
    assert Translator.load(tmp_path / "out", beam=1).translate(lines) == ours


def test_int8_is_smaller_and_still_right(toy, toy_export, tmp_path):
    export_model(toy, tmp_path, quantization="float32")
    assert (toy_export / "model.bin").stat().st_size < (tmp_path / "model.bin").stat().st_size * 0.7
    assert Translator.load(toy_export).translate(SOURCES) == REFERENCES


def test_int8_products_do_not_overflow(tmp_path):
    """With CTranslate2's own weights they do on x86 without VNNI, with errors over 0.1."""
    torch.manual_seed(1)
    model, symbols = Transformer(PRESETS["tiny"], 64, 64), [*SPECIAL_SYMBOLS, *map(str, range(60))]
    spec = _specification(model, natural_order(model.architecture), (symbols, symbols), 64)
    save_quantized(spec, tmp_path, "int8")
    stored = spec.decoder.layer[0].ffn.linear_0
    weight, scale = stored.weight.numpy(), stored.weight_scale.numpy()[:, None]
    assert 2 * 255 * abs(weight).max().item() < 2**15
    original = model.decoder.layers[0].feed_forward.inner.weight.detach().numpy()
    assert abs(weight - original * scale).max() <= 0.5
    words = symbols[len(SPECIAL_SYMBOLS) :]
    (scored,) = ctranslate2.Translator(str(tmp_path)).score_batch([words[:30]], [words[30:]])
    source, target = torch.arange(4, 34).tolist(), torch.arange(34, 64).tolist()
    logits = model(torch.tensor([[*source, END]]), torch.tensor([[START, *target]]))[0]
    expected = logits.log_softmax(1)[range(31), [*target, END]]
    assert (torch.tensor(scored.log_probs) - expected).std() < 0.05


def test_a_shortlist_holds_each_words_translation_and_is_used(toy, tmp_path, monkeypatch):
    monkeypatch.setattr(shortlist, "ALWAYS", 1)
    monkeypatch.setattr(shortlist, "PER_SOURCE", 1)
    monkeypatch.setattr(shortlist, "MOST_EXAMPLES", 30)
    _, vocabulary = open_folder(toy)
    source, target = (
        Sequences.of(vocabulary.source.encode(line.split()) for line in side)
        for side in zip(*pairs(200), strict=True)
    )
    export_model(toy, tmp_path, shortlist=(source, target))
    lists = dict(line.split("\t") for line in read_lines(tmp_path / "vmap.txt"))
    for word, translation in [("eins", "one"), ("zwei", "two"), ("fünf", "five")]:
        assert lists[word] == f"{word} {translation}" or lists[""] == translation
    assert Translator.load(tmp_path).translate(SOURCES) == REFERENCES
    assert Translator.load(tmp_path, domain="abroad").translate(["eins"]) != ["un"]


@pytest.mark.parametrize("targets", [("en", "fr"), ("de", "en")])
def test_by_default_it_skips_only_the_subwords_of_languages_that_it_never_writes(
    tmp_path, monkeypatch, targets
):
    monkeypatch.setattr(shortlist, "_LEAST_SAVING", 0)
    model, settings, vocabulary = load_model(always_emitting(tmp_path / "model", "zwei"))
    directions = tuple(Direction(("xx", code), None, ()) for code in targets)
    settings = settings.model_copy(update={"directions": directions})
    save_model(tmp_path / "listed", model, settings, replace(vocabulary, words=WORDS))
    export_model(tmp_path / "listed", tmp_path / "out")
    (found,) = Translator.load(tmp_path / "out", beam=1, raw=True).translate(["eins"])
    assert ("zwei" in found) == ("de" in targets)
    assert "one" in (tmp_path / "out/vmap.txt").read_text().split()


def test_an_export_only_translates_and_only_alone(toy, toy_export, tmp_path):
    with pytest.raises(UserError, match="holds one variation"):
        Translator.load(toy_export, variations=2)
    with pytest.raises(UserError, match="is an export"):
        Translator.load(toy, toy_export)
    with pytest.raises(UserError, match="is an export"):
        export_model(toy_export, tmp_path)


def test_an_export_runs_without_torch(toy_export, tmp_path):
    program = """
import pathlib, sys
from stillhouse import Translator
from stillhouse.backends.protocol import Options
from stillhouse.translation.files import translate_file
model, out = map(pathlib.Path, sys.argv[1:])
translate_file([model], Options(), ["zwei"], out)
print(Translator.load(model).translate(["eins"]), "torch" in sys.modules)
"""
    printed = subprocess.check_output([sys.executable, "-c", program, toy_export, tmp_path])
    assert printed == b"['one'] False\n"
    assert (tmp_path / "translations.txt").read_text() == "two\n"
