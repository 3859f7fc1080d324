"""Runs the workflow as a user does, on experiments small enough for a test."""

import csv
import os
import re
import subprocess
import sys
from itertools import islice
from pathlib import Path

from stillhouse.corpora.datasets import read_origin
from stillhouse.corpora.pair_files import write_pairs
from stillhouse.corpora.settings import Origin

STILLHOUSE = [sys.executable, "-m", "stillhouse"]
SNAKEMAKE = [sys.executable, "-m", "snakemake"]
# The tests of GPU scheduling set this themselves.
ON_CPU = {"CUDA_VISIBLE_DEVICES": ""}

MINIATURE = """
defaults:
  text: {merges: 60}
  model: {layers: 2, width: 16, feed_forward: 16, heads: 2}
  training: {updates: 20, batch_tokens: 256, validate_every: 10}
"""


def call(command, folder, *, succeeds=True, env=None, stdin=None):
    """Returns what the command printed."""
    done = subprocess.run(
        [str(word) for word in command],
        cwd=folder,
        env=os.environ | ON_CPU | (env or {}),
        input=stdin,
        capture_output=True,
        text=True,
        timeout=900,
    )
    assert (done.returncode == 0) == succeeds, done.stdout + done.stderr
    assert "Traceback" not in done.stderr, done.stderr
    return done.stdout + done.stderr


def run(folder, *options, **keywords):
    return call([*STILLHOUSE, "run", "my.yaml", "--cores", "2", *options], folder, **keywords)


def planned_jobs(folder, *options):
    """How many jobs of each rule a run would start."""
    counts = dict(re.findall(r"^(\w+) +(\d+)$", run(folder, "-n", *options), re.MULTILINE))
    return {rule: int(count) for rule, count in counts.items() if rule not in ("all", "total")}


def generated_pairs(domain, count, split="train"):
    origin = Origin(dataset="generated", name=domain, languages=("de", "en"))
    return list(islice(read_origin(origin, {})[split], count))


def write_corpus(folder, prefix, domain, count, split="train"):
    write_pairs(generated_pairs(domain, count, split), Path(folder), prefix, ("de", "en"))


def scores(output):
    with (output / "tables/scores.csv").open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))
