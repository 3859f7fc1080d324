"""Sharing out GPUs, with a stand-in for nvidia-smi."""

import os
import re
import tempfile
import threading
from dataclasses import replace

import pytest
import torch
from safetensors.torch import load_file

from stillhouse import Translator
from stillhouse.config.experiment import Compute
from stillhouse.config.load import load_config
from stillhouse.errors import UserError
from stillhouse.plan.build import build_plan
from stillhouse.running.gpus import check_cuda, claimed, local_pool, visible_gpus
from stillhouse.running.job import Job
from stillhouse.running.resources import Resources
from stillhouse.running.snapshot import Snapshot
from stillhouse.training.launch import launch_stage
from tests.plan.planning import plan_of
from tests.workflow.running import MINIATURE, run, scores, write_corpus

CORPUS = "corpora: {small: {languages: [de, en], train: small}}\n"


@pytest.fixture
def four_gpus(tmp_path, monkeypatch):
    program = tmp_path / "bin/nvidia-smi"
    program.parent.mkdir()
    lines = "".join(f"echo 'GPU {n}: Stand-in (UUID: GPU-{n}abc)'\n" for n in range(4))
    program.write_text(f"#!/bin/sh\n{lines}")
    program.chmod(0o755)
    monkeypatch.setenv("PATH", f"{program.parent}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))


@pytest.mark.parametrize(
    ("allowed", "expected"),
    [("3,1", ["3", "1"]), ("", []), ("-1", []), ("1,7,2", ["1"]), ("GPU-2a", ["GPU-2a"])],
)
def test_gpus_stay_within_the_users_choice(four_gpus, monkeypatch, allowed, expected):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", allowed)
    assert visible_gpus() == expected


def test_the_pool_is_what_was_asked_for(four_gpus, monkeypatch):
    assert local_pool(Compute(), None) == ["0", "1", "2", "3"]
    assert local_pool(Compute(), 2) == ["0", "1"]
    assert local_pool(Compute(), 0) == local_pool(Compute(device="cpu"), None) == []
    with pytest.raises(UserError, match="asks for 5 GPU"):
        local_pool(Compute(), 5)
    with pytest.raises(UserError, match="gpus_per_training"):
        local_pool(Compute(gpus_per_training=2), 1)
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    assert local_pool(Compute(), None) == []
    with pytest.raises(UserError, match="device: cuda"):
        local_pool(Compute(device="cuda"), None)


def test_jobs_spread_before_they_share_and_wait_when_all_is_taken(four_gpus):
    pool, late = ["3", "1"], []

    def wait():
        with claimed(pool, 1, 2) as gpus:
            late.extend(gpus)

    waiting = threading.Thread(target=wait)
    with claimed(pool, 1, 2) as first, claimed(pool, 1, 2) as second, claimed(pool, 2, 2) as both:
        assert (first, second, both) == (["3"], ["1"], ["3", "1"])
        waiting.start()
        waiting.join(0.2)
        assert not late
    waiting.join()
    assert late == ["3"]


def test_a_gpu_is_locked_by_its_uuid_whatever_it_is_called(four_gpus, tmp_path):
    with claimed(["0"], 1, 1):
        with claimed(["GPU-0a", "GPU-1a"], 1, 1) as gpus:
            assert gpus == ["GPU-1a"]
        # What another Slurm allocation on this node sees.
        listing = "GPU 0: Stand-in (UUID: GPU-3abc)\nGPU 1: Stand-in (UUID: GPU-2abc)"
        (tmp_path / "bin/nvidia-smi").write_text(f"#!/bin/sh\necho '{listing}'")
        with claimed(["0", "1"], 1, 1) as gpus:
            assert gpus == ["0"]


@pytest.mark.parametrize(
    ("error", "advice"),
    [
        ("CUDA error: no kernel image is available\nFor debugging", "available. Install a build"),
        ("The NVIDIA driver on your system is too old.", "too old. Install a build"),
        ("CUDA error: out of memory", "End the other programs"),
    ],
)
def test_a_gpu_that_is_counted_but_runs_no_kernel_is_refused(toy, monkeypatch, error, advice):
    ones = torch.ones

    def failing(*size, device=None, **options):
        if str(device).startswith("cuda"):
            raise RuntimeError(error)
        return ones(*size, device=device, **options)

    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch, "ones", failing)
    with pytest.raises(UserError, match=f"{advice}.*--resources gpu=0"):
        check_cuda(1)
    with pytest.raises(UserError, match=f"{advice}.*device cpu"):
        Translator.load(toy)


@pytest.mark.parametrize(
    ("gres", "device", "expected"),
    [
        ("gpu", "auto", 1),
        ("gpu:2", "auto", 2),
        ("gpu:a100", "auto", 1),
        ("gpu:3g.20gb:4", "cuda", 4),
        ("gpu:1", "cpu", 0),
        ("tmpspace:10", "auto", 0),
    ],
)
def test_gpus_that_gres_reserves_are_used(tmp_path, monkeypatch, gres, device, expected):
    monkeypatch.chdir(tmp_path)
    plan = plan_of(f"systems: {{a: {{data: town, export: true}}}}\ncompute: {{device: {device}}}")
    resources, given = Resources(plan, Snapshot({}, gpus=[])), {"gpu": 0, "gres": gres}
    assert resources.gpus_given(plan.published["models/a/seed1"], given) == expected
    assert resources.gpus_given(plan.results[1].scores[0].translation, given) == 0  # of the export


@pytest.mark.skipif(torch.cuda.is_available(), reason="needs GPUs that PyTorch cannot use")
def test_jobs_get_a_gpu_that_is_free_and_never_fall_back_to_the_cpu(four_gpus, tmp_path):
    write_corpus(tmp_path, "small", "town", 100)
    (tmp_path / "my.yaml").write_text(CORPUS + "seeds: [1, 2]\nsystems: {a: {data: small}}")
    env = {"CUDA_VISIBLE_DEVICES": "3,1", "TMPDIR": str(tmp_path)}
    printed = run(tmp_path, "--resources", "gpu=3", succeeds=False, env=env)
    assert "asks for 3 GPU(s), and 2 can be seen" in printed
    assert not (tmp_path / "results").exists()
    with claimed(["3"], 1, 1):  # as a job that is running does
        printed = run(tmp_path, "--resources", "gpu=2", "--keep-going", succeeds=False, env=env)
    assert re.findall(r"on GPU (\d)", printed) == ["1", "1"]
    assert printed.count("--resources gpu=0") == 2
    assert not (tmp_path / "results/models").exists()


def test_two_ranks_train_the_model_that_one_does(tmp_path, monkeypatch):
    write_corpus(tmp_path, "small", "town", 100)
    training = "{updates: 6, accumulate: 2, precision: float32, optimizer: adam, warmup_updates: 1}"
    system = f"systems: {{a: {{data: small, permute: true, training: {training}}}}}"
    (tmp_path / "my.yaml").write_text(CORPUS + MINIATURE + system)
    run(tmp_path, "--", "results/models/a/seed1")
    monkeypatch.chdir(tmp_path)
    plan = build_plan(load_config(tmp_path / "my.yaml"))
    job = Job(
        plan, plan.published["models/a/seed1"], tmp_path, 1, 0, tmp_path / "log", tmp_path / "state"
    )
    launch_stage(replace(job, out=tmp_path / "two"), ranks=2)
    one, two = (load_file(f"{f}/model.safetensors") for f in ("results/models/a/seed1", "two"))
    # A key's bias has no true gradient, and Adam turns its rounding errors into steps.
    for name in (name for name in one if not name.endswith("key_value.bias")):
        torch.testing.assert_close(two[name], one[name], atol=1e-4, rtol=0)


@pytest.mark.gpu
@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
def test_the_workflow_trains_and_translates_on_a_gpu_that_it_finds(tmp_path):
    write_corpus(tmp_path, "small", "town", 300)
    learner = "model.width: 64, training: {updates: 400, validate_every: 200}"
    systems = f"systems: {{a: {{data: small, permute: true, {learner}}}}}\n"
    decodings = "decodings: {both: {variations: 2}}\ncompute: {jobs_per_gpu: 2}"
    (tmp_path / "my.yaml").write_text(CORPUS + MINIATURE + systems + decodings)
    run(tmp_path, env={"CUDA_VISIBLE_DEVICES": os.environ.get("CUDA_VISIBLE_DEVICES", "0")})
    (row,) = scores(tmp_path / "results")
    assert torch.cuda.get_device_name(0) in row["hardware"]
    assert float(row["chrf"]) > 15  # about 29 on a CPU
