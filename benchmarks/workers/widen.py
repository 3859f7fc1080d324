"""Gives a trained model a wider dictionary, whose new words are as unlikely as UNKNOWN."""

import torch

from benchmarks.jobs import SEED
from benchmarks.turns import Turns
from stillhouse.backends.native import load_model, save_model
from stillhouse.model.sequences import UNKNOWN
from stillhouse.text.vocabulary import Vocabulary


def main(turns: Turns) -> None:
    folder, wide_folder, out = turns.job
    turns.begin()
    model, settings, _ = load_model(folder)
    vocabulary, embedding = Vocabulary.load(wide_folder), model.target_embedding
    torch.manual_seed(SEED)
    noise = 0.01 * torch.randn(len(vocabulary.target) - len(embedding), embedding.shape[1])
    embedding.data = torch.cat([embedding.data, embedding.data[UNKNOWN] + noise])
    save_model(out, model, settings, vocabulary)
    turns.end_lap(1)


if __name__ == "__main__":
    main(Turns())
