"""Random sentences of the grammar."""

from collections.abc import Sequence
from dataclasses import replace
from random import Random

from stillhouse.corpora.datasets.generated.grammar import (
    NOTHING,
    POSSESSIVES,
    PRONOUNS,
    THE,
    THIS,
    A,
    Case,
    Clause,
    Subject,
    join,
    noun_phrase,
)
from stillhouse.corpora.datasets.generated.lexicon import Lexicon, Phrase, Verb

DEFINITE = (THE, THE, THE, THE, THIS, *POSSESSIVES)


class Writer:
    """Draws only with `Random.random`, whose sequence Python promises to keep."""

    def __init__(self, lexicon: Lexicon, from_the_end: bool, seed: int) -> None:
        self.lexicon = lexicon
        self.from_the_end = from_the_end
        self.random = Random(seed).random

    def sentence(self) -> Phrase:
        plain, opened = self.plain, self.opened_by_time
        shapes = (plain, plain, plain, opened, self.reported, self.joined, self.opened_by_clause)
        phrase = self.any_of(shapes)()
        return Phrase(*(f"{s[0].upper()}{s[1:]}." for s in (phrase.german, phrase.english)))

    def plain(self) -> Phrase:
        return self.clause(self.chance(0.35), detail=0.3).statement()

    def opened_by_time(self) -> Phrase:
        clause = self.clause(self.chance(0.5), detail=0.25)
        time, rest = self.time(clause.past), replace(clause, time=NOTHING).inverted()
        return Phrase(join(time.german, rest.german), join(time.english, rest.english))

    def reported(self) -> Phrase:
        main = Clause(self.subject(detail=0.1), self.word(self.lexicon.reports)).statement()
        report = self.clause(self.chance(0.4), detail=0.1).subordinate()
        return Phrase(
            f"{main.german}, dass {report.german}", f"{main.english} that {report.english}"
        )

    def joined(self) -> Phrase:
        clause, added = self.two_clauses()
        main = clause.statement()
        return Phrase(f"{main.german}, {added.german}", f"{main.english} {added.english}")

    def opened_by_clause(self) -> Phrase:
        clause, added = self.two_clauses()
        main = clause.inverted()
        return Phrase(f"{added.german}, {main.german}", f"{added.english}, {main.english}")

    def two_clauses(self) -> tuple[Clause, Phrase]:
        """A main clause, and a subordinate one with its conjunction."""
        past, link = self.chance(0.3), self.word(self.lexicon.conjunctions)
        main, added = self.clause(past, detail=0.05), self.clause(past, detail=0.05).subordinate()
        return main, Phrase(join(link.german, added.german), join(link.english, added.english))

    def clause(self, past: bool, detail: float) -> Clause:
        """`detail` is the chance of each optional part."""
        verb = self.word(self.lexicon.verbs)
        modal = self.word(self.lexicon.modals) if not past and self.chance(detail) else None
        negated = not modal and self.chance(0.12)
        return Clause(
            subject=self.subject(detail),
            verb=verb,
            # An indefinite object would be negated by `kein`, not by `nicht`.
            objects=self.objects(verb, detail, definite=negated),
            time=self.time(past) if self.chance(detail / 2) else NOTHING,
            place=self.word(self.lexicon.places) if self.chance(detail) else NOTHING,
            past=past,
            modal=modal,
            negated=negated,
        )

    def subject(self, detail: float) -> Subject:
        if self.chance(0.5 - detail):
            return self.any_of(PRONOUNS)
        plural = self.chance(0.3)
        return Subject(self.nominal("person", plural, Case.NOMINATIVE, detail, False), plural)

    def objects(self, verb: Verb, detail: float, definite: bool) -> Phrase:
        if verb.frame == "alone":
            return NOTHING
        kind = self.any_of(verb.objects.split())
        case = Case.DATIVE if verb.frame == "dative" else Case.ACCUSATIVE
        direct = self.nominal(kind, self.chance(0.3), case, detail, definite)
        if verb.frame != "giving":
            return direct
        receiver = self.nominal("person", self.chance(0.3), Case.DATIVE, detail, True)
        return Phrase(
            join(receiver.german, direct.german), join(direct.english, "to", receiver.english)
        )

    def nominal(self, kind: str, plural: bool, case: Case, detail: float, definite: bool) -> Phrase:
        if definite or self.chance(0.65):
            determiner = self.any_of(DEFINITE)
        else:
            determiner = self.word(self.lexicon.numbers) if plural and self.chance(0.6) else A
        adjective = self.word(self.lexicon.adjectives[kind]) if self.chance(detail + 0.1) else None
        return noun_phrase(determiner, adjective, self.word(self.lexicon.nouns[kind]), plural, case)

    def time(self, past: bool) -> Phrase:
        return self.word(self.lexicon.past_times if past else self.lexicon.present_times)

    def word[T](self, words: Sequence[T]) -> T:
        """Cubing a uniform draw makes a few words common and leaves a long tail of rare ones."""
        draw = self.random()
        rank = int(draw * draw * draw * len(words))
        return words[-1 - rank if self.from_the_end else rank]

    def any_of[T](self, options: Sequence[T]) -> T:
        return options[int(self.random() * len(options))]

    def chance(self, probability: float) -> bool:
        return self.random() < probability
