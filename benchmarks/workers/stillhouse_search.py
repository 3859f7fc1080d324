"""Our search, from subwords to subwords."""

from benchmarks.jobs import SearchJob
from benchmarks.turns import Turns
from stillhouse.backends.native import load_model
from stillhouse.model.permutation import variations
from stillhouse.model.search.searcher import Member, Searcher
from stillhouse.model.settings import Search


def main(turns: Turns) -> None:
    job: SearchJob = turns.job
    model, settings, vocabulary = load_model(job.model)
    orders = variations(settings.permutation, settings.architecture, settings.seed, job.variations)
    search = Search(beam=job.beam, precision="auto" if job.bf16 else "float32")
    searcher = Searcher([Member(model, order) for order in orders], search, job.device)
    symbols = vocabulary.source.symbols
    ids = {symbol: id_ for id_, symbol in enumerate(symbols)}

    def translate(lines: list[str]) -> list[str]:
        found = searcher.search([[ids[symbol] for symbol in line.split()] for line in lines])
        return [" ".join(symbols[id_] for id_ in best.ids) for [best] in found]

    turns.translate(translate)


if __name__ == "__main__":
    main(Turns())
