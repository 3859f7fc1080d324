"""The loop that a PyTorch user would write: `nn.Transformer`, bf16 autocast and fused Adam."""

import math
from functools import partial
from itertools import count

import torch
from torch import Tensor, nn
from torch.nn import functional

from benchmarks.jobs import DROPOUT, LABEL_SMOOTHING, SEED, TrainJob
from benchmarks.turns import TrainingLaps, Turns
from stillhouse.files import read_lines
from stillhouse.model.sequences import PAD, SPECIAL_IDS
from stillhouse.model.settings import Architecture
from stillhouse.model.training.batching import Batches, Pairs
from stillhouse.model.transformer import sinusoids


class Model(nn.Module):
    positions: Tensor

    def __init__(self, shape: Architecture, size: int) -> None:
        super().__init__()
        self.scale = math.sqrt(shape.width)
        self.embedding = nn.Parameter(torch.randn(size, shape.width) / self.scale)
        self.register_buffer("positions", sinusoids(1024, shape.width))
        self.layers = nn.Transformer(
            shape.width, shape.heads, shape.encoder_layers, shape.decoder_layers,
            shape.feed_forward, DROPOUT, batch_first=True, norm_first=shape.norm == "pre",
        )  # fmt: skip
        # Like ours, it drops out only the embeddings and each block's output.
        for module in self.layers.modules():
            if isinstance(module, nn.MultiheadAttention):
                module.dropout = 0.0
            elif isinstance(module, nn.TransformerEncoderLayer | nn.TransformerDecoderLayer):
                module.dropout.p = 0.0

    def forward(self, source: Tensor, target: Tensor) -> Tensor:
        padding = source == PAD
        states = self.layers(
            self.embed(source),
            self.embed(target),
            tgt_mask=self.layers.generate_square_subsequent_mask(target.shape[1], target.device),
            tgt_is_causal=True,
            src_key_padding_mask=padding,
            memory_key_padding_mask=padding,
        )
        return functional.linear(states, self.embedding)

    def embed(self, ids: Tensor) -> Tensor:
        x = functional.embedding(ids, self.embedding) * self.scale + self.positions[: ids.shape[1]]
        return functional.dropout(x, DROPOUT)


def main(turns: Turns) -> None:
    job: TrainJob = turns.job
    pairs = Pairs(*job.corpus.sides("train"))
    batches = Batches([pairs], job.batch_tokens, SEED)
    # One epoch waits on the device, so the loop pays nothing for its data.
    place = partial(torch.as_tensor, device=job.device)
    epoch = [
        (place(batch.source), place(batch.target), batch.tokens)
        for batch in map(batches.batch, range(len(batches)))
    ]
    size = SPECIAL_IDS + len(list(read_lines(job.corpus.symbols)))
    model = Model(job.architecture, size + -size % 8).to(job.device)  # aligned for tensor cores
    optimizer = torch.optim.Adam(model.parameters(), 1e-4, (0.9, 0.98), fused=True)
    laps = TrainingLaps(turns, torch.get_device_module(job.device).synchronize)
    turns.begin()
    for update in count():
        source, target, tokens = epoch[update % len(epoch)]
        with torch.autocast(job.device, torch.bfloat16):
            logits = model(source, target[:, :-1]).flatten(0, 1)
            loss = functional.cross_entropy(
                logits, target[:, 1:].flatten(), ignore_index=PAD, label_smoothing=LABEL_SMOOTHING
            )
        optimizer.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimizer.step()
        laps.count(tokens)


if __name__ == "__main__":
    main(Turns())
