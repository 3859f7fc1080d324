import errno
import fcntl
import os
import subprocess
import sys

import pytest

from stillhouse.errors import UserError
from stillhouse.running.locks import lock


def test_a_lock_is_held_until_its_process_is_killed(tmp_path):
    path = tmp_path / "new/run"
    code = (
        "import pathlib, sys; from stillhouse.running.locks import lock\n"
        "with lock(pathlib.Path(sys.argv[1])): print(flush=True); input()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", code, path], **pipes) as holder:
        holder.stdout.readline()
        with pytest.raises(BlockingIOError):
            lock(path, wait=False)
        holder.kill()
    with lock(path, wait=False), pytest.raises(BlockingIOError):
        lock(path, wait=False)


@pytest.mark.parametrize("number", [errno.ENOSYS, errno.ENOLCK, errno.EOPNOTSUPP])
def test_a_file_system_without_flock_is_refused(tmp_path, monkeypatch, number):
    def flock(*_):
        raise OSError(number, os.strerror(number))

    monkeypatch.setattr(fcntl, "flock", flock)
    with pytest.raises(UserError, match="file system with `flock`"):
        lock(tmp_path / "run")
