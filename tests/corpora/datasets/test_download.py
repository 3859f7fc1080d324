import gzip

import pytest

from stillhouse.corpora.datasets import Remote, download
from stillhouse.corpora.datasets.download import fetch
from stillhouse.errors import UserError
from tests.corpora.datasets import miniatures
from tests.corpora.datasets.loading import checksums
from tests.corpora.datasets.server import Answer

TEXT = miniatures.lines(miniatures.sentence("en", n) for n in range(50))
WHOLE = {
    "a.en": TEXT,
    "a.en.gz": gzip.compress(TEXT),
    "a.tgz": miniatures.tarred({"a.en": TEXT}),
    "a.zip": miniatures.zipped({"a.en": TEXT}),
}
PAGES = [
    b"<!DOCTYPE html>\n<html><body>Sign in</body></html>",
    b"\xef\xbb\xbf\r\n<HTML><HEAD><TITLE>Moved</TITLE></HEAD></HTML>",
    b'<?xml version="1.0"?>\n<Error><Code>NoSuchKey</Code></Error>',
    b"<!-- error -->\n<html lang='en'></html>",
]


@pytest.fixture
def out(tmp_path):
    (tmp_path / "out").mkdir()
    return tmp_path / "out"


def remote(name, url, checked=False):
    return Remote("set", name, url, checksums(WHOLE)[name] if checked else None)


def refusal(wanted, out):
    """The message, which must say where a copy goes. Nothing may be left behind."""
    with pytest.raises(UserError) as caught:
        fetch(wanted, out)
    message = str(caught.value)
    assert f"DIR/set/{wanted.name}" in message and f"copies: {{{wanted.name}: PATH}}" in message
    assert list(out.iterdir()) == []
    return message


@pytest.mark.parametrize("checked", [False, True])
@pytest.mark.parametrize("name", WHOLE)
def test_a_whole_file_lands_under_its_name(site, out, name, checked):
    fetch(remote(name, site.serve("/file", WHOLE[name]), checked), out)
    assert {path.name: path.read_bytes() for path in out.iterdir()} == {name: WHOLE[name]}


def test_passing_faults_are_retried(site, out):
    faults = Answer(status=503), Answer(TEXT[:9], length=len(TEXT)), PAGES[0]
    fetch(remote("a.en", site.serve("/file", *faults, TEXT)), out)
    assert (out / "a.en").read_bytes() == TEXT
    assert len(site.requests) == 4


def test_a_dead_link(site, out):
    assert "404" in refusal(remote("a.en", site.url + "/gone"), out)


def test_a_file_without_an_address(out):
    assert "no public address" in refusal(remote("a.tgz", None), out)


@pytest.mark.parametrize("name", WHOLE)
def test_a_broken_connection(site, out, name):
    url = site.serve("/file", Answer(WHOLE[name][:-30], length=len(WHOLE[name])))
    assert "cut off" in refusal(remote(name, url), out)


@pytest.mark.parametrize("name", ["a.en.gz", "a.tgz", "a.zip"])
def test_an_archive_that_is_cut_off_on_the_server(site, out, name):
    assert "cut off" in refusal(remote(name, site.serve("/file", WHOLE[name][:-30])), out)


@pytest.mark.parametrize("checked", [False, True])
@pytest.mark.parametrize(("name", "page"), list(zip(WHOLE, PAGES, strict=True)))
def test_an_error_page_served_as_200(site, out, name, page, checked):
    assert "web page" in refusal(remote(name, site.serve("/file", page), checked), out)


def test_an_empty_answer(site, out):
    assert "empty" in refusal(remote("a.en", site.serve("/file", b"")), out)


@pytest.mark.parametrize(
    "text", [b"<b>Bold</b> text\n", b'<?xml version="1.0"?>\n<tmx><header/></tmx>', b"<title>A"]
)
def test_markup_in_a_corpus_is_no_error_page(site, out, text):
    fetch(remote("a.en", site.serve("/file", text)), out)
    assert (out / "a.en").read_bytes() == text


def test_a_changed_file_shows_both_checksums(site, out):
    message = refusal(remote("a.en", site.serve("/file", TEXT[:-1]), checked=True), out)
    assert all(digest in message for digest in checksums({1: TEXT, 2: TEXT[:-1]}).values())


@pytest.mark.parametrize("answer", [Answer(b"a", length=101), Answer(b"a" * 101)])
def test_a_file_past_the_limit_is_refused_at_once(site, out, monkeypatch, answer):
    monkeypatch.setattr(download, "MAX_BYTES", 100)
    assert "limit of 100 bytes" in refusal(remote("a.en", site.serve("/file", answer)), out)
    assert len(site.requests) == 1


def fill_mirror(monkeypatch, mirror, folder, content):
    (mirror / folder).mkdir()
    (mirror / folder / "a.en").write_bytes(content)
    monkeypatch.setenv("STILLHOUSE_MIRROR", str(mirror))


@pytest.mark.parametrize("folder", ["set", "set-en-vi"])
def test_the_mirror_comes_first(site, out, tmp_path, monkeypatch, folder):
    fill_mirror(monkeypatch, tmp_path, folder, TEXT)
    fetch(remote("a.en", site.url + "/file", checked=True), out)
    assert {path.name: path.read_bytes() for path in out.iterdir()} == {"a.en": TEXT}
    assert site.requests == []


def test_what_the_mirror_lacks_is_downloaded(site, out, tmp_path, monkeypatch):
    fill_mirror(monkeypatch, tmp_path, "another", b"other text")
    fetch(remote("a.en", site.serve("/file", TEXT)), out)
    assert (out / "a.en").read_bytes() == TEXT


def test_the_mirror_is_verified_too(site, out, tmp_path, monkeypatch):
    fill_mirror(monkeypatch, tmp_path, "set", b"other text")
    with pytest.raises(
        UserError, match=r"set/a\.en cannot be used: SHA256 hash.*does not match.*copies"
    ):
        fetch(remote("a.en", site.url + "/file", checked=True), out)
    assert list(out.iterdir()) == []


def test_a_mistyped_mirror_is_not_passed_over(site, out, monkeypatch):
    monkeypatch.setenv("STILLHOUSE_MIRROR", str(out / "absent"))
    with pytest.raises(UserError, match="not a folder"):
        fetch(remote("a.en", site.serve("/file", TEXT)), out)
