"""A run without Snakemake, whose jobs share this process and so take a fraction of the time."""

from argparse import Namespace
from pathlib import Path

from stillhouse.commands.check import open_experiment
from stillhouse.config.load import read_config
from stillhouse.running import job
from stillhouse.running.snapshot import Snapshot

SMALL = """
defaults:
  text: {merges: 20}
  model: {layers: 1, width: 8, feed_forward: 8, heads: 1}
  training: {updates: 2, batch_tokens: 256, validate_every: 2}
"""
GREEDY = "decodings: {greedy: {beam: 1}}\ntables: {main: {metrics: chrf}}\n"


def run_here(text=None, config="my.yaml", force=(), report=False):
    """Returns the kind of each step whose script was run. `force` names kinds to do again."""
    if text:
        Path(config).write_text(text, encoding="utf-8")
    folder, worked, load = open_experiment(config), [], job._script
    folder.claim(Path(config))
    plan, share = folder.plan, Namespace(threads=1, gpus=0, log=Path("log"))
    job._script = lambda name: worked.append(name) or load(name)
    try:
        for step in plan.steps.values():
            forced = Snapshot(read_config(Path(config)), forced=[step.key] * (step.kind() in force))
            job._run_step(forced, plan, step, share)
    finally:
        job._script = load
    folder = open_experiment(config)
    for name, output in folder.outputs.items():
        if not folder.is_current(output) and (report or name != "report.html"):
            job._run_output(plan, name)
    folder = open_experiment(config)
    for record in folder.outdated():
        folder.retire(record)
    return worked
