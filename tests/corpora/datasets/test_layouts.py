"""Each data set, from miniature files in its real layout."""

import pytest

from stillhouse.corpora import lines
from stillhouse.corpora.datasets import archives, remotes, splits_of
from stillhouse.corpora.settings import Origin
from stillhouse.errors import UserError
from tests.corpora.datasets import miniatures
from tests.corpora.datasets.loading import checksums, load, load_copies
from tests.corpora.datasets.miniatures import sentence


def pairs(source, target, keys):
    return [(sentence(source, key), sentence(target, key)) for key in keys]


def serve(site, folder, files):
    for name, content in files.items():
        site.serve(f"{folder}/{name}", content)


def test_americasnlp_leaves_out_test_lines_without_a_reference(tmp_path, site):
    files = {f"{split}.es": b"uno\ndos\n" for split in ("train", "dev", "test")}
    files |= {"train.oto": b"a\nb\n", "dev.oto": b"c\nd\n", "test.oto": b"\ne\n"}
    root = "/AmericasNLP/americasnlp2021/d3f519c6b38299d8149311e65a369047350e6849"
    for name, content in files.items():
        folder = "test_data" if "test" in name else "data/h%C3%B1%C3%A4h%C3%B1u-spanish"
        site.serve(f"{root}/{folder}/{name}", content)
    settings = {"dataset": "americasnlp", "checksums": checksums(files)}
    splits = load(tmp_path, site, languages=["oto", "es"], **settings)
    assert (splits["dev"], splits["test"]) == ([("c", "uno"), ("d", "dos")], [("e", "dos")])
    with pytest.raises(UserError, match="Put `es` in"):
        load(tmp_path, site, dataset="americasnlp", languages=["oto", "gn"])


def test_multi30k(tmp_path, site):
    files = {name: data for name, data in miniatures.multi30k().items() if ".en." not in name}
    serve(site, "/multi30k/dataset/a3d2e0d26b56f3846f66a952536ffed4e401d05a/data/task1/raw", files)
    splits = load(
        tmp_path, site, dataset="multi30k", languages=["fr", "de"], checksums=checksums(files)
    )
    assert splits["dev"] == pairs("fr", "de", [("val", n) for n in range(3)])
    assert (len(splits["train"]), len(splits["test"])) == (8, 2)


@pytest.mark.parametrize(
    ("languages", "codes"),
    [("vi en", "vi en"), ("en hi", "en hi"), ("bn km", "bg khm"), ("zh-CN tl", "zh fil")],
)
def test_alt(tmp_path, site, caplog, languages, codes):
    serve(site, "/astrec-att/member/mutiyama/ALT", files := miniatures.alt())
    splits = load(
        tmp_path, site, dataset="alt", languages=languages.split(), checksums=checksums(files)
    )
    assert splits == {
        split: pairs(*codes.split(), [(article, n) for article in listed for n in range(3)])
        for split, listed in miniatures.ALT_ARTICLES.items()
    }
    assert "36 pairs, not the usual 18,088" in caplog.text


def test_alt_keeps_sentences_with_odd_numbers_or_no_text(tmp_path):
    files = miniatures.alt(
        en=["SNT.100.1\tone", "SNT.100.1\ttwo", "SNT.100.3-1\tthree", "SNT.100.4\tfour", ""],
        vi=["SNT.100.1 \tmột", "SNT.100.2\t", "SNT.100.3−1\tba", "SNT.100.4"],
    )
    splits = load_copies(tmp_path, files, dataset="alt", languages=["en", "vi"])
    assert splits["train"] == [("one", "một"), ("two", ""), ("three", "ba"), ("four", "")]


def test_alt_stays_aligned_where_a_language_lacks_a_sentence(tmp_path):
    files = miniatures.alt(
        en=["SNT.100.1\tone", "SNT.100.2\ttwo", "SNT.100.3\tthree", "SNT.101.4\tfour"],
        vi=["SNT.100.1\tmột", "SNT.100.3\tba", "SNT.101.4\tbốn"],
    )
    splits = load_copies(tmp_path, files, dataset="alt", languages=["en", "vi"])
    assert splits["train"] == [("one", "một"), ("three", "ba"), ("four", "bốn")]


@pytest.mark.parametrize("languages", [("de", "en"), ("en", "de")])
def test_iwslt14(tmp_path, site, languages):
    files = {"de-en.tgz": miniatures.tarred(miniatures.iwslt14_members("de-en"))}
    serve(site, "/fairseq/data/iwslt14", files)
    splits = load(
        tmp_path, site, dataset="iwslt14", languages=languages, checksums=checksums(files)
    )
    assert splits == {
        "train": pairs(*languages, sorted(set(range(1, 71)) - {23, 46, 69})),
        "dev": pairs(*languages, [23, 46, 69]),
        "test": pairs(*languages, miniatures.IWSLT14_SETS),
    }


def test_iwslt14_filters_training_pairs_by_tokens_before_it_splits(tmp_path):
    kept = [("Eins zwei’s", "one two three four five six"), ("a " * 174 + "a", "b " * 174 + "b")]
    dropped = [("", ""), ("Ja", ""), ("Ja ja", "Yes, yes."), ("a " * 176, "b " * 176)]
    talk = dict(zip(("de", "en"), zip(*kept, *dropped, strict=True), strict=True))
    members = miniatures.iwslt14_members("de-en", talk, {"de": "Ja", "en": "It’s R&amp;D, yes."})
    files = {"de-en.tgz": miniatures.tarred(members)}
    splits = load_copies(tmp_path, files, dataset="iwslt14", languages=["de", "en"])
    assert splits["train"][2:5] == [*kept, *pairs("de", "en", [3])]
    assert splits["dev"] == pairs("de", "en", [21, 44, 67])
    assert splits["test"][1] == ("Ja", "It's R&amp;D, yes.")


def test_iwslt14_without_a_checksum_must_have_the_published_test_set(tmp_path, site):
    archive = miniatures.tarred(miniatures.iwslt14_members("de-en"))
    site.serve("/fairseq/data/iwslt14/de-en.tgz", archive)
    with pytest.raises(UserError, match=r"5 test pairs.*6,750.*copies"):
        load(tmp_path, site, dataset="iwslt14", languages=["de", "en"])


@pytest.mark.parametrize("whole_release", [False, True])
@pytest.mark.parametrize("direction", ["fr-en", "en-fr"])
def test_iwslt14_french_from_any_of_its_archives(tmp_path, direction, whole_release):
    archive = miniatures.tarred(miniatures.iwslt14_members(direction))
    if whole_release:
        inner = f"2014-01/texts/{direction.replace('-', '/')}/{direction}.tgz"
        archive = miniatures.tarred({"2014-01/texts/en/it/en-it.tgz": b"other", inner: archive})
    splits = load_copies(
        tmp_path, {"en-fr.tgz": archive}, dataset="iwslt14", languages=["fr", "en"]
    )
    assert splits["test"] == pairs("fr", "en", [s for s in miniatures.IWSLT14_SETS if "X" not in s])
    assert len(splits["train"]) == 67


def test_iwslt15_is_raw_text_again(tmp_path, site):
    files = miniatures.iwslt15() | {
        "tst2013.en": b"We don &apos;t sell &quot; R &amp; amp ; D &quot; &#91; yet &#93; .\n\n",
        "tst2013.vi": "Anh nói : &amp; amp ; quot ; Không &amp; quot ; .\nVâng .\n".encode(),
    }
    serve(site, "/projects/nmt/data/iwslt15.en-vi", files)
    splits = load(
        tmp_path, site, dataset="iwslt15", languages=["vi", "en"], checksums=checksums(files)
    )
    assert splits["dev"] == pairs("vi", "en", [("tst2012", n) for n in range(4)])
    assert splits["test"] == [('Anh nói: "Không".', 'We don\'t sell "R & D" [yet].'), ("Vâng.", "")]


def test_iwslt15_comes_from_archives_whose_members_are_checked(tmp_path, site):
    files = miniatures.iwslt15()
    folder = "/stefan-it/nmt-en-vi/93193ddf269449c98495e3455b2bb261b4851234/data"
    for archive, stem in ("train", "train"), ("dev-2012", "tst2012"), ("test-2013", "tst2013"):
        members = {name: content for name, content in files.items() if name.startswith(stem)}
        site.serve(f"{folder}/{archive}-en-vi.tgz", miniatures.tarred(members))
    settings = {"dataset": "iwslt15", "languages": ["vi", "en"]}
    splits = load(tmp_path, site, **settings, checksums=checksums(files))
    assert splits["test"] == pairs("vi", "en", [("tst2013", n) for n in range(3)])
    assert all(path.startswith(folder) for path in site.requests)
    with pytest.raises(UserError, match=r"tgz: SHA256.*stanford.*404.*DIR/iwslt15/train\.en"):
        load(tmp_path, site, **settings)
    site.serve(f"{folder}/train-en-vi.tgz", miniatures.tarred({"README": b"moved"}))
    with pytest.raises(UserError, match=r"does not hold train\.en"):
        load(tmp_path, site, **settings, checksums=checksums(files))


def test_iitb(tmp_path, site):
    site.serve("/OPUS-IITB/v2.0/moses/en-hi.txt.zip", miniatures.opus("IITB", "en", "hi"))
    splits = load(tmp_path, site, dataset="iitb", languages=["hi", "en"])
    assert splits == {"train": pairs("hi", "en", range(120))}


def test_opus(tmp_path, site):
    site.serve("/OPUS-News/v16/moses/en-zh_CN.txt.zip", miniatures.opus("News", "en", "zh_CN"))
    splits = load(
        tmp_path, site, dataset="opus", name="News", version="v16", languages=["zh-CN", "en"]
    )
    assert splits == {"train": pairs("zh", "en", range(120))}


def test_opus_tries_both_orders_and_then_explains_its_codes(tmp_path, site):
    site.serve("/OPUS-A-b/v0.2/moses/en-bn.txt.zip", miniatures.opus("A-b", "en", "bn"))
    settings = {"dataset": "opus", "name": "A-b", "version": "v0.2"}
    splits = load(tmp_path, site, **settings, languages=["bn", "en"])
    assert splits == {"train": pairs("bn", "en", range(120))}
    with pytest.raises(UserError, match=r"/en-zh\.txt.*404.*/zh-en\.txt.*404.*`zh_cn` or `cmn`"):
        load(tmp_path, site, **settings, languages=["zh", "en"])


IITB = {"dataset": "iitb", "languages": ["hi", "en"]}
FRENCH = {"dataset": "iwslt14", "languages": ["fr", "en"]}


@pytest.mark.parametrize(
    ("settings", "content", "message"),
    [
        (IITB, b"<html>Sign in</html>", "not the archive"),
        (IITB, miniatures.opus("IITB", "en", "hi")[:-40], "cut off"),
        (IITB, miniatures.opus("IITB", "en", "ta"), r"one file \*\.hi, and holds 0"),
        (IITB, miniatures.zipped({"a.en": b"a\nb\nc\n", "a.hi": b"a\n"}), r"\.hi.*1.*\.en.*3"),
        (IITB, miniatures.zipped({"a.en": b"a\n", "a.hi": b"\xff\n"}), r"a\.hi.*line 1"),
        (FRENCH, b"<html>Sign in</html>", "not the archive"),
        (FRENCH, miniatures.tarred(miniatures.iwslt14_members("en-fr"))[:-200], "cut off"),
        (FRENCH, miniatures.tarred(miniatures.iwslt14_members("de-en")), "lacks train.tags"),
    ],
    ids=range(8),
)
def test_a_bad_copy_is_named_with_its_fault(tmp_path, settings, content, message):
    [remote] = remotes(Origin(**settings))
    with pytest.raises(UserError, match=f"{remote.name}.*{message}"):
        load_copies(tmp_path, {remote.name: content}, **settings)


def test_other_members_are_neither_read_nor_unpacked(tmp_path):
    members = miniatures.iwslt14_members("en-fr") | {"../stray": b"\xff", "README": b"\xff"}
    assert load_copies(tmp_path, {"en-fr.tgz": miniatures.tarred(members)}, **FRENCH)["dev"]
    assert [path.name for path in tmp_path.iterdir()] == ["en-fr.tgz"]
    assert not (tmp_path.parent / "stray").exists()


@pytest.mark.parametrize(
    ("module", "limit", "settings"),
    [
        (lines, "MAX_BYTES", IITB),
        (lines, "MAX_BYTES", FRENCH),
        (archives, "MAX_TAR_MEMBER_BYTES", FRENCH),
    ],
)
def test_a_member_past_the_limit(tmp_path, monkeypatch, module, limit, settings):
    monkeypatch.setattr(module, limit, 1000)
    files = {"en-hi.txt.zip": miniatures.opus("IITB", "en", "hi")}
    if settings == FRENCH:
        files = {"en-fr.tgz": miniatures.tarred(miniatures.iwslt14_members("en-fr"))}
    with pytest.raises(UserError, match="than the limit of"):
        load_copies(tmp_path, files, **settings)


def test_a_copy_is_held_to_the_users_checksum(tmp_path):
    files = {"en-hi.txt.zip": miniatures.opus("IITB", "en", "hi")}
    right = {name: digest.upper() for name, digest in checksums(files).items()}
    assert len(load_copies(tmp_path, files, checksums=right, **IITB)["train"]) == 120
    with pytest.raises(UserError, match="correct the checksum"):
        load_copies(tmp_path, files, checksums={"en-hi.txt.zip": "0" * 64}, **IITB)


def test_own_files_add_splits_to_a_data_set(tmp_path):
    (tmp_path / "mine.hi").write_text("एक\n", encoding="utf-8")
    (tmp_path / "mine.en").write_text("one\n")
    settings = {**IITB, "test": str(tmp_path / "mine")}
    splits = load_copies(
        tmp_path, {"en-hi.txt.zip": miniatures.opus("IITB", "en", "hi")}, **settings
    )
    assert splits["test"] == [("एक", "one")]
    assert tuple(splits) == splits_of(Origin(**settings)) == ("train", "test")


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"dataset": "alt", "languages": ["bg", "en"]}, "has two of: bn, en"),
        ({"dataset": "multi30k", "languages": ["cs", "en"]}, "has two of: de, en, fr"),
        ({"dataset": "multi30k", "languages": ["en-GB", "en"]}, "has two of"),
        ({"dataset": "iwslt14", "languages": ["de", "fr"]}, "must be en"),
        ({"dataset": "iwslt15"}, "has two of: en, vi"),
        ({"dataset": "iitb"}, "has two of: en, hi"),
        ({"dataset": "generated", "name": "sea"}, "town and country"),
        ({"dataset": "opus", "name": "Books"}, "`name` and `version`"),
        ({"dataset": "opus", "name": "a/b", "version": "v1"}, "`name` and `version`"),
        ({"dataset": "opus", "name": "Books", "version": "latest"}, "no version `latest`"),
        ({"dataset": "multi30k", "version": "2"}, "`version` is only for `dataset: opus`"),
        ({"dataset": "iwslt14", "copies": {"de.tgz": "x"}}, "Its files are: de-en.tgz"),
        ({"dataset": "iwslt14", "checksums": {"de-en.tgz": "abc"}}, "64 hexadecimal"),
    ],
)
def test_what_a_data_set_lacks_is_refused_before_any_download(settings, message):
    with pytest.raises(UserError, match=message):
        remotes(Origin(**{"languages": ["de", "en"], **settings}))
