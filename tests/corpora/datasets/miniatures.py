"""Miniature files in the data sets' real layouts. Their text is generated."""

import gzip
import io
import tarfile
import zipfile
from random import Random

ALT_ARCHIVE = "ALT-Parallel-Corpus-20191206.zip"
ALT_CODES = ("bg", "en", "fil", "hi", "id", "ja", "khm", "lo", "ms", "my", "th", "vi", "zh")
ALT_ARTICLES = {"train": range(100, 112), "dev": range(200, 202), "test": range(300, 303)}
IWSLT14_SETS = ("TED.dev2010", "TEDX.dev2012", "TED.tst2010", "TED.tst2011", "TED.tst2012")


def sentence(language, key):
    """The same key gives the same sentence in any language, whose code each word starts with."""
    random = Random(str(key))
    words = [language + random.choice("aeiou") + random.choice("lmn") for _ in range(6)]
    return " ".join(words).capitalize() + "."


def lines(texts, ending="\n"):
    return "".join(text + ending for text in texts).encode()


def zipped(members):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def tarred(members):
    with tarfile.open(fileobj=(buffer := io.BytesIO()), mode="w:gz") as archive:
        for name, content in members.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return buffer.getvalue()


def multi30k():
    return {
        f"{stem}.{code}.gz": gzip.compress(lines(sentence(code, (stem, n)) for n in range(size)))
        for stem, size in (("train", 8), ("val", 3), ("test_2016_flickr", 2))
        for code in ("de", "en", "fr")
    }


def alt(**replaced):
    """`replaced` gives the lines of some languages' files."""
    articles = [article for listed in ALT_ARTICLES.values() for article in listed]
    texts = {
        code: [f"SNT.{a}.{n}\t{sentence(code, (a, n))}" for a in articles for n in range(3)]
        for code in ALT_CODES
    } | replaced
    members = {
        f"ALT-Parallel-Corpus-20191206/data_{code}.txt": lines(text, "\r\n" if n % 2 else "\n")
        for n, (code, text) in enumerate(texts.items())
    }
    members["ALT-Parallel-Corpus-20191206/data_en_tok.txt"] = b"SNT.100.0\tnot this one\n"
    return {ALT_ARCHIVE: zipped(members)} | {
        f"URL-{split}.txt": lines((f"URL.{a}\thttp://news.invalid/{a}" for a in listed), "\r\n")
        for split, listed in ALT_ARTICLES.items()
    }


def iwslt14_members(direction, talk=None, segment=None):
    """`talk` and `segment` give, by language, more training lines and one more test sentence."""
    members = {}
    for code in direction.split("-"):
        members[f"{direction}/train.tags.{direction}.{code}"] = lines(
            [
                "<url>http://talks.invalid/1</url>",
                "<keywords>talks, tests</keywords>",
                "<talkid>1</talkid>",
                f"<title>{sentence(code, 1)}</title>",
                f"<description>{sentence(code, 2)}</description>",
                *(talk or {}).get(code, []),
                *(sentence(code, n) for n in range(3, 71)),
            ]
        )
        for name in IWSLT14_SETS:
            if "de" in direction or "TEDX" not in name:
                texts = [sentence(code, name), *([segment[code]] if segment else [])]
                members[f"{direction}/IWSLT14.{name}.{direction}.{code}.xml"] = _test_xml(texts)
    return members


def _test_xml(texts):
    head = ['<?xml version="1.0" encoding="UTF-8"?>', "<mteval>", '<refset setid="x">']
    segments = [f'<seg id="{n}"> {text} </seg>' for n, text in enumerate(texts, 1)]
    talk = ['<doc docid="1">', "<title>Not a segment</title>", *segments, "</doc>"]
    return lines([*head, *talk, "</refset>", "</mteval>"])


def iwslt15():
    return {
        f"{stem}.{code}": lines(sentence(code, (stem, n)).replace(".", " .") for n in range(size))
        for stem, size in (("train", 60), ("tst2012", 4), ("tst2013", 3))
        for code in ("en", "vi")
    }


def opus(name, first, second, size=120):
    texts = {
        f"{name}.{first}-{second}.{code}": lines(sentence(code[:2], n) for n in range(size))
        for code in (first, second)
    }
    return zipped({"README": b"Read me", f"{name}.{first}-{second}.xml": b"<cesAlign/>", **texts})
