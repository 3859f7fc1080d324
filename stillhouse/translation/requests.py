"""Batching: each sentence asks the model for as much as it needs, and all ask together."""

from collections.abc import Generator, Sequence
from typing import NamedTuple

from stillhouse.backends.protocol import Backend, Translation


class Request(NamedTuple):
    texts: Sequence[str]
    n_best: int = 1


# A procedure that yields requests, is sent each text's translations, and returns a T.
type Asking[T] = Generator[Request, list[list[Translation]], T]


def answer[T](procedures: Sequence[Asking[T]], backend: Backend) -> list[T]:
    """Runs the procedures in rounds. Each distinct text is translated once."""
    results: dict[int, T] = {}
    answers: dict[int, list[list[Translation]] | None] = dict.fromkeys(range(len(procedures)))
    found: dict[int, dict[str, list[Translation]]] = {}
    while answers:
        requests: dict[int, Request] = {}
        for number, sent in answers.items():
            try:
                requests[number] = procedures[number].send(sent)  # type: ignore[arg-type]
            except StopIteration as stop:
                results[number] = stop.value
        for n_best in sorted({request.n_best for request in requests.values()}):
            wanted = (t for each in requests.values() if each.n_best == n_best for t in each.texts)
            known = found.setdefault(n_best, {})
            if texts := [text for text in dict.fromkeys(wanted) if text not in known]:
                known.update(zip(texts, backend.translate(texts, n_best), strict=True))
        answers = {n: [found[each.n_best][t] for t in each.texts] for n, each in requests.items()}
    return [results[number] for number in range(len(procedures))]
