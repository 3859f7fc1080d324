import gzip
import io
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st
from subword_nmt.apply_bpe import BPE
from subword_nmt.learn_bpe import learn_bpe

from stillhouse.text import bpe
from stillhouse.text.bpe import Codes, learn_codes
from stillhouse.text.dictionary import Dictionary

WORDS = st.text("abé", min_size=2, max_size=9)


def library_codes(counts, merges):
    codes = io.StringIO()
    learn_bpe([f"{word} {count}" for word, count in counts.items()], codes, merges, is_dict=True)
    return codes


def lines_of(path):
    return gzip.decompress(path.read_bytes()).decode().splitlines()


@given(st.dictionaries(WORDS, st.integers(2, 5), min_size=1), st.integers(1, 40), WORDS)
def test_merges_and_subwords_equal_the_subword_nmt_commands(counts, merges, word):
    codes, expected = learn_codes(counts, merges), library_codes(counts, merges)
    assert [" ".join(merge) for merge in codes.merges] == expected.getvalue().splitlines()[1:]
    assert codes.split(word) == BPE(expected).segment_tokens([word])


@pytest.mark.parametrize("counts", [{}, {"a": 5}, {"abc": 1}])
def test_a_corpus_with_no_repeated_pair_gives_letters(counts, capsys):
    assert learn_codes(counts, 100).split("abc") == ["a@@", "b@@", "c"]
    assert capsys.readouterr() == ("", "")


def test_only_the_last_window_of_a_long_word_ends_it():
    codes = Codes([("a", "b</w>"), ("a", "b")])
    assert codes.split("ab" * 100) == ["ab@@"] * 99 + ["ab"]


def test_sampling_a_huge_corpus_does_not_slight_its_rare_words(monkeypatch):
    monkeypatch.setattr(bpe, "_MOST_CHARACTERS", 2000)
    counts = {f"xy{chr(0x4E00 + n)}": 1 for n in range(4000)} | {"ab": 5000, "cd": 3000}
    codes = learn_codes(counts, 5000)
    assert codes.merges[:3] == (("a", "b</w>"), ("x", "y"), ("c", "d</w>"))
    assert len(codes.merges) < 700


def test_merges_equal_the_subword_nmt_commands_on_real_text(real_data):
    counts = Counter(" ".join(lines_of(real_data / "multi30k" / "val.de.gz")).split())
    expected = library_codes(counts, 1500).getvalue().splitlines()[1:]
    assert [" ".join(merge) for merge in learn_codes(counts, 1500).merges] == expected


@pytest.mark.parametrize("language", ["de", "en"])
def test_fairseqs_codes_and_tokens_give_its_subwords(real_data, language):
    folder = real_data / "iwslt14-de-en"
    codes = Codes(tuple(line.split()) for line in lines_of(folder / "fairseq-codes.gz")[1:])
    lines = lines_of(folder / f"fairseq-test.tok.{language}.gz")
    subwords = {word: " ".join(codes.split(word)) for word in set(" ".join(lines).split())}
    ours = [" ".join(subwords[word] for word in line.split()) for line in lines]
    assert len(ours) == 6750
    assert ours == lines_of(folder / f"fairseq-test.bpe.{language}.gz")


@given(st.dictionaries(WORDS, st.integers(2, 5), min_size=1), st.integers(1, 40))
def test_the_merges_keep_a_last_subword_whole_where_it_is_a_word(counts, merges):
    dictionary = Dictionary.learn(learn_codes(counts, merges), counts, 0, with_bytes=False)
    for word in filter(str.isalnum, dictionary.subwords):
        found = [dictionary.symbols[id_] for id_ in dictionary.encode([word])]
        assert found == dictionary.codes.split(word)
