"""`Translator`, from raw text to raw text. With a batch size of 1, a call for each line."""

import os

from benchmarks.jobs import SearchJob
from benchmarks.turns import Turns
from stillhouse import Translator


def main(turns: Turns) -> None:
    job: SearchJob = turns.job
    threads = int(os.environ["OMP_NUM_THREADS"])
    translator = Translator.load(job.model, beam=job.beam, device="cpu", threads=threads)
    if job.batch_size == 1:
        turns.translate(lambda lines: [translator.translate([line])[0] for line in lines])
    else:
        turns.translate(translator.translate)


if __name__ == "__main__":
    main(Turns())
