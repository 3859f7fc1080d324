"""Kills a run at random moments, and compares what it ends with to an undisturbed run.

python -m tests.workflow.soak --kills 50
"""

import argparse
import os
import random
import shutil
import signal
import subprocess
import tempfile
from collections import Counter
from contextlib import suppress
from pathlib import Path

from stillhouse.files import sha256
from tests.workflow.running import MINIATURE, ON_CPU, STILLHOUSE, run, scores, write_corpus

CONFIG = f"""
corpora:
  small: {{languages: [de, en], train: small}}
  large: {{languages: [de, en], train: large}}
{MINIATURE}
systems:
  teacher:
    data: small
    helper: large
    permute: true
    training: {{updates: UPDATES, validate_every: 100, average: 2}}
    decodings: []
  student:
    data: {{distilled_by: teacher}}
    model.layers: 1
    training: {{updates: UPDATES, validate_every: 100, patience: 3}}
decodings: {{beam: {{beam: 2}}}}
compute: {{shards: 2, training_threads: 1, translation_threads: 1, save_minutes: 0.005}}
"""
SIGNALS = (signal.SIGKILL, signal.SIGTERM, signal.SIGINT)


def prepare(folder, updates):
    folder.mkdir()
    write_corpus(folder, "small", "town", 120)
    write_corpus(folder, "large", "country", 200)
    (folder / "my.yaml").write_text(CONFIG.replace("UPDATES", str(updates)))
    return folder


def start(folder, log):
    command = [*STILLHOUSE, "run", "my.yaml", "--cores", "2"]
    return subprocess.Popen(
        command,
        cwd=folder,
        env=os.environ | ON_CPU,
        stdout=log,
        stderr=log,
        start_new_session=True,
        # A shell's background job ignores SIGINT, and would pass that on.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )


def outcome(folder):
    output = folder / "results"
    patterns = ("models/*/*/model.safetensors", "distilled/**/train.*", "translations/**/*.txt")
    files = {str(p.relative_to(output)): sha256(p) for glob in patterns for p in output.glob(glob)}
    assert len(files) == 5, files
    assert (output / "report.html").is_file()
    assert not list(output.glob("work/resume/*"))
    return files, [(row["system"], row["bleu"], row["chrf"]) for row in scores(output)]


def soak(root, kills, seed, updates, longest_wait):
    """Returns how often each signal was sent, and how many runs were finished and compared."""
    calm = prepare(root / "calm", updates)
    run(calm)
    expected, dice, counts = outcome(calm), random.Random(seed), Counter()
    folder = prepare(root / "troubled", updates)
    sent = 0
    with (root / "troubled.log").open("w") as log:
        while True:
            process = start(folder, log)
            try:
                code = process.wait(dice.uniform(0.3, longest_wait) if sent < kills else 600)
            except subprocess.TimeoutExpired:
                assert sent < kills, f"the last run hangs: see {log.name}"
                # The whole group, as from a terminal or a cluster, or the head alone.
                send, number = dice.choice((os.killpg, os.kill)), SIGNALS[sent % len(SIGNALS)]
                with suppress(ProcessLookupError):
                    send(process.pid, number)
                process.wait(60)
                counts[number.name] += 1
                sent += 1
                continue
            assert code == 0, f"a run that nobody disturbed failed: see {log.name}"
            assert outcome(folder) == expected
            counts["finished"] += 1
            if sent == kills:
                break
            shutil.rmtree(folder)
            prepare(folder, updates)
    counts["resumed"] = (root / "troubled.log").read_text().lower().count("resum")
    return counts


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=50)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    root = Path(tempfile.mkdtemp(prefix="stillhouse-soak-"))
    result = soak(root, arguments.kills, arguments.seed, updates=1500, longest_wait=7)
    print(f"Identical to the undisturbed run: {dict(result)}")
    shutil.rmtree(root)
