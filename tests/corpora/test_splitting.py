import pytest

from stillhouse.corpora import splitting
from stillhouse.corpora.readers import read_pairs
from stillhouse.corpora.settings import Origin
from stillhouse.errors import UserError
from tests.corpora.preparing import cleaned, read


def corpus(size):
    return [(f"Satz {n}", f"sentence {n}") for n in range(size)]


def split(folder, draws=("test", "dev"), **splits):
    return read(folder, {name: [pairs] for name, pairs in splits.items()}, draws, misaligned=False)


def sentences(pairs):
    return {text.lower().replace(" ", "") for pair in pairs for text in pair}


def assert_apart(folder, train, dev, test):
    kept = cleaned(folder, train, [text for pair in dev + test for text in pair])
    assert len(kept) > 0.7 * len(set(train))
    assert not sentences(dev) & sentences(test)
    assert not sentences(kept) & sentences(dev + test)
    assert "" not in sentences(dev + test)


@pytest.mark.parametrize(("size", "drawn"), [(10, 1), (500, 50), (12_000, 1000)])
def test_a_tenth_each_up_to_a_thousand(tmp_path, size, drawn):
    train, dev, test = split(tmp_path, train=corpus(size))
    assert (train, len(dev), len(test)) == (corpus(size), drawn, drawn)
    assert set(dev + test) <= set(train)


def test_the_split_is_spread_out_and_follows_neither_order_nor_direction(tmp_path, monkeypatch):
    monkeypatch.setattr(splitting, "_CANDIDATES", 200)
    _, dev, test = split(tmp_path, train=corpus(2000))
    assert 5 <= len(set(dev) & set(corpus(1000))) <= 15
    _, *again = split(tmp_path, train=[pair[::-1] for pair in reversed(corpus(2000))])
    assert [[pair[::-1] for pair in pairs] for pairs in again] == [dev, test]


def test_repeated_sentences_stay_on_one_side(tmp_path):
    pairs = corpus(200) * 2 + [(f"Anders {n}", f"SENTENCE{n}") for n in range(200)]
    pairs += [(f"Allein {n}", "") for n in range(20)]
    train, dev, test = split(tmp_path, train=pairs)
    assert len(dev) == len(test) == 20
    assert_apart(tmp_path, train, dev, test)


def test_a_given_set_keeps_every_line_and_the_drawn_one_avoids_it(tmp_path):
    given = [("", "x"), ("", ""), *corpus(80)]
    _, dev, test = split(tmp_path, ["dev"], train=corpus(100), test=given)
    assert test == given
    assert len(dev) == 2
    assert not sentences(dev) & sentences(test)


def test_a_helper_gives_up_only_the_same_dev_set(tmp_path):
    dev = split(tmp_path, train=corpus(50))[1]
    assert split(tmp_path, ["dev"], train=corpus(50))[1:] == [dev, []]


def test_a_test_set_drawn_alone_is_the_same_test_set(tmp_path):
    _, _, test = split(tmp_path, train=corpus(200))
    assert split(tmp_path, ("test",), train=corpus(200))[2] == test


def test_a_corpus_may_be_a_test_set_alone(tmp_path):
    assert split(tmp_path, [], test=corpus(2)) == [[], [], corpus(2)]


@pytest.mark.parametrize("pairs", [corpus(9), corpus(5) * 100])
def test_a_corpus_too_small_to_split(tmp_path, pairs):
    with pytest.raises(UserError, match=r"too small.*`dev` and `test`"):
        split(tmp_path, train=pairs)


def test_tatoeba_with_its_repeated_english(real_data, tmp_path):
    pairs = read_pairs(real_data / "tatoeba" / "hi-en", Origin(languages=("hi", "en")))
    train, dev, test = split(tmp_path, train=pairs)
    assert 230 < len(dev) == len(test) < 292
    assert_apart(tmp_path, train, dev, test)
