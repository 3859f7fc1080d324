"""A real one-node Slurm with two stand-in GPUs, in a network namespace that has only loopback."""

import os
import shutil
import socket
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

CONFIG_FOLDER = Path("/etc/slurm")  # Snakemake's plugin drops SLURM_CONF
DAEMONS = ("slurmd", "slurmctld", "munged")


def slurm_conf(folder):
    host = socket.gethostname().partition(".")[0]
    settings = {
        "ClusterName": "stillhouse",
        "SlurmctldHost": f"{host}(127.0.0.1)",
        "SlurmUser": "root",
        "AuthInfo": f"socket={folder}/munge.sock",
        "CommunicationParameters": "NoCtldInAddrAny,NoInAddrAny",
        "StateSaveLocation": folder / "state",
        "SlurmdSpoolDir": folder / "spool",
        **{f"{name.title()}PidFile": folder / f"{name}.pid" for name in DAEMONS[:2]},
        **{f"{name.title()}LogFile": folder / f"{name}.log" for name in DAEMONS[:2]},
        "ProctrackType": "proctrack/linuxproc",
        "MpiDefault": "none",
        "MailProg": "/bin/true",
        "MinJobAge": 3600,
        "SelectType": "select/cons_tres",
        "SelectTypeParameters": "CR_Core_Memory",
        "SlurmdParameters": "config_overrides",
        "SchedulerParameters": "batch_sched_delay=0,sched_interval=1",
        "ReturnToService": 2,
        "GresTypes": "gpu",
        "NodeName": f"{host} NodeAddr=127.0.0.1 CPUs=4 RealMemory=32000 Gres=gpu:standin:2",
        "PartitionName": "main Nodes=ALL Default=YES State=UP",
    }
    return "".join(f"{key}={value}\n" for key, value in settings.items())


def start(folder):
    folder.chmod(0o755)
    for name in ("state", "spool"):
        (folder / name).mkdir()
    for number in range(2):
        subprocess.run(["mknod", folder / f"gpu{number}", "c", "1", "3"], check=True)
    (CONFIG_FOLDER / "slurm.conf").write_text(slurm_conf(folder))
    (CONFIG_FOLDER / "gres.conf").write_text(f"Name=gpu Type=standin File={folder}/gpu[0-1]\n")
    commands = [
        "ip link set lo up",
        "ip address add 127.0.0.2/8 dev lo",  # with one address the daemons' look-up fails
        "mungekey --create --keyfile=$PWD/key",
        "munged --key-file=$PWD/key --socket=$PWD/munge.sock --pid-file=$PWD/munged.pid"
        " --log-file=$PWD/munged.log --seed-file=$PWD/seed",
        "slurmctld -c",
        "slurmd -c",
    ]
    subprocess.run(["unshare", "--net", "sh", "-c", " && ".join(commands)], cwd=folder, check=True)
    return ["nsenter", "--net", "--target", (folder / "munged.pid").read_text().strip()]


def stop(folder):
    for name in DAEMONS:
        with suppress(FileNotFoundError, psutil.Error):
            daemon = psutil.Process(int((folder / f"{name}.pid").read_text()))
            if daemon.name() == name:
                daemon.terminate()
                daemon.wait(10)
    for name in ("slurm.conf", "gres.conf"):
        (CONFIG_FOLDER / name).unlink(missing_ok=True)


@pytest.fixture(scope="session")
def on_cluster():
    """The words that run a command on the cluster's login node."""
    if os.geteuid() or not shutil.which("slurmctld"):
        pytest.fail("needs root, and Debian's slurm-wlm, munge and iproute2")
    if any((CONFIG_FOLDER / name).exists() for name in ("slurm.conf", "gres.conf")):
        pytest.fail(f"{CONFIG_FOLDER} holds a cluster's settings, which this test would replace")
    with tempfile.TemporaryDirectory() as folder:
        try:
            inside = start(Path(folder))
            yield inside
            subprocess.run([*inside, "scancel", "--partition", "main"], check=True)
        finally:
            stop(Path(folder))
