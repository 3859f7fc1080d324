"""The plain way to deploy a model: sacremoses, subword-nmt and CTranslate2, on our int8 export.

Given a model folder, it translates its input, like `stillhouse translate`.
"""
# ruff: noqa: E402

import json
import os
import sys
from collections.abc import Callable
from pathlib import Path

# CTranslate2 imports torch if it can, for its converters. A deployment would not have it.
sys.modules["torch"] = None  # type: ignore[assignment]

import ctranslate2
from sacremoses import MosesDetokenizer, MosesTokenizer
from subword_nmt.apply_bpe import BPE

from benchmarks.jobs import SearchJob
from benchmarks.turns import Turns


def load(job: SearchJob) -> Callable[[list[str]], list[str]]:
    settings = json.loads((job.model / "settings.json").read_bytes())
    source, target = settings["directions"][0]["languages"]
    tokeniser, detokeniser = MosesTokenizer(source), MosesDetokenizer(target)
    with (job.model / "source.codes").open(encoding="utf-8") as codes:
        bpe = BPE(codes)
    threads = int(os.environ["OMP_NUM_THREADS"]) // job.workers
    model = ctranslate2.Translator(str(job.model), inter_threads=job.workers, intra_threads=threads)

    def translate(lines: list[str]) -> list[str]:
        tokens = (tokeniser.tokenize(line, return_str=True).lower() for line in lines)
        subwords = [bpe.process_line(line).split() for line in tokens]
        found = model.translate_batch(subwords, beam_size=job.beam, max_batch_size=job.batch_size)
        joined = (" ".join(each.hypotheses[0]).replace("@@ ", "") for each in found)
        return [detokeniser.detokenize(line.split()) for line in joined]

    return translate


def main(turns: Turns) -> None:
    translate = load(turns.job)
    if turns.job.batch_size == 1:
        turns.translate(lambda lines: [translate([line])[0] for line in lines])
    else:
        turns.translate(translate)


if __name__ == "__main__":
    if Path(sys.argv[1]).is_dir():
        print(*load(SearchJob(Path(sys.argv[1]), batch_size=1))(list(sys.stdin)), sep="\n")
    else:
        main(Turns())
