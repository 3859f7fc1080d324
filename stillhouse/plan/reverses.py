"""`both_directions`: a twin for each system on such a corpus, and for all that it needs."""

from collections.abc import Sequence
from dataclasses import replace

from stillhouse.config.experiment import Config
from stillhouse.config.system import Data
from stillhouse.errors import UserError
from stillhouse.plan.grids import Point

SUFFIX = "-reverse"


class Reverses:
    def __init__(self, config: Config, points: Sequence[Point]) -> None:
        self._config = config
        self._twins: dict[Point, Point] = {}
        self.originals: dict[str, str] = {}  # each reversed corpus's, by name
        for name, corpus in config.corpora.items():
            if corpus.both_directions:
                on_it = [p for p in points if p.system.data and p.system.data.corpus == name]
                if not [self._twin(point) for point in on_it if _is_trained_here(point)]:
                    raise UserError(
                        f"corpora.{name}.both_directions: no system that is trained here has "
                        f"`data: {name}`. Set it on a system's own corpus; helpers follow."
                    )
        self.points = [self._twins[point] for point in points if point in self._twins]

    @property
    def config(self) -> Config:
        """With the reversed corpora."""
        corpora = dict(self._config.corpora)
        for name, original in self.originals.items():
            turned = {"languages": corpora[original].languages[::-1], "references": ()}
            corpora[name] = corpora[original].model_copy(update=turned)
        return self._config.model_copy(update={"corpora": corpora})

    def _corpus(self, name: str) -> str:
        if name not in self._config.corpora:
            return name  # which is reported with the original system
        if name + SUFFIX in self._config.corpora:
            raise UserError(
                f"corpora.{name}{SUFFIX}: `both_directions` needs that name. Rename it."
            )
        self.originals[name + SUFFIX] = name
        return name + SUFFIX

    def _twin(self, point: Point) -> Point:
        if point not in self._twins:
            self._twins[point] = self._reverse(point)
        return self._twins[point]

    def _reverse(self, point: Point) -> Point:
        system, family, links = point.system, point.family + SUFFIX, {}
        if family in self._config.systems:
            raise UserError(f"systems.{family}: `both_directions` needs that name. Rename it.")

        def link(name: str | None, turn: bool = True) -> str | None:
            if name is None:
                return None
            other = point.links[name]
            if turn and _is_trained_here(other):
                name, other = name + SUFFIX, self._twin(other)
            links[name] = other
            return name

        def data(use: Data) -> Data:
            assert use.corpus
            corpus = self._config.corpora[use.corpus]
            if use.translations:
                raise point.error(
                    "data", "`both_directions` cannot reverse a file of `translations`."
                )
            if not corpus.monolingual:
                forward, backward = link(use.distilled_by), link(use.back_translated_by)
            else:
                # The text is now on the other side, and is still translated out of its language.
                teacher = point.links[use.teacher].system.uses if use.teacher else ()
                own = [self._config.corpora[each.corpus or ""].languages for each in teacher[:1]]
                forward = link(use.back_translated_by, turn=own == [corpus.languages])
                backward = link(use.distilled_by, turn=False)
            teachers = {"distilled_by": forward, "back_translated_by": backward}
            return use.model_copy(update={"corpus": self._corpus(use.corpus), **teachers})

        turned = {
            "data": system.data and data(system.data),
            "helper": tuple(map(data, system.helper)),
            "parent": link(system.parent),
            "best_of": link(system.best_of),
            "ensemble": tuple(map(link, system.ensemble)),
            "test_sets": tuple(map(self._corpus, system.test_sets)),
            "vocabulary_corpora": tuple(map(self._corpus, system.vocabulary_corpora)),
        }
        return replace(
            point,
            family=family,
            system=system.model_copy(update=turned),
            links=links,
            candidates=tuple(map(self._twin, point.candidates)),
        )


def _is_trained_here(point: Point) -> bool:
    """It, or all that it joins or chooses from."""
    members = [point.links[name] for name in point.system.ensemble]
    members += [student.teacher for student in point.candidates if student.teacher]
    return all(map(_is_trained_here, members)) if members else point.system.trains
