"""The search of `fairseq-generate` with our weights, from subwords to subwords.

Each variation becomes a model of its own. Several workers stand for `--num-shards`.
"""

import json
import multiprocessing
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path

import torch
from fairseq.data import Dictionary, data_utils
from fairseq.sequence_generator import SequenceGenerator

from benchmarks.jobs import SearchJob
from benchmarks.turns import Turns
from benchmarks.workers.fairseq_model import convert
from stillhouse.files import read_lines
from stillhouse.model.permutation import variations
from stillhouse.model.search.hypothesis import length_limit
from stillhouse.model.settings import Architecture, Permutation
from stillhouse.model.weights import load_weights


@cache
def load(folder: Path, count: int, beam: int) -> tuple[SequenceGenerator, Dictionary]:
    dictionary = Dictionary()
    for symbol in read_lines(folder / "source.subwords"):
        dictionary.add_symbol(symbol)
    settings = json.loads((folder / "settings.json").read_bytes())
    shape, size = Architecture(**settings["architecture"]), len(dictionary)
    ours = load_weights(shape, size, size, folder / "model.safetensors")
    orders = variations(Permutation(**settings["permutation"]), shape, settings["seed"], count)
    models = [convert(ours, order, dictionary) for order in orders]
    limit = {"max_len_a": length_limit(1) - length_limit(0), "max_len_b": length_limit(0)}
    return SequenceGenerator(models, dictionary, beam, **limit), dictionary


def search_batch(folder: Path, count: int, beam: int, lines: list[str]) -> list[str]:
    generator, dictionary = load(folder, count, beam)
    sources = [dictionary.encode_line(line, add_if_not_exist=False).long() for line in lines]
    batch = {
        "src_tokens": data_utils.collate_tokens(sources, dictionary.pad(), left_pad=True),
        "src_lengths": torch.tensor([len(source) for source in sources]),
    }
    found = generator.generate([], {"net_input": batch}, bos_token=dictionary.bos())
    return [dictionary.string(hypotheses[0]["tokens"]) for hypotheses in found]


def translate(job: SearchJob, map_batches: Callable, lines: list[str]) -> list[str]:
    size = job.batch_size or 1
    order = sorted(range(len(lines)), key=lambda index: -len(lines[index].split()))
    batches = [[lines[i] for i in order[at : at + size]] for at in range(0, len(order), size)]
    found = map_batches(partial(search_batch, job.model, job.variations, job.beam), batches)
    by_index = dict(zip(order, (line for batch in found for line in batch), strict=True))
    return [by_index[index] for index in range(len(lines))]


def main(turns: Turns) -> None:
    job: SearchJob = turns.job
    torch.set_num_threads(torch.get_num_threads() // job.workers)
    load(job.model, job.variations, job.beam)
    if job.workers == 1:
        turns.translate(partial(translate, job, map))
    else:
        with multiprocessing.get_context("fork").Pool(job.workers) as pool:
            turns.translate(partial(translate, job, pool.imap))


if __name__ == "__main__":
    main(Turns())
