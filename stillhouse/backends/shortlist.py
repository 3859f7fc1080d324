"""Which target subwords each source subword calls for, so that a search can skip the rest."""

from pathlib import Path

import numpy as np

from stillhouse.files import write_lines
from stillhouse.model.sequences import Sequences
from stillhouse.text.vocabulary import Vocabulary

SHORTLIST = "vmap.txt"
_SHORT, _LEAST_SAVING = 2, 0.1  # characters, and a share of the vocabulary
ALWAYS = 300  # the most frequent target subwords are open to every sentence
PER_SOURCE = 20
MOST_EXAMPLES = 2000  # for each source subword, which bounds the time on a large corpus


def write_fixed_shortlist(path: Path, targets: set[str], vocabulary: Vocabulary) -> None:
    """One list for all sentences: it lacks the subwords that only other languages' words have.

    A list for each source would be joined over the batch, so that neighbours change a translation.
    """

    def subwords(languages: set[str]) -> set[int]:
        words = (word for language in languages for word in vocabulary.words[language])
        forms = {form for word in words for form in (word, word.lower(), word.capitalize())}
        return set(vocabulary.target.encode(forms))

    if not targets <= vocabulary.words.keys():
        return
    symbols = vocabulary.target.symbols
    foreign = subwords(vocabulary.words.keys() - targets) - subwords(targets)
    # The shortest ones stay, to spell names with.
    closed = {id_ for id_ in foreign if len("".join(vocabulary.target.decode([id_]))) > _SHORT}
    if len(closed) > _LEAST_SAVING * len(symbols):
        write_lines(path, ["\t" + " ".join(s for n, s in enumerate(symbols) if n not in closed)])


def write_shortlist(
    path: Path, source: Sequences, target: Sequences, vocabulary: Vocabulary
) -> None:
    """In CTranslate2's form: a source subword (none for all), a tab, and its target subwords."""
    sources, targets = vocabulary.source.symbols, vocabulary.target.symbols
    frequency = np.bincount(target.ids, minlength=len(targets))
    always = np.argsort(-frequency, kind="stable")[:ALWAYS]
    share = (frequency + 1) / len(target)
    share[always] = np.inf
    lines = ["\t" + " ".join(targets[id_] for id_ in always)]
    copyable = set(vocabulary.target.subwords)  # names and numbers are often copied
    for symbol, examples in zip(sources, _examples(source, len(sources)), strict=True):
        partners = [targets[id_] for id_ in _partners(target, examples, share)]
        if open_ := dict.fromkeys([symbol] * (symbol in copyable) + partners):
            lines.append(f"{symbol}\t{' '.join(open_)}")
    write_lines(path, lines)


def _examples(source: Sequences, size: int) -> list[np.ndarray]:
    """For each id, sentences that hold it, spread evenly over the corpus."""
    sentence_of = np.repeat(np.arange(len(source), dtype=np.int32), source.lengths)
    by_id = sentence_of[np.argsort(source.ids, kind="stable")]
    groups = np.split(by_id, np.bincount(source.ids, minlength=size).cumsum()[:-1])
    return [group[:: len(group) // MOST_EXAMPLES + 1] for group in groups]


def _partners(target: Sequences, examples: np.ndarray, share: np.ndarray) -> np.ndarray:
    """The ids that are both common in these sentences and commoner there than elsewhere."""
    starts = target.offsets[examples]
    lengths = target.offsets[examples + 1] - starts
    places = np.repeat(starts - lengths.cumsum() + lengths, lengths) + np.arange(lengths.sum())
    ids, counts = np.unique(target.ids[places], return_counts=True)
    lift = counts / len(examples) / share[ids]
    ids, merit = ids[lift > 1], counts[lift > 1] * np.log(lift[lift > 1])
    return ids[np.argsort(-merit, kind="stable")[:PER_SOURCE]]
