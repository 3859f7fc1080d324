"""Listening until a signal ends it."""

import gc
import logging
import socket
import sys

from aiohttp import web
from aiohttp.http import HttpProcessingError
from aiohttp.log import server_logger

from stillhouse.errors import UserError
from stillhouse.translation.server.api import DIRECTIONS
from stillhouse.translation.server.origins import is_loopback

_BACKLOG = 1024


def listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family, backlog=_BACKLOG)
    except (OSError, TypeError) as error:
        raise UserError(
            f"Cannot listen on {host}, port {port}: {error}. Choose another --port or --host."
        ) from None


def run(app: web.Application, listener: socket.socket) -> None:
    host, port, *_ = listener.getsockname()
    address = f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
    news = f"Translating {app[DIRECTIONS]} at {address} (Ctrl-C stops)"
    if not is_loopback(host):
        news += "\nAnyone who can reach this port can use it: there are no keys, and no TLS."
    server_logger.addFilter(_is_our_fault)
    gc.freeze()  # so that collecting each connection's garbage does not walk the vocabularies
    web.run_app(
        app,
        sock=listener,
        backlog=_BACKLOG,
        print=lambda _: print(news, file=sys.stderr),
        access_log=None,  # an address can hold a user's text
        handler_cancellation=True,
        shutdown_timeout=5,
    )


def _is_our_fault(record: logging.LogRecord) -> bool:
    """A malformed request has had its answer, and its traceback would quote it."""
    error = record.exc_info[1] if record.exc_info else None
    return not isinstance(error, HttpProcessingError | web.RequestPayloadError)
