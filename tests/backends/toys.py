"""Model folders for a toy task: number words, one for one."""

import random
import tempfile
from pathlib import Path

import torch

from stillhouse.backends.folder import Direction, ModelSettings
from stillhouse.backends.native import load_model, save_model
from stillhouse.files import write_lines
from stillhouse.model.permutation import draw
from stillhouse.model.sequences import END, PAD, START
from stillhouse.model.settings import Architecture, Permutation
from stillhouse.model.transformer import Transformer
from stillhouse.text.settings import Text
from stillhouse.text.vocabulary import Vocabulary

WORDS = {
    "de": ["eins", "zwei", "drei", "vier", "fünf"],
    "en": ["one", "two", "three", "four", "five"],
    "fr": ["un", "deux", "trois", "quatre", "cinq"],
}
DIRECTIONS = (Direction(("de", "en"), "home", (0,)), Direction(("de", "fr"), "abroad", (1,)))
PERMUTED = Permutation()


def pairs(count, seed=0, language="en"):
    chance = random.Random(seed)
    numbers = [chance.sample(range(5), chance.randint(1, 3)) for _ in range(count)]
    return [
        tuple(" ".join(WORDS[code][n] for n in each) for code in ("de", language))
        for each in numbers
    ]


def learn_vocabulary(text, words=WORDS):
    with tempfile.TemporaryDirectory() as folder:
        source, target = Path(folder, "source"), Path(folder, "target")
        write_lines(source, words["de"] * 2)
        write_lines(target, (words["en"] + words["fr"]) * 2)
        return Vocabulary.learn([source], [target], text, tags=2)


def make_model(folder, updates=0, seed=1, permutation=PERMUTED, text=None, words=WORDS, **shape):
    torch.manual_seed(seed)
    vocabulary = learn_vocabulary(Text(merges=100, **text or {}), words)
    architecture = Architecture(1, 2, 32, 32, 2, **shape)
    model = Transformer(architecture, len(vocabulary.source), len(vocabulary.target))
    settings = ModelSettings(
        architecture=architecture,
        permutation=permutation,
        seed=seed,
        directions=DIRECTIONS,
        longest_source=3,
    )
    if updates:
        threads = torch.get_num_threads()
        torch.set_num_threads(1)  # so that the number of cores does not change its rounding
        _train(model, settings, vocabulary, updates)
        torch.set_num_threads(threads)
    save_model(folder, model, settings, vocabulary)
    return folder


def always_emitting(folder, symbol):
    """An untrained model whose likeliest subword is always `symbol`."""
    model, settings, vocabulary = load_model(make_model(folder, tie="none"))
    with torch.no_grad():
        model.decoder.norm.weight[0], model.decoder.norm.bias[0] = 0, 1
        model.output_embedding[vocabulary.target.symbols.index(symbol), 0] = 20
    save_model(folder, model, settings, vocabulary)
    return folder


def _train(model, settings, vocabulary, updates):
    optimizer = torch.optim.Adam(model.parameters(), betas=(0.9, 0.95), fused=True)
    for update in range(updates):
        sources, targets = [], []
        for slot, language in enumerate(("en", "fr")):
            for source, target in pairs(32, update, language):
                (tag,) = vocabulary.tag_ids([slot])
                sources.append([tag, *vocabulary.source.encode(source.split()), END])
                targets.append([START, *vocabulary.target.encode(target.split()), END])
        source, target = (
            torch.tensor([row + [PAD] * (5 - len(row)) for row in rows])
            for rows in (sources, targets)
        )
        variation = draw(settings.permutation, settings.architecture, settings.seed, update)
        logits = model(source, target[:, :-1], variation).flatten(0, 1)
        loss = torch.nn.functional.cross_entropy(logits, target[:, 1:].flatten(), ignore_index=PAD)
        optimizer.zero_grad()
        loss.backward()
        optimizer.param_groups[0]["lr"] = 0.006 * min(
            (update + 1) / 20, 2 - 2 * update / updates, 1
        )
        optimizer.step()
