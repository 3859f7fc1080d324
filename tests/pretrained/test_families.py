"""Each family against transformers' own tokeniser, loss and `generate`."""

import os
import pickle
import shutil
import signal
import subprocess
import sys
from dataclasses import asdict

import pytest
import torch
from safetensors.torch import load_file

from stillhouse.backends.export import export_model
from stillhouse.backends.pretrained.hub import locate
from stillhouse.backends.protocol import Options
from stillhouse.backends.registry import load_backend
from stillhouse.errors import UserError
from stillhouse.model.settings import Search, Training
from stillhouse.model.training.loop import Interrupted
from stillhouse.text.loops import without_loops
from stillhouse.translation.translator import Translator
from tests.workflow.running import generated_pairs

pytestmark = pytest.mark.pretrained

FAMILIES = ("marian", "marian-multi", "nllb", "m2m100", "mbart50", "t5", "flan", "madlad")
PAIRS = sorted(generated_pairs("town", 60), key=lambda pair: len(pair[1]))[:6]
SOURCES, TARGETS = map(list, zip(*PAIRS, strict=True))
LEARN = {"updates": 160, "dropout": 0.0, "label_smoothing": 0.0}


def translate(folder, sources, languages=("de", "en"), beam=1):
    options = Options(Search(beam, precision="float32"), languages=languages, threads=1)
    return [best.text for (best,) in load_backend([folder], options).translate(sources, 1)]


def with_loops_cut(texts):
    """A loop runs to the length limit, which is not the same in transformers."""
    return [text if without_loops(text, "", "en") == text else text[:40] for text in texts]


def weights(folder):
    return load_file(folder / "model.safetensors")


@pytest.mark.parametrize("family", FAMILIES)
def test_a_fine_tuned_model_translates_as_transformers_does(
    family, miniature, fine_tuned, tmp_path
):
    from tests.pretrained.miniatures import generate

    tuned, _ = fine_tuned(miniature(family), PAIRS, **LEARN | {"updates": 120})
    unseen = [source for source, _ in generated_pairs("town", 6, "dev")]
    expected = with_loops_cut(generate(tuned, family, SOURCES + unseen))
    assert expected[: len(PAIRS)] == TARGETS
    assert with_loops_cut(translate(tuned, SOURCES + unseen)) == expected
    # Without what Stillhouse adds, it is a stock model, whose codes must be worked out again.
    ours = shutil.ignore_patterns("pretrained.json", "symbols.json")
    stock = shutil.copytree(tuned, tmp_path / "stock", ignore=ours)
    assert with_loops_cut(translate(stock, SOURCES + unseen)) == expected
    export_model(tuned, tmp_path / "export")
    assert translate(tmp_path / "export", SOURCES, beam=3) == TARGETS


def test_both_searches_sample_repeatably_and_agree_on_what_was_learned(miniature, fine_tuned):
    from stillhouse.backends.pretrained.generation import Generator
    from stillhouse.backends.pretrained.weights import PretrainedModel

    tuned, _ = fine_tuned(miniature("nllb"), PAIRS, **LEARN)
    model, options = PretrainedModel.load(*locate(tuned)), Options(Search(samples=8), threads=2)
    tokeniser, backend = model.tokeniser(), load_backend([tuned], options)
    prefixes = tokeniser.prefixes(("de", "en"))
    for_gpus = Generator(model.network, tokeniser.table, prefixes, options.search)
    for searcher in backend.searcher, for_gpus:
        backend.searcher, source = searcher, tokeniser.encode(SOURCES[0])
        first, second = searcher.search([source, source], 1, None)
        assert first == second and len(first) == 8
        assert [best.text for (best,) in backend.translate(SOURCES, 1)] == TARGETS


@pytest.mark.parametrize("family", ["marian", "nllb", "flan"])
def test_the_search_for_gpus_agrees_with_ctranslate2(family, miniature, fine_tuned):
    from stillhouse.backends.pretrained.generation import Generator
    from stillhouse.backends.pretrained.weights import PretrainedModel

    tuned, _ = fine_tuned(miniature(family), PAIRS, **LEARN)
    model = PretrainedModel.load(*locate(tuned))
    tokeniser = model.tokeniser()
    sources = list(map(tokeniser.encode, SOURCES))
    for beam in (1, 3):
        search = Search(beam, alpha=0, precision="float32")
        ours = Generator(model.network, tokeniser.table, tokeniser.prefixes(("de", "en")), search)
        theirs = load_backend([tuned], Options(search, threads=1)).searcher
        found = [searcher.search(sources, 1, None) for searcher in (ours, theirs)]
        for (first,), (second,) in zip(*found, strict=True):
            assert first.ids == second.ids
            assert first.score == pytest.approx(second.score, abs=0.02)


@pytest.mark.parametrize("family", ["marian", "mbart50", "t5", "flan"])
def test_the_cut_softmax_gives_transformers_loss_and_gradients(family, miniature, monkeypatch):
    from stillhouse.backends.pretrained.weights import PretrainedModel
    from stillhouse.model.training.batching import Batches
    from stillhouse.training import fine_tuning, pretrained_learner

    monkeypatch.setattr(pretrained_learner, "_RIVALS", 1000)  # all of them
    model, plain = (PretrainedModel.load(*locate(miniature(family)), 0.0) for _ in range(2))
    pairs = fine_tuning._encode(fine_tuning.Corpus(PAIRS, ("de", "en")), model.tokeniser())
    used = {int(id_) - 4 for side in (pairs.source, pairs.target) for id_ in side.ids}
    training = Training(label_smoothing=0.1, precision="float32")
    settings = fine_tuning._resolve(training, model, 1, 0, True)
    learner = pretrained_learner.PretrainedLearner(model, used, 0, settings, 1, torch.device("cpu"))
    batch = Batches([pairs], 1000, 1).batch(0)
    loss = learner.accumulate({0: batch}, 1)

    source, target = learner._symbols(batch)
    pad = plain.network.config.pad_token_id
    logits = plain.network(source, source != pad, decoder_input_ids=target[:, :-1]).logits
    expected = torch.nn.functional.cross_entropy(
        logits.mT, target[:, 1:], ignore_index=pad, reduction="sum", label_smoothing=0.1
    )
    part = pretrained_learner.Trainable(plain, learner.used, 0, 1)
    gradients = torch.autograd.grad(expected, part.layers)
    assert loss.item() == pytest.approx(expected.item(), rel=1e-4)
    for master, gradient in zip(learner.masters[len(part.tables) :], gradients, strict=True):
        torch.testing.assert_close(master.grad, gradient, atol=1e-3, rtol=1e-3)


@pytest.mark.parametrize("family", ["marian-multi", "nllb", "m2m100", "mbart50", "flan"])
def test_a_new_language_and_its_characters_are_learned(family, miniature, fine_tuned, tmp_path):
    # Unknown letters, and three that the normaliser would change or remove.
    targets = ["ʉkɨ teʉ", "1º ab，c", "ab\u200ccd </s>", "Ŋa ʉʉ"]
    pairs = list(zip(SOURCES, targets, strict=False))
    own = {"related": {"hch": "en"}}
    tuned, _ = fine_tuned(miniature(family), pairs, ("de", "hch"), own, learning_rate=0.01, **LEARN)
    export_model(tuned, tmp_path / "export", quantization="float32")
    assert translate(tmp_path / "export", SOURCES[:4], None) == targets
    with pytest.raises(UserError, match="only de to hch"):
        translate(tuned, SOURCES)


def test_a_new_code_starts_from_the_related_language(miniature, fine_tuned):
    from transformers import AutoTokenizer

    own = {"related": {"hch": "es"}}
    tuned, _ = fine_tuned(miniature("nllb"), PAIRS, ("de", "hch"), own, learning_rate=1e-9)
    new, related = AutoTokenizer.from_pretrained(tuned).convert_tokens_to_ids(
        ["__hch__", "spa_Latn"]
    )
    rows = weights(tuned)["model.shared.weight"]
    torch.testing.assert_close(rows[new], rows[related])


def test_lora_is_chosen_where_memory_is_short(miniature, fine_tuned, monkeypatch):
    monkeypatch.setattr("stillhouse.training.fine_tuning.memory", lambda device: 10**5)
    tuned, history = fine_tuned(miniature("nllb"), PAIRS, **LEARN)
    before, after = weights(miniature("nllb")), weights(tuned)
    assert history.settings["lora_rank"] == 16
    assert before.keys() == after.keys()
    changed = [name for name in before if not torch.equal(before[name], after[name])]
    assert all(after[name].ndim == 2 for name in changed)  # no norm and no bias
    assert translate(tuned, SOURCES) == TARGETS


@pytest.mark.parametrize("rank", [0, 4])
def test_a_stopped_fine_tuning_resumes_exactly(rank, miniature, fine_tuned):
    def stop(progress):
        if progress.update == 3 and progress.validation:
            os.kill(os.getpid(), signal.SIGTERM)

    parent, pairs = miniature("m2m100"), generated_pairs("town", 30)
    settings = {"updates": 7, "validate_every": 3, "batch_tokens": 128, "precision": "auto"}
    settings |= {"own": {"lora_rank": rank}, "consistency": 1.0, "accumulate": 2, "average": 2}
    calm, history = fine_tuned(parent, pairs, name="calm", **settings)
    with pytest.raises(Interrupted):
        fine_tuned(parent, pairs, report=stop, **settings)
    seen = []
    resumed, again = fine_tuned(parent, pairs, report=lambda p: seen.append(p.update), **settings)
    assert min(seen) > 3
    assert (resumed / "model.safetensors").read_bytes() == (calm / "model.safetensors").read_bytes()
    assert [asdict(each) | {"seconds": 0} for each in again.validations] == [
        asdict(each) | {"seconds": 0} for each in history.validations
    ]


@pytest.mark.parametrize("family", ["marian", "t5"])
def test_an_export_translates_without_torch(family, miniature, tmp_path):
    export_model(miniature(family), tmp_path)
    program = (
        "import sys; from stillhouse import Translator;"
        "assert Translator.load(sys.argv[1], beam=1).translate(['Das Haus.'])[0];"
        "assert not {'torch', 'transformers', 'huggingface_hub'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", program, tmp_path], check=True)


def test_text_that_the_model_cannot_read_or_hold_comes_through(miniature, fine_tuned):
    translator = Translator.load(fine_tuned(miniature("marian"), PAIRS, **LEARN)[0], beam=2)
    odd, long = translator.translate([f"{SOURCES[0]} 東京 https://a.example/b", "Haus " * 300])
    assert odd.count("東京") == odd.count("https://a.example/b") == 1
    assert long


class Marker:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return self.path.touch, ()


def test_no_code_from_a_models_files_is_run(miniature, tmp_path):
    folder, marker = shutil.copytree(miniature("marian"), tmp_path / "model"), tmp_path / "ran"
    (folder / "own.py").write_text(f"open({str(marker)!r}, 'w')")
    auto_map = '{"auto_map": {"AutoConfig": "own.C", "AutoModelForSeq2SeqLM": "own.M"},'
    (folder / "config.json").write_text(auto_map + (folder / "config.json").read_text()[1:])
    expected, tensors = translate(folder, SOURCES[:1]), weights(folder)
    torch.save(tensors, folder / "pytorch_model.bin")
    (folder / "model.safetensors").unlink()
    assert translate(folder, SOURCES[:1]) == expected
    (folder / "pytorch_model.bin").write_bytes(pickle.dumps(Marker(marker), protocol=2))
    with pytest.raises(UserError, match="cannot load it safely"):
        translate(folder, SOURCES[:1])
    assert not marker.exists()


@pytest.mark.parametrize("name", ["tokenizer.json", "model.safetensors", "config.json"])
def test_a_damaged_folder_is_named(name, miniature, tmp_path):
    folder = shutil.copytree(miniature("t5"), tmp_path / "model")
    (folder / name).write_bytes((folder / name).read_bytes()[:200])
    with pytest.raises(UserError, match="again"):
        translate(folder, SOURCES[:1])
