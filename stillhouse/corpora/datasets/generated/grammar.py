"""German and English inflection and word order. Nothing here is random."""

from dataclasses import dataclass
from enum import IntEnum

from stillhouse.corpora.datasets.generated.lexicon import Modal, Noun, Phrase, Verb


class Case(IntEnum):
    NOMINATIVE = 0
    ACCUSATIVE = 1
    DATIVE = 2


# Each table has a row per gender, named by its article, and a column per case.
Endings = dict[str, tuple[str, str, str]]
ARTICLES: Endings = {
    "der": ("der", "den", "dem"),
    "die": ("die", "die", "der"),
    "das": ("das", "das", "dem"),
    "plural": ("die", "die", "den"),
}
STRONG: Endings = {
    "der": ("er", "en", "em"),
    "die": ("e", "e", "er"),
    "das": ("es", "es", "em"),
    "plural": ("e", "e", "en"),
}
WEAK: Endings = {
    "der": ("e", "en", "en"),
    "die": ("e", "e", "en"),
    "das": ("e", "e", "en"),
    "plural": ("en", "en", "en"),
}
LIKE_EIN: Endings = {**STRONG, "der": ("", "en", "em"), "das": ("", "", "em")}

NOTHING = Phrase("", "")
THE = Phrase("der", "the")
THIS = Phrase("dies", "this")
A = Phrase("ein", "a")
POSSESSIVES = (Phrase("mein", "my"), Phrase("unser", "our"))


@dataclass(frozen=True)
class Subject:
    words: Phrase
    plural: bool

    @property
    def third_singular(self) -> bool:
        return not self.plural and self.words.german != "ich"


PRONOUNS = (
    Subject(Phrase("ich", "I"), plural=False),
    Subject(Phrase("er", "he"), plural=False),
    Subject(Phrase("sie", "she"), plural=False),
    Subject(Phrase("wir", "we"), plural=True),
    Subject(Phrase("sie", "they"), plural=True),
)


def join(*words: str) -> str:
    return " ".join(filter(None, words))


def noun_phrase(
    determiner: Phrase, adjective: Phrase | None, noun: Noun, plural: bool, case: Case
) -> Phrase:
    """A determiner that is none of those above is a number, which does not inflect."""
    gender = "plural" if plural else noun.article
    first, inflected = _german_determiner(determiner, gender, case)
    # The case shows once: on the determiner where it can, and otherwise on the adjective.
    ending = (WEAK if inflected else STRONG)[gender][case]
    german = noun.plural if plural else noun.singular
    if plural and case == Case.DATIVE and not german.endswith(("n", "s")):
        german += "n"
    english = noun.english_plural if plural else noun.english
    if adjective:
        german, english = f"{adjective.german}{ending} {german}", f"{adjective.english} {english}"
    return Phrase(
        join(first, german), join(_english_determiner(determiner, english, plural), english)
    )


def _german_determiner(determiner: Phrase, gender: str, case: Case) -> tuple[str, bool]:
    """The word, and whether it has an ending."""
    if determiner == THE:
        return ARTICLES[gender][case], True
    if determiner == THIS:
        return determiner.german + STRONG[gender][case], True
    if determiner == A and gender == "plural":
        return "", False
    ending = LIKE_EIN[gender][case] if determiner in (A, *POSSESSIVES) else ""
    return determiner.german + ending, bool(ending)


def _english_determiner(determiner: Phrase, following: str, plural: bool) -> str:
    if determiner == A:
        return "" if plural else "an" if following[0] in "aeiou" else "a"
    return "these" if determiner == THIS and plural else determiner.english


@dataclass(frozen=True)
class Clause:
    """In the present, in the past, or with a modal verb."""

    subject: Subject
    verb: Verb
    objects: Phrase = NOTHING
    time: Phrase = NOTHING
    place: Phrase = NOTHING
    past: bool = False
    modal: Modal | None = None
    negated: bool = False

    def statement(self) -> Phrase:
        """German has its finite verb second."""
        finite, rest = self._german_verbs()
        return Phrase(
            join(self.subject.words.german, finite, self._middle(), rest), self._english()
        )

    def inverted(self) -> Phrase:
        """After an opening phrase, which takes the first place, the German verb comes at once."""
        finite, rest = self._german_verbs()
        return Phrase(
            join(finite, self.subject.words.german, self._middle(), rest), self._english()
        )

    def subordinate(self) -> Phrase:
        """German has its finite verb last, where a separable prefix joins it again."""
        finite, rest = self._german_verbs()
        verbs = join(rest, finite) if self.past or self.modal else rest + finite
        return Phrase(join(self.subject.words.german, self._middle(), verbs), self._english())

    def _middle(self) -> str:
        negation = "nicht" if self.negated else ""
        return join(self.time.german, self.objects.german, negation, self.place.german)

    def _german_verbs(self) -> tuple[str, str]:
        """The finite verb, and what closes the clause: a participle, infinitive or prefix."""
        prefix, _, infinitive = self.verb.infinitive.rpartition("|")
        if self.modal:
            finite = self.modal.plural if self.subject.plural else self.modal.singular
            return finite, prefix + infinitive
        if self.past:
            return self._agreeing("haben", "hat"), self.verb.participle
        return self._agreeing(infinitive, self.verb.third), prefix

    def _agreeing(self, infinitive: str, third: str) -> str:
        if self.subject.plural:
            return infinitive
        if self.subject.third_singular or infinitive == "wissen":
            return third
        return infinitive.removesuffix("n").removesuffix("e") + "e"

    def _english(self) -> str:
        phrases = (self.objects, self.place, self.time)
        return join(
            self.subject.words.english, self._english_verbs(), *(p.english for p in phrases)
        )

    def _english_verbs(self) -> str:
        verb, third = self.verb, self.subject.third_singular
        if self.modal:
            return join(self.modal.english_third if third else self.modal.english, verb.english)
        if self.negated:
            return join("did" if self.past else "does" if third else "do", "not", verb.english)
        return verb.english_past if self.past else verb.english_third if third else verb.english
