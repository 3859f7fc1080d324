"""The most tokens that could be trained on if only the matrix products took time.

It multiplies large matrices, at the processor's best rate, and counts no padding.
"""

import torch

from benchmarks.jobs import TrainJob
from benchmarks.turns import TrainingLaps, Turns
from stillhouse.files import read_lines
from stillhouse.model.sequences import SPECIAL_IDS

ROWS, WIDTH = 4096, 1024


def operations_per_token(job: TrainJob) -> float:
    """For each target token, forward and backward."""
    shape, width = job.architecture, job.architecture.width
    source, target = (side.lengths + 1 for side in job.corpus.sides("train"))
    size = SPECIAL_IDS + len(list(read_lines(job.corpus.symbols)))
    layer = 4 * width**2 + 2 * width * shape.feed_forward
    encoder = source * (layer + 2 * width * source)
    decoder = target * (layer + 2 * width * (target + source)) + 2 * width**2 * (source + target)
    products = shape.encoder_layers * encoder + shape.decoder_layers * decoder
    return 6 * (products.sum() / target.sum() + size * width)


def main(turns: Turns) -> None:
    job: TrainJob = turns.job
    tokens = 2 * ROWS * WIDTH**2 / float(operations_per_token(job))
    dtype = torch.bfloat16 if job.bf16 else torch.float32
    left, right, out = (torch.randn(rows, WIDTH, dtype=dtype) for rows in (ROWS, WIDTH, ROWS))
    laps = TrainingLaps(turns)
    turns.begin()
    while True:
        torch.mm(left, right.T, out=out)
        laps.count(tokens)


if __name__ == "__main__":
    main(Turns())
