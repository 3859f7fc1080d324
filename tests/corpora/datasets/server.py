"""A web server on loopback, which answers as each test tells it to."""

from contextlib import contextmanager
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread


@dataclass
class Answer:
    body: bytes = b""
    status: int = 200
    length: int | None = None  # the length to announce; unset, closing the connection ends it


@dataclass
class Site:
    url: str
    answers: dict[str, list[Answer]] = field(default_factory=dict)  # the last one repeats
    requests: list[str] = field(default_factory=list)

    def serve(self, path, *answers):
        self.answers[path] = [
            Answer(answer, length=len(answer)) if isinstance(answer, bytes) else answer
            for answer in answers
        ]
        return self.url + path

    def answer(self, path):
        self.requests.append(path)
        answers = self.answers.get(path, [Answer(status=404)])
        return answers.pop(0) if len(answers) > 1 else answers[0]


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        answer = self.server.site.answer(self.path)
        self.send_response(answer.status)
        if answer.length is not None:
            self.send_header("Content-Length", str(answer.length))
        self.end_headers()
        self.wfile.write(answer.body)

    do_CONNECT = do_GET  # as a proxy it passes nothing on

    def log_message(self, *_):
        pass


@contextmanager
def running_site():
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.site = Site(f"http://127.0.0.1:{server.server_port}")
        thread = Thread(target=server.serve_forever, args=[0.005])
        thread.start()
        try:
            yield server.site
        finally:
            server.shutdown()
            thread.join()
