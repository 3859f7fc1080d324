"""Keeping other sites' pages out: any page in the user's browser can send requests to loopback."""

from collections.abc import Sequence
from functools import lru_cache
from ipaddress import ip_address

from yarl import URL

from stillhouse.errors import UserError


class Origins:
    def __init__(self, host: str, allowed: Sequence[str]) -> None:
        self._allowed = {_origin(address) for address in allowed}
        self._names = {origin.host for origin in self._allowed}
        self._loopback = is_loopback(host)
        self.refusal = lru_cache(256)(self._refusal)

    def _refusal(self, host: str, origin: str | None) -> str | None:
        """Why a request with these Host and Origin headers is refused, if it is."""
        ours, theirs = _parsed(f"http://{host}"), _parsed(origin or "")
        # A site can point its own name at 127.0.0.1, and is then no other origin: DNS rebinding.
        if self._loopback and not is_loopback(ours.host or "") and ours.host not in self._names:
            return f"This server does not answer as {host}. Start it with --allow-origin to."
        # Browser extensions and desktop apps, which the user installed, have schemes of their own.
        if origin is None or theirs.scheme not in ("", "http", "https"):
            return None
        if origin.partition("://")[2] == host or theirs in self._allowed:
            return None
        return f"Pages from {origin} may not use this server. Start it with --allow-origin if so."


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host.lower().removesuffix(".").rpartition(".")[2] == "localhost"


def _parsed(address: str) -> URL:
    try:
        url = URL(address)
        return url if url.host else URL()
    except ValueError:
        return URL()


def _origin(address: str) -> URL:
    if (url := _parsed(address)).scheme not in ("http", "https"):
        raise UserError(f"--allow-origin takes an address like https://example.org, not {address}.")
    return url.origin()
