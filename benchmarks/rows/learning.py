"""What an update teaches: dev loss after as many updates as fairseq, with the same settings."""

import json
import math
import re
import subprocess
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import torch

from benchmarks.bench import Bench
from benchmarks.contenders import binarised
from benchmarks.corpora import multi30k
from benchmarks.environments import FAIRSEQ
from benchmarks.jobs import SEED, fairseq_options
from benchmarks.race import environment
from benchmarks.results import Comparison, Figure
from stillhouse.model.settings import PRESETS, Training
from stillhouse.model.training.batching import Pairs
from stillhouse.model.training.loop import Session, train
from stillhouse.text.vocabulary import Vocabulary

# The papers' kind of model, at a quarter of their width.
DEEP = replace(PRESETS["tiny"], encoder_layers=6, decoder_layers=6, norm="post")
SETTINGS = Training("adam", 0.001, 300, 0.0001, 0, batch_tokens=1024, dropout=0.2)


def against_fairseq(bench: Bench) -> Iterator[Comparison]:
    updates = bench.size(600, 2)
    settings = replace(SETTINGS, updates=updates, validate_every=updates)
    ours, theirs = (math.exp(loss(bench, settings)) for loss in (_ours, _fairseqs))
    work = f"Dev set after {updates} updates, 6+6 post-norm"
    yield Comparison(work, "perplexity", Figure("", ours), Figure("fairseq", theirs))


def _ours(bench: Bench, settings: Training) -> float:
    corpus = multi30k(bench)
    size = len(Vocabulary.load(corpus.folder).target)
    pairs, dev = (Pairs(*corpus.sides(split)) for split in ("train", "dev"))
    torch.set_num_threads(bench.threads)
    _, history = train(
        DEEP, (size, size), settings, None, [pairs], dev, SEED, parent=None,
        dev_scores=lambda model: {"bleu": 0.0}, report=lambda progress: None,
        session=Session("cpu", Path("state"), "", math.inf),
    )  # fmt: skip
    return history.validations[-1].dev_loss


def _fairseqs(bench: Bench, settings: Training) -> float:
    options = f"""--cpu --seed {SEED} --max-tokens {settings.batch_tokens} --num-workers 0
        --required-batch-size-multiple 1 --optimizer adam --adam-betas (0.9,0.98) --adam-eps 1e-9
        --lr {settings.learning_rate} --lr-scheduler inverse_sqrt --clip-norm {settings.clip_norm}
        --warmup-updates {settings.warmup_updates} --max-update {settings.updates}
        --dropout {settings.dropout} --weight-decay {settings.weight_decay}
        --criterion label_smoothed_cross_entropy --label-smoothing {settings.label_smoothing}
        --no-save --log-format json"""
    program = FAIRSEQ.python(bench).with_name("fairseq-train")
    data = binarised(bench, multi30k(bench)).folder
    command = [str(program), str(data), *fairseq_options(DEEP), *options.split()]
    log = subprocess.check_output(command, env=environment(bench), cwd=bench.work, text=True)
    last = json.loads(re.findall(r"\{.*valid_nll_loss.*\}", log)[-1])
    return float(last["valid_nll_loss"]) * math.log(2)
