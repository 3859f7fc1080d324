import os
import re
import signal
import time

import pytest

from tests.workflow.running import STILLHOUSE, call, run
from tests.workflow.soak import prepare, soak, start


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.mark.slow
def test_a_run_that_is_killed_again_and_again_ends_like_a_calm_one(tmp_path):
    counts = soak(tmp_path, kills=3, seed=2, updates=200, longest_wait=7)
    assert counts["SIGKILL"] == counts["SIGTERM"] == counts["SIGINT"] == 1
    assert counts["finished"] >= 1


def test_a_live_run_is_left_alone_and_a_stopped_one_saves_and_resumes(tmp_path):
    folder, log = prepare(tmp_path / "run", updates=100_000), tmp_path / "log"
    config = folder / "my.yaml"
    config.write_text(config.read_text().replace("save_minutes: 0.005", "save_minutes: 60"))

    def logged():
        return "".join(path.read_text() for path in folder.glob("results/logs/train/*"))

    for number, sign in ((signal.SIGTERM, "dev BLEU"), (signal.SIGINT, "Resuming")):
        with log.open("w") as file:
            process = start(folder, file)
        try:
            wait_for(lambda sign=sign: sign in logged())
            if number == signal.SIGTERM:
                assert "another run is working in results" in run(folder, succeeds=False)
                status = call([*STILLHOUSE, "status", "my.yaml"], folder)
                assert re.search(r"train teacher, seed 1 \(update [\d,]+/100,000, dev BLEU", status)
            process.send_signal(number)
            assert process.wait(60) != 0
            assert "The same command carries on" in log.read_text()
            with pytest.raises(ProcessLookupError):  # no job is left behind
                os.killpg(process.pid, 0)
        finally:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)
        assert list(folder.glob("results/work/resume/*/*"))
        assert not list(folder.glob("results/models/*/*"))
