import asyncio
import json
import socket
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest
import requests
from libretranslatepy import LibreTranslateAPI

from stillhouse import Translator
from stillhouse.backends.protocol import Options
from stillhouse.errors import UserError
from stillhouse.translation.server import batching
from stillhouse.translation.server.batching import Batcher, Busy, Style
from stillhouse.translation.server.directions import Directions, load_models
from stillhouse.translation.server.origins import Origins
from stillhouse.translation.server.parameters import MOST_BYTES
from tests.backends.toys import pairs
from tests.translation.serving import COMMAND, serving

pytestmark = pytest.mark.xdist_group("server")

ASKED = {"q": "eins zwei", "source": "de", "target": "en"}
JSON, FORM = "application/json", "application/x-www-form-urlencoded"
PLAIN = Style(html=False, n_best=1)


@pytest.fixture(scope="module")
def address(toy_export):
    with serving(toy_export, "--allow-origin", "https://friend.example") as address:
        yield address


def post(address, route="translate", **options):
    with requests.Session() as session:
        session.trust_env = False
        return session.post(f"{address}/{route}", **options)


def translate(address, **changes):
    return post(address, json=ASKED | changes).json()


def test_a_real_client_works_unchanged(address):
    client = LibreTranslateAPI(address, api_key="ignored")
    assert client.languages() == [
        {"code": "de", "name": "German", "targets": ["en", "fr"]},
        {"code": "en", "name": "English", "targets": []},
        {"code": "fr", "name": "French", "targets": []},
    ]
    assert client.translate("fünf vier", "de", "en") == "five four"
    assert client.translate("fünf vier", "auto", "fr") == "cinq quatre"
    assert client.detect("Où est la gare, s'il vous plaît ?")[0]["language"] == "fr"


def test_32_clients_each_get_their_own_answers(address, toy_export):
    client, sources = LibreTranslateAPI(address), [source for source, _ in pairs(200)]
    with ThreadPoolExecutor(32) as pool:
        found = list(pool.map(lambda text: client.translate(text, "de", "en"), sources))
    assert found == Translator.load(toy_export).translate(sources)


@pytest.mark.parametrize("way", ["json", "data", "params", "files"])
@pytest.mark.parametrize(("q", "expected"), [("fünf", "five"), (["drei", ""], ["three", ""])])
def test_parameters_come_in_any_of_four_ways(address, way, q, expected):
    given = ASKED | {"q": q, "format": "text", "api_key": "", "alternatives": 0}
    if way == "files":
        lists = {key: v if isinstance(v, list) else [v] for key, v in given.items()}
        given = [(key, (None, str(each))) for key in lists for each in lists[key]]
    assert post(address, **{way: given}).json() == {"translatedText": expected}


def test_html_keeps_its_tags_and_reads_entities(address):
    assert translate(address, q='<p id="eins">f&uuml;nf</p>', format="html") == {
        "translatedText": '<p id="eins">five</p>'
    }


def test_alternatives_are_the_next_best_and_end_at_the_beam(address, toy_export):
    (best,) = Translator.load(toy_export).n_best(["eins zwei"], 5)
    others = [each.text for each in best[1:]]
    assert translate(address, alternatives=2)["alternatives"] == others[:2]
    assert translate(address, q=["eins zwei"], alternatives=99)["alternatives"] == [others]


def test_auto_names_the_source_and_leaves_the_target_language_alone(address):
    english = "This sentence is already written in the language that was asked for."
    assert translate(address, q=[english], source="auto") == {
        "translatedText": [english],
        "detectedLanguage": [{"language": "en", "confidence": pytest.approx(100, abs=1)}],
    }
    assert translate(address, q="1", source="auto")["detectedLanguage"]["language"] == "de"
    assert translate(address, source="de-AT", target="eng") == {"translatedText": "one two"}


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"q": None}, "missing q parameter"),
        ({"target": ""}, "missing target parameter"),
        ({"q": ["eins", 2]}, "q must be a text or a list of texts"),
        ({"source": "en", "target": "de"}, "This server translates de to en, de to fr."),
        ({"source": "auto", "target": "xx"}, "is not supported"),
        ({"format": "pdf"}, "format: Input should be 'text' or 'html'"),
        ({"alternatives": -1}, "alternatives"),
        ({"q": "\ud800"}, "Invalid JSON"),
        ({"q": ["a"] * 1001}, "1,001 texts exceed the limit of 1,000"),
        ({"q": ["a" * 50_001] * 2}, "100,002 characters exceed the limit of 100,000"),
    ],
)
def test_a_wrong_parameter_is_named(address, changes, message):
    answer = post(address, json=ASKED | changes)
    assert answer.status_code == 400 and message in answer.json()["error"]


@pytest.mark.parametrize(
    ("kind", "body", "status"),
    [
        (JSON, b"[]", 400),
        (JSON, b"[" * 10_000, 400),
        (JSON, json.dumps(ASKED | {"q": "fünf"}, ensure_ascii=False).encode("cp1252"), 400),
        (JSON, json.dumps(ASKED).encode("utf-8-sig"), 200),
        (f"{JSON}; charset=none", b"{}", 400),
        (FORM, b"source=de&target=en&q=f%FCnf", 400),
        (FORM, b"a&" * 500_000, 400),
        ("multipart/form-data", b"no boundary", 400),
        ("multipart/form-data; boundary=x", b"--x\r\n\r\nno name\r\n--x--", 400),
        (FORM, iter([b"q=", b"a" * MOST_BYTES]), 413),
    ],
    ids=range(10),
)
def test_a_wrong_body_gets_an_error_in_json(address, kind, body, status):
    answer = post(address, data=body, headers={"Content-Type": kind})
    assert (answer.status_code, "error" in answer.json()) == (status, status != 200)


def test_malformed_http_is_refused_and_not_logged(toy_export):
    with serving(toy_export) as address:
        assert post(address, params={"q": "secret" * 3000}).status_code == 400
        assert post(address, data=b"plain", headers={"Content-Encoding": "gzip"}).status_code == 400


def test_a_huge_request_is_refused_before_its_body_is_sent(address):
    connection = HTTPConnection(address.removeprefix("http://"), timeout=5)
    connection.request("POST", "/translate", headers={"Content-Length": str(10**10)})
    assert connection.getresponse().status == 413
    connection.close()


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Origin": "https://other.example"}, 403),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Origin": "null"}, 403),
        ({"Host": "other.example", "Origin": "http://other.example"}, 403),
        ({"Host": "localhost.other.example"}, 403),
        ({"Host": "localhost:5000", "Origin": "http://localhost:5000"}, 200),
        ({"Host": "[::1]:5000"}, 200),
        ({"Origin": "moz-extension://1234"}, 200),
        ({"Origin": "https://friend.example"}, 200),
        ({"Host": "friend.example"}, 200),
    ],
)
def test_only_allowed_sites_are_answered(address, headers, status):
    answer = post(address, data=ASKED, headers=headers)
    readable_by = headers.get("Origin") if status == 200 else None
    assert answer.status_code == status
    assert answer.headers.get("Access-Control-Allow-Origin") == readable_by


def test_a_server_on_the_network_has_any_name_but_still_refuses_other_pages():
    origins = Origins("192.0.2.1", [])
    assert not origins.refusal("translator:5000", None)
    assert origins.refusal("translator:5000", "https://other.example")


def test_a_taken_port_is_named(toy_export):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        words = [*COMMAND, "serve", toy_export, "--port", str(taken.getsockname()[1])]
        done = subprocess.run(words, capture_output=True, text=True)
    assert done.returncode == 1 and done.stderr.endswith("Choose another --port or --host.\n")


class Shouting:
    """Stands in for a translator, and records its batches."""

    backend = SimpleNamespace(options=Options())

    def __init__(self, *languages):
        self.languages, self.batches = languages, []

    def n_best(self, texts, count, **_):
        self.batches.append(texts)
        if "bad" in texts:
            raise UserError("bad")
        return [[SimpleNamespace(text=text.upper())] for text in texts]


def ask_together(*requests, hang_up=()):
    async def ask():
        tasks = [asyncio.create_task(batcher.translate(texts, PLAIN)) for texts in requests]
        for index in hang_up:
            asyncio.get_running_loop().call_soon(tasks[index].cancel)
        return await asyncio.gather(*tasks, return_exceptions=True)

    batcher = Batcher(Shouting())
    with ThreadPoolExecutor(1) as pool:  # Playwright keeps a loop running in the main thread
        return pool.submit(asyncio.run, ask()).result(), batcher.translator.batches


def test_waiting_requests_share_a_batch_unless_their_client_has_gone():
    answers, batches = ask_together(["first"], ["a", "b"], ["gone"], ["c"], hang_up=[2])
    assert answers[1::2] == [[["A"], ["B"]], [["C"]]]
    assert batches == [["first"], ["a", "b", "c"]]


def test_one_failing_request_fails_alone():
    (_, before, bad, after), _ = ask_together(["first"], ["a"], ["bad"], ["c"])
    assert (before, type(bad), after) == ([["A"]], UserError, [["C"]])


def test_a_full_queue_refuses_more(monkeypatch):
    monkeypatch.setattr(batching, "WAITING_CHARACTERS", 6)
    (_, waiting, refused), _ = ask_together(["first"], ["a" * 5], ["b"])
    assert (waiting, type(refused)) == ([["AAAAA"]], Busy)


def test_a_direction_goes_to_the_model_whose_main_one_it_is(toy_export):
    def load(name, languages):
        return Shouting("de", "fr") if name == "hf:other" else Translator.load(name)

    english, french = load_models([str(toy_export), "hf:other"], load)
    assert (english.translator.languages, type(french.translator)) == (("de", "en"), Shouting)
    with pytest.raises(UserError, match="both translate de to en"):
        load_models([str(toy_export)] * 2, load)


def test_a_language_that_cannot_be_detected_is_never_guessed():
    served = ("ksw", "en"), ("my", "en"), ("ksw", "my")
    directions = Directions([Batcher(Shouting(*languages)) for languages in served])
    assert directions.source_of(["text"], "my") == ("ksw", 0)
    with pytest.raises(UserError, match="cannot detect the language ksw"):
        directions.source_of(["text"], "en")


@pytest.mark.browser
def test_the_page_translates_as_one_types_and_text_stays_text(address, page):
    from playwright.sync_api import expect

    page.goto(address)
    text, translation = (page.get_by_label(name, exact=True) for name in ("Text", "Translation"))
    text.fill("drei vier")
    expect(translation).to_have_text("three four")
    page.get_by_label("Direction").select_option(label="German to French")
    expect(translation).to_have_text("trois quatre")
    text.fill("a" * 100_001)
    expect(page.get_by_role("alert")).to_contain_text("exceed the limit")
    expect(translation).to_be_empty()
    markup = '<img src="x" onerror="document.title = 1">'
    page.route("**/translate", lambda route: route.fulfill(json={"translatedText": markup}))
    text.fill(markup)
    expect(translation).to_have_text(markup)
    assert (page.locator("img").count(), page.title()) == (0, "Translate")


@pytest.mark.browser
def test_another_sites_page_is_answered_only_if_it_is_allowed(address, toy_export, page):
    class Site(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_error(404)

    ask = """([address, body]) => fetch(`${address}/translate`, {
        method: "POST", body, headers: {"Content-Type": "application/json"}
    }).then(answer => answer.json(), () => "refused")"""
    with ThreadingHTTPServer(("127.0.0.1", 0), Site) as site:
        threading.Thread(target=site.serve_forever, daemon=True).start()
        page.goto(origin := f"http://127.0.0.1:{site.server_port}")
        assert page.evaluate(ask, [address, json.dumps(ASKED)]) == "refused"
        with serving(toy_export, "--allow-origin", origin) as allowing:
            answer = page.evaluate(ask, [allowing, json.dumps(ASKED)])
        assert answer == {"translatedText": "one two"}
        site.shutdown()
