"""`fairseq-train`, with its updates counted."""

import sys
from typing import Any

from fairseq.trainer import Trainer
from fairseq_cli.train import cli_main

from benchmarks.jobs import LABEL_SMOOTHING, SEED, TrainJob, fairseq_options
from benchmarks.turns import TrainingLaps, Turns


def main(turns: Turns) -> None:
    job: TrainJob = turns.job
    laps, train_step = TrainingLaps(turns), Trainer.train_step

    def counted(trainer: Trainer, samples: list[Any]) -> Any:
        if not laps.updates:
            batches = len(trainer.get_train_iterator(1, load_dataset=False))
            trainer.lr_scheduler.total_num_update = job.epochs * batches
            turns.begin()
        output = train_step(trainer, samples)
        laps.count(sum(sample["ntokens"] for sample in samples))
        return output

    Trainer.train_step = counted
    options = f"""--cpu --seed {SEED} --max-tokens {job.batch_tokens} --num-workers 0
        --required-batch-size-multiple 1 --optimizer adam --adam-betas (0.9,0.98) --clip-norm 1
        --lr 0.003 --lr-scheduler polynomial_decay --warmup-updates 250 --total-num-update 1
        --max-epoch {job.epochs} --dropout {job.dropout}
        --criterion label_smoothed_cross_entropy --label-smoothing {LABEL_SMOOTHING}
        --disable-validation --no-epoch-checkpoints --no-progress-bar"""
    saving = ["--save-dir", str(job.out)] if job.out else ["--no-save"]
    sys.argv[1:] = [
        str(job.corpus.folder),
        *fairseq_options(job.architecture),
        *options.split(),
        *saving,
    ]
    cli_main()
    laps.finish()


if __name__ == "__main__":
    main(Turns())
