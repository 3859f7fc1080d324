import os
import re
import shutil
import signal
import subprocess
import time
from pathlib import Path

import psutil
import pytest

from stillhouse.files import read_json
from tests.workflow.running import MINIATURE, STILLHOUSE, call, scores, write_corpus

pytestmark = pytest.mark.slurm

PROFILE = ["--profile", "profiles/slurm", "--slurm-init-seconds-before-status-checks", "2"]
PROFILE += ["--seconds-between-status-checks", "1", "--latency-wait", "5"]
CORPUS = "corpora: {small: {languages: [de, en], train: small}}\n"
DISTILLING = """
systems:
  teacher: {data: small, text.style: classic, decodings: []}
  student: {data: {distilled_by: teacher}, export: true}
decodings: {greedy: {beam: 1}}
compute: {shards: 2}
"""
MODEL = ["--", "results/models/a/seed1"]


def jobs_in(folder, on_cluster):
    listing = call([*on_cluster, "scontrol", "--oneliner", "show", "job"], folder)
    return [line for line in listing.splitlines() if f"WorkDir={folder} " in line]


def training_in(folder):
    here = (each for each in psutil.process_iter(["cwd"]) if each.info["cwd"] == str(folder))
    return next(each for each in here if "stillhouse.running" in each.cmdline())


def is_told_to_end(process):
    pending = re.search(r"ShdPnd:\s*(\w+)", Path(f"/proc/{process.pid}/status").read_text())[1]
    return int(pending, 16) >> (signal.SIGTERM - 1) & 1


def test_a_teacher_and_its_student_complete_through_the_profile(tmp_path, on_cluster):
    write_corpus(tmp_path, "small", "town", 100)
    (tmp_path / "my.yaml").write_text(CORPUS + MINIATURE + DISTILLING)
    options = [*PROFILE, "--set-threads", "train=2", "translate=1", "--resources", "gpu=0"]
    call([*on_cluster, *STILLHOUSE, "run", "my.yaml", *options], tmp_path)
    scored = [(row["system"], row["decoding"]) for row in scores(tmp_path / "results")]
    assert sorted(scored) == [("student", "greedy"), ("student", "greedy-int8")]
    assert (tmp_path / "results/report.html").is_file()
    jobs = jobs_in(tmp_path, on_cluster)
    assert len(jobs) == len(list(tmp_path.glob("results/work/tra*/*/done")))
    assert all("mem=8000M" in job and "gpu" not in job.split("TRES=")[1].split()[0] for job in jobs)


@pytest.mark.parametrize(
    ("resources", "asked"),
    [(["train:runtime=9"], "--gpus=1"), (["train:gres=gpu:1", "train:gpu=0"], "--gres=gpu:1")],
)
def test_a_gpu_is_asked_for_and_one_that_does_not_work_is_an_error(
    tmp_path, on_cluster, resources, asked
):
    write_corpus(tmp_path, "small", "town", 100)
    (tmp_path / "my.yaml").write_text(CORPUS + MINIATURE + "systems: {a: {data: small}}")
    sbatch = tmp_path / "sbatch"
    sbatch.write_text(f'#!/bin/sh\necho "$@" > submitted\nexec {shutil.which("sbatch")} "$@"')
    sbatch.chmod(0o755)
    options = [*PROFILE, "--set-resources", *resources, "--retries", "0"]
    command = [*on_cluster, *STILLHOUSE, "run", "my.yaml", *options, *MODEL]
    call(command, tmp_path, succeeds=False, env={"PATH": f"{tmp_path}:{os.environ['PATH']}"})
    words = (tmp_path / "submitted").read_text().partition("--wrap")[0].split()
    assert [word for word in words if word.startswith(("--gpus", "--gres"))] == [asked]
    assert {"--nodes=1", "--signal=TERM@120"} <= set(words)
    (job,) = jobs_in(tmp_path, on_cluster)
    assert re.search(r"TresPer(Job|Node)=gres[:/]gpu:1", job)
    (log,) = tmp_path.glob("results/logs/train/*.log")
    assert re.search(r"on GPU [01]\n.*was given 1 GPU", log.read_text())


def test_a_training_past_its_time_limit_resumes_with_the_config_it_began_with(tmp_path, on_cluster):
    write_corpus(tmp_path, "small", "town", 100)
    system = "systems: {a: {data: small, training: {updates: 600, validate_every: 100}}}\n"
    config = tmp_path / "my.yaml"
    config.write_text(CORPUS + MINIATURE + system + "compute: {device: cpu, training_threads: 1}")
    command = [*on_cluster, *STILLHOUSE, "run", "my.yaml", *PROFILE, *MODEL]
    with (tmp_path / "printed").open("w") as printed:
        head = subprocess.Popen(command, cwd=tmp_path, stdout=printed, stderr=printed)
    try:
        deadline = time.monotonic() + 300
        while not any("dev BLEU" in p.read_text() for p in tmp_path.glob("results/logs/train/*")):
            assert time.monotonic() < deadline
            time.sleep(0.1)
        config.write_text("systems: [")
        training = training_in(tmp_path)
        training.suspend()  # so that it cannot finish before Slurm next looks at its limits
        # Brings the limit within the rule's early warning, which Slurm then sends.
        number = re.match(r"JobId=(\d+)", jobs_in(tmp_path, on_cluster)[0])[1]
        call([*on_cluster, "scontrol", "update", f"JobId={number}", "TimeLimit=2"], tmp_path)
        deadline = time.monotonic() + 60  # well before the limit itself
        while training.status() == psutil.STATUS_STOPPED and not is_told_to_end(training):
            assert time.monotonic() < deadline
            time.sleep(0.1)
        training.resume()
        assert head.wait(400) == 0, (tmp_path / "printed").read_text()
    finally:
        head.terminate()
    assert len(jobs_in(tmp_path, on_cluster)) == 2
    (log,) = tmp_path.glob("results/logs/train/*.log")
    assert re.search(r"(?i)resum\D*[1-9]", log.read_text())
    history = read_json(tmp_path / "results/models/a/seed1/history.json")
    assert [scored["update"] for scored in history["validations"]] == list(range(100, 601, 100))
    assert not list(tmp_path.glob("results/work/resume/*"))
