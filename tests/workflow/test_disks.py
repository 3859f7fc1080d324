"""A disk that cannot be written to. `call` fails on any traceback."""

import subprocess

import pytest

from stillhouse.running.installed import WORKFLOW
from tests.workflow.running import SNAKEMAKE, STILLHOUSE, call

ISOLATED = ["unshare", "--map-root-user", "--mount"]
RUN = [*STILLHOUSE, "run", "default"]


@pytest.fixture
def on_disk(tmp_path):
    """Runs a command on a small disk of its own, after a shell command has spoiled that."""
    mount = f"mount -t tmpfs -o size=64k none '{tmp_path}' && cd '{tmp_path}'"
    if subprocess.run(["sh", "-c", '"$@"', "-", *ISOLATED, "sh", "-c", mount]).returncode:
        pytest.skip("needs to mount a tmpfs in a namespace")

    def run(spoil, command):
        script = f'{mount} && {{ {spoil}; }} 2>/dev/null; exec "$@"'
        return call([*ISOLATED, "sh", "-c", script, "-", *command], tmp_path, succeeds=False)

    return run


def test_a_read_only_folder_is_named(on_disk):
    printed = on_disk('mount -o remount,bind,ro "$PWD"', [*RUN, "-n"])
    assert ".snakemake: Read-only file system. Work in a folder that you can write to." in printed


@pytest.mark.parametrize("command", [RUN, [*SNAKEMAKE, "-s", WORKFLOW / "Snakefile", "-c1"]])
def test_a_full_disk_is_named(on_disk, command):
    assert "Error: No space left on device. Free some" in on_disk("cat /dev/zero > big", command)
