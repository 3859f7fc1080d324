"""Exports a model, with a shortlist from a corpus if one is given."""

from benchmarks.turns import Turns
from stillhouse.backends.export import export_model


def main(turns: Turns) -> None:
    folder, corpus, out = turns.job
    turns.begin()
    export_model(folder, out, shortlist=corpus.sides("train") if corpus else None)
    turns.end_lap(1)


if __name__ == "__main__":
    main(Turns())
