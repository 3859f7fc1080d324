import os
import socket

import pytest

from tests.corpora.datasets.server import running_site


@pytest.fixture(autouse=True)
def only_loopback(monkeypatch):
    """No test here can reach a real address, or pick up the developer's mirror or proxy."""
    resolve = socket.getaddrinfo

    def resolve_loopback(host, *arguments, **options):
        if host != "127.0.0.1":
            pytest.fail(f"a test tried to reach {host}")
        return resolve(host, *arguments, **options)

    monkeypatch.setattr(socket, "getaddrinfo", resolve_loopback)
    monkeypatch.setattr("pooch.core.time.sleep", lambda seconds: None)
    for name in list(os.environ):
        if name == "STILLHOUSE_MIRROR" or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)


@pytest.fixture
def site():
    with running_site() as site:
        yield site
