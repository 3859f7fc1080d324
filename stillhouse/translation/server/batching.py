"""Requests that arrive while a model is busy are translated together."""

import asyncio
from collections import deque
from dataclasses import dataclass
from itertools import islice

from stillhouse.translation.translator import Translator

# A batch takes no further request past this many characters, so that the first is answered soon.
BATCH_CHARACTERS = 20_000
# A batch starts beside another once it has its share of this many texts: small ones waste time.
TEXTS_AT_ONCE = 24
WAITING_CHARACTERS, WAITING_REQUESTS = 2_000_000, 2_000

Answer = list[list[str]]  # for each text, its translations, best first


class Busy(Exception):
    """Too much is waiting for the model already."""


@dataclass(frozen=True)
class Style:
    """What requests must agree on to share a batch."""

    html: bool
    n_best: int


@dataclass(frozen=True)
class _Request:
    texts: list[str]
    style: Style
    characters: int
    answer: asyncio.Future[Answer]


class Batcher:
    """One translator's queue, with up to `at_once` batches under way."""

    def __init__(self, translator: Translator, at_once: int = 1) -> None:
        self.translator, self._at_once = translator, at_once
        self._waiting: deque[_Request] = deque()
        self._characters = 0
        self._running: set[asyncio.Task[None]] = set()

    async def translate(self, texts: list[str], style: Style) -> Answer:
        if self._characters >= WAITING_CHARACTERS or len(self._waiting) >= WAITING_REQUESTS:
            raise Busy
        request = _Request(texts, style, sum(len(text) + 1 for text in texts), asyncio.Future())
        self._waiting.append(request)
        self._characters += request.characters
        self._start()
        return await request.answer

    def _start(self) -> None:
        if self._waiting and len(self._running) < self._at_once:
            texts = sum(len(request.texts) for request in islice(self._waiting, TEXTS_AT_ONCE))
            if not self._running or texts * self._at_once >= TEXTS_AT_ONCE:
                self._running.add(asyncio.create_task(self._work(self._next_batch())))

    async def _work(self, batch: list[_Request]) -> None:
        for style in dict.fromkeys(request.style for request in batch):
            await self._answer([request for request in batch if request.style == style])
        self._running.discard(asyncio.current_task())
        self._start()

    def _next_batch(self) -> list[_Request]:
        batch, before = [], self._characters
        while self._waiting and before - self._characters < BATCH_CHARACTERS:
            request = self._waiting.popleft()
            self._characters -= request.characters
            if not request.answer.cancelled():  # its client has hung up
                batch.append(request)
        return batch

    async def _answer(self, batch: list[_Request]) -> None:
        texts = [text for request in batch for text in request.texts]
        try:
            found = iter(await asyncio.to_thread(self._translate, texts, batch[0].style))
        except Exception as error:
            if len(batch) > 1:  # only the request that is at fault may fail
                for request in batch:
                    await self._answer([request])
            elif not batch[0].answer.cancelled():
                batch[0].answer.set_exception(error)
            return
        for request in batch:
            answer = list(islice(found, len(request.texts)))
            if not request.answer.cancelled():
                request.answer.set_result(answer)

    def _translate(self, texts: list[str], style: Style) -> Answer:
        count = min(style.n_best, self.translator.backend.options.search.beam)
        found = self.translator.n_best(texts, count, html=style.html)
        return [[translation.text for translation in each] for each in found]
