"""The routes. Their shapes, and those of their errors, are LibreTranslate's."""

import logging
from collections.abc import Sequence
from importlib.resources import files
from typing import Any

from aiohttp import web
from aiohttp.typedefs import Handler

from stillhouse.errors import UserError
from stillhouse.translation.server.batching import Batcher, Busy, Style
from stillhouse.translation.server.directions import Directions
from stillhouse.translation.server.origins import Origins
from stillhouse.translation.server.parameters import (
    MOST_BYTES,
    MOST_CHARACTERS,
    MOST_FIELDS,
    Texts,
    Translating,
    read_parameters,
)

logger = logging.getLogger(__name__)

DIRECTIONS, ORIGINS = web.AppKey("directions", Directions), web.AppKey("origins", Origins)

_PAGE_POLICY = (
    "default-src 'none'; script-src 'self'; connect-src 'self'; style-src 'unsafe-inline'; "
    "img-src data:; frame-ancestors 'none'"
)
_PREFLIGHT = {
    "Access-Control-Allow-Methods": "GET, POST",
    "Access-Control-Allow-Headers": "Authorization, Content-Type",
    "Access-Control-Max-Age": "3600",
}


def make_app(batchers: Sequence[Batcher], origins: Origins) -> web.Application:
    app = web.Application(
        middlewares=[_guard, _errors], client_max_size=MOST_BYTES, client_max_fields=MOST_FIELDS
    )
    app[DIRECTIONS], app[ORIGINS] = Directions(batchers), origins
    app.router.add_get("/", _file("page.html", "text/html"))
    app.router.add_get("/page.js", _file("page.js", "text/javascript"))
    app.router.add_get("/frontend/settings", _settings)
    app.router.add_get("/languages", _languages)
    app.router.add_post("/languages", _languages)  # as clients of LibreTranslate 1.2 ask
    app.router.add_post("/translate", _translate)
    app.router.add_post("/detect", _detect)
    return app


async def _translate(request: web.Request) -> web.Response:
    asked, directions = await read_parameters(request, Translating), request.app[DIRECTIONS]
    source, fields = asked.source, dict[str, list[Any]]()
    if source == "auto":
        source, probability = directions.source_of(asked.texts, asked.target)
        fields["detectedLanguage"] = [_detected(source, probability)] * len(asked.texts)
    found = [[text] for text in asked.texts]
    if batcher := directions.batcher(source, asked.target):
        style = Style(asked.format == "html", asked.alternatives + 1)
        found = await batcher.translate(asked.texts, style)
    fields["translatedText"] = [each[0] for each in found]
    if asked.alternatives:
        fields["alternatives"] = [list(dict.fromkeys(each))[1:] for each in found]
    one = isinstance(asked.q, str)
    return web.json_response({name: each[0] if one else each for name, each in fields.items()})


async def _detect(request: web.Request) -> web.Response:
    ranked = request.app[DIRECTIONS].rank((await read_parameters(request, Texts)).texts)
    return web.json_response([_detected(*each) for each in ranked.items()])


def _detected(language: str, probability: float) -> dict[str, Any]:
    return {"language": language, "confidence": round(100 * probability, 1)}


async def _languages(request: web.Request) -> web.Response:
    return web.json_response(request.app[DIRECTIONS].listing())


async def _settings(request: web.Request) -> web.Response:
    """Desktop and phone clients read these before they translate."""
    source, target, *_ = request.app[DIRECTIONS].listing()
    lacking = ("apiKeys", "keyRequired", "suggestions", "filesTranslation")
    return web.json_response(
        {
            **dict.fromkeys(lacking, False),
            "charLimit": MOST_CHARACTERS,
            "frontendTimeout": 500,
            "supportedFilesFormat": [],
            "language": {"source": source, "target": target},
        }
    )


def _file(name: str, content_type: str) -> Handler:
    text = (files(__package__) / name).read_text(encoding="utf-8")
    headers = {"Content-Security-Policy": _PAGE_POLICY}

    async def send(request: web.Request) -> web.Response:
        return web.Response(text=text, content_type=content_type, headers=headers)

    return send


@web.middleware
async def _guard(request: web.Request, handler: Handler) -> web.StreamResponse:
    origin = request.headers.get("Origin")
    if refusal := request.app[ORIGINS].refusal(request.host, origin):
        return _error(403, refusal)
    preflight = request.method == "OPTIONS"
    response = web.Response(status=204, headers=_PREFLIGHT) if preflight else await handler(request)
    if origin:
        response.headers.update({"Access-Control-Allow-Origin": origin, "Vary": "Origin"})
    return response


@web.middleware
async def _errors(request: web.Request, handler: Handler) -> web.StreamResponse:
    try:
        return await handler(request)
    except UserError as error:
        return _error(400, str(error))
    except Busy:
        return _error(429, "Slow down: too many requests are waiting.")
    except web.HTTPError as error:
        return _error(error.status, error.text or error.reason)
    except Exception:
        logger.exception("%s failed", request.path)
        return _error(500, "Cannot translate the text. The server's log has the cause.")


def _error(status: int, message: str) -> web.Response:
    return web.json_response({"error": message}, status=status)
