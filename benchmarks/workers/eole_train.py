"""`eole train`, with its updates counted."""

from typing import Any

import torch
from eole import train_single
from eole.config.run import TrainConfig
from eole.constants import CorpusTask
from eole.inputters.dynamic_iterator import build_dynamic_dataset_iter
from eole.trainer import Trainer

from benchmarks.jobs import LABEL_SMOOTHING, SEED, TrainJob
from benchmarks.turns import TrainingLaps, Turns
from stillhouse.files import read_lines

LEARNING_RATE, WARM_UP = 0.003, 0.15


def configure(job: TrainJob, pairs: int, updates: int) -> TrainConfig:
    shape, corpus = job.architecture, job.corpus
    files = {
        "path_src": str(corpus.subwords("train")),
        "path_tgt": str(corpus.subwords("train", 1)),
    }
    model = {
        "architecture": "transformer",
        "layers": shape.encoder_layers,
        "hidden_size": shape.width,
        "transformer_ff": shape.feed_forward,
        "heads": shape.heads,
        "share_embeddings": True,
        "share_decoder_embeddings": True,
        "embeddings": {
            "word_vec_size": shape.width,
            "position_encoding_type": "SinusoidalInterleaved",
        },
    }
    training = {
        "model_path": str(job.out or "model"),
        "gpu_ranks": [] if job.device == "cpu" else [0],
        "compute_dtype": "bf16" if job.bf16 else "fp32",
        "use_amp": job.autocast,
        "batch_type": "tokens",
        "batch_size": job.batch_tokens,
        "normalization": "tokens",
        "bucket_size": pairs,
        "num_workers": 0 if job.device == "cpu" else 2,
        "optim": "adam",
        "adam_beta2": 0.98,
        "learning_rate": LEARNING_RATE,
        "decay_method": "cosine",
        "warmup_steps": max(1, round(WARM_UP * updates)),
        "train_steps": updates,
        "max_grad_norm": 1,
        # With Xavier's, the embeddings start too small to learn much in four epochs.
        "param_init_method": "normal",
        "param_init": shape.width**-0.5,
        "dropout": [job.dropout],
        "attention_dropout": [0.0],
        "label_smoothing": LABEL_SMOOTHING,
        "log_attention_entropy": False,
        "save_checkpoint_steps": 0,
    }
    return TrainConfig(
        data={"corpus": files},
        src_vocab=str(corpus.symbols),
        src_vocab_size=10**6,
        share_vocab=True,
        seed=SEED,
        model=model,
        training=training,
    )


def count_updates(job: TrainJob, pairs: int) -> int:
    """Eole knows no epochs, so we count the batches that it makes of one."""
    context = train_single.TrainingInitializer(configure(job, pairs, 1)).initialize()
    batches = build_dynamic_dataset_iter(
        context.config, context.transforms, context.vocabs, task=CorpusTask.TRAIN, device_id=-1
    )
    count = 0
    for batch, _ in batches:
        count, pairs = count + 1, pairs - len(batch["tgt"])
        if pairs <= 0:
            break
    return round(job.epochs * count)


def main(turns: Turns) -> None:
    job: TrainJob = turns.job
    pairs = len(list(read_lines(job.corpus.subwords("train"))))
    updates = count_updates(job, pairs) if job.out else 10_000
    laps = TrainingLaps(turns, torch.get_device_module(job.device).synchronize)
    train_step = Trainer._train_step

    def counted(
        trainer: Trainer, batches: Any, norm: int, total: Any, *rest: Any, step: int
    ) -> None:
        before = total.n_tokens
        train_step(trainer, batches, norm, total, *rest, step=step)
        laps.count(total.n_tokens - before)

    Trainer._train_step = counted
    turns.begin()
    train_single.main(configure(job, pairs, updates), -1 if job.device == "cpu" else 0)
    laps.finish()


if __name__ == "__main__":
    main(Turns())
