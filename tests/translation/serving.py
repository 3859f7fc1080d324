"""A real `stillhouse serve` on a free loopback port."""

import re
import subprocess
import sys
from contextlib import contextmanager

COMMAND = [sys.executable, "-m", "stillhouse"]


@contextmanager
def serving(*arguments, command=COMMAND, **options):
    """Yields its address. It must stop cleanly, and have logged nothing."""
    words = [*command, "serve", *arguments, "--port", "0"]
    with subprocess.Popen(words, stderr=subprocess.PIPE, text=True, **options) as server:
        try:
            line = server.stderr.readline()
            address = re.search(r"http://127\.0\.0\.1:\d+", line)
            assert address, line
            yield address[0]
        finally:
            server.terminate()
        assert (server.stderr.read(), server.wait()) == ("", 0)
