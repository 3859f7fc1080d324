import gzip

import pytest

from stillhouse.corpora.datasets import remotes
from stillhouse.corpora.settings import Origin
from stillhouse.errors import UserError
from tests.corpora.datasets import miniatures
from tests.corpora.datasets.loading import checksums, load

LANGUAGES = ["de", "en"]
PAIRS = [("Grüß dich", "Hello"), ("Danke", "Thanks")]
GERMAN, ENGLISH = (miniatures.lines(side) for side in zip(*PAIRS, strict=True))
TABLE = miniatures.lines(["en\tde", *(f"{english}\t{german}" for german, english in PAIRS)])


@pytest.mark.parametrize(
    ("url", "served"),
    [
        ("/train", {"/train.de": GERMAN, "/train.en": ENGLISH}),
        ("/v1.2?key=a/b", {"/v1.2.de?key=a/b": GERMAN, "/v1.2.en?key=a/b": ENGLISH}),
        ("/my%20pairs.tsv?raw=1", {"/my%20pairs.tsv?raw=1": TABLE}),
        ("/pairs.tsv.gz", {"/pairs.tsv.gz": gzip.compress(TABLE)}),
        ("/pairs.zip", {"/pairs.zip": miniatures.zipped({"a/b.de": GERMAN, "a/b.en": ENGLISH})}),
        (
            "/{language}/text.gz",
            {"/de/text.gz": gzip.compress(GERMAN), "/en/text.gz": gzip.compress(ENGLISH)},
        ),
    ],
)
def test_each_form_of_url(tmp_path, site, url, served):
    for path, content in served.items():
        site.serve(path, content)
    assert load(tmp_path, languages=LANGUAGES, train=site.url + url) == {"train": PAIRS}


@pytest.mark.parametrize(("offset", "value"), [(8, 1), (10, 9)], ids=["password", "deflate64"])
def test_a_zip_that_cannot_be_opened_says_to_unpack_it(tmp_path, site, offset, value):
    content = bytearray(miniatures.zipped({"b.de": GERMAN, "b.en": ENGLISH}))
    content[content.index(b"PK\x01\x02") + offset] = value  # in the first member's index entry
    with pytest.raises(UserError, match=r"member b\.de has a password or an unknown compression"):
        load(tmp_path, languages=LANGUAGES, train=site.serve("/pairs.zip", bytes(content)))


def test_files_of_one_name_stay_apart(tmp_path, site):
    train, test = site.serve("/a/pairs.tsv", TABLE), site.serve("/b/pairs.tsv", b"de\ten\nJa\tYes")
    splits = load(tmp_path, languages=LANGUAGES, train=train, test=test)
    assert splits == {"train": PAIRS, "test": [("Ja", "Yes")]}


def test_a_mirror_keeps_two_corporas_files_of_one_name_apart(site):
    first, second = (
        remotes(Origin(languages=LANGUAGES, train=f"{site.url}/{x}/a.tsv")) for x in "xy"
    )
    assert first[0].name == second[0].name == "a.tsv"
    assert first[0].dataset != second[0].dataset


def test_a_urls_file_does_not_take_the_name_of_a_data_sets(site):
    origin = Origin(dataset="iwslt15", languages=["vi", "en"], test=site.url + "/tst2013")
    assert len({remote.name for remote in remotes(origin)}) == 8


def test_a_checksum_is_given_by_the_files_own_name(tmp_path, site):
    settings = {"languages": LANGUAGES, "train": site.serve("/pairs.tsv", TABLE)}
    assert load(tmp_path, checksums=checksums({"pairs.tsv": TABLE}), **settings)["train"] == PAIRS
    with pytest.raises(UserError, match="does not match the known hash"):
        load(tmp_path, checksums=checksums({"pairs.tsv": GERMAN}), **settings)


def test_the_encoding_applies_to_downloads(tmp_path, site):
    site.serve("/old.de", GERMAN.decode().encode("cp1252"))
    site.serve("/old.en", ENGLISH)
    splits = load(tmp_path, languages=LANGUAGES, train=site.url + "/old", encoding="cp1252")
    assert splits == {"train": PAIRS}


def test_a_short_side_says_where_a_copy_goes(tmp_path, site):
    site.serve("/train.de", GERMAN)
    site.serve("/train.en", b"Not found\n")
    with pytest.raises(UserError, match=r"(?s)train\.de.*2.*train\.en.*1.*copies"):
        load(tmp_path, languages=LANGUAGES, train=site.url + "/train")


@pytest.mark.parametrize("name", ["train.de", "train.en.gz"])
def test_one_side_alone_is_refused_with_the_mend(site, name):
    with pytest.raises(UserError, match=r"one side.*\{language\}"):
        remotes(Origin(languages=LANGUAGES, train=f"{site.url}/{name}"))
