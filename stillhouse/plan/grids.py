"""From the systems as written to one fully set system for each point of their grids.

A system that needs a grid of other systems exists once for each of them, and inherits their axes.
A named axis means the same in every system, so there the two are matched and not multiplied.
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import product
from math import prod
from typing import Any

from stillhouse.config.experiment import Config
from stillhouse.config.load import Location, suggest, validate
from stillhouse.config.merge import SWITCHES, Raw, merge_system, own_settings
from stillhouse.config.system import CONDITIONAL, Data, System
from stillhouse.errors import UserError, error_context
from stillhouse.plan.metadata import FileMetadata
from stillhouse.plan.plan import SystemId
from stillhouse.settings import as_label

MAX_SYSTEMS, MAX_CHAIN, MAX_MEMBERS = 10_000, 20, 100


@dataclass(frozen=True, eq=False)
class Point:
    """A system with every setting known."""

    family: str
    system: System
    own: Raw  # what it sets itself, without the defaults
    axes: dict[str, str] = field(default_factory=dict)
    named: frozenset[str] = frozenset()  # the axes that are matched between systems
    links: dict[str, "Point"] = field(default_factory=dict)  # its references, by name
    candidates: tuple["Point", ...] = ()  # for `best_of`, the students that compete

    @property
    def id(self) -> SystemId:
        ends = [axis.rpartition(".")[2] for axis in self.axes]
        parts = [
            f"{end if ends.count(end) == 1 else axis}={label}"
            for end, (axis, label) in zip(ends, self.axes.items(), strict=True)
        ]
        name = re.sub(r"[^\w.=+-]+", "_", "-".join([self.family, *parts]))
        return SystemId(name, self.family, self.axes)

    @property
    def teacher(self) -> "Point | None":
        return self.links.get(self.system.data.distilled_by or "") if self.system.data else None

    @cached_property
    def folders(self) -> set[str]:
        """The model folders that it is, or that lie behind it."""
        others = (other.folders for other in (*self.links.values(), *self.candidates))
        return set(filter(None, [self.system.folder])).union(*others)

    @cached_property
    def chain(self) -> int:
        """The length of the longest chain of systems, each needing the next, that it starts."""
        return 1 + max((other.chain for other in self.links.values()), default=0)

    @cached_property
    def members(self) -> int:
        return sum(self.links[name].members for name in self.system.ensemble) or 1

    def error(self, key: str, message: str) -> UserError:
        return UserError(f"systems.{self.family}.{key}: {message}")


class Grids:
    def __init__(self, config: Config, metadata: FileMetadata) -> None:
        self.config, self.metadata = config, metadata
        self.families: dict[str, list[Point]] = {}
        self.trail: list[str] = []
        self.models = 0  # systems so far, each once for each seed

    def points(self) -> list[Point]:
        validate(System, merge_system({"data": "any"}, self.config.defaults), lambda _: "defaults.")
        # Counted before any is made, since making that many takes seconds.
        _check_count(sum(prod(map(len, self._axes(n)[0].values())) for n in self.config.systems))
        points = [point for name in self.config.systems for point in self.family(name)]
        seen: set[str] = set()
        for point in points:
            name = point.id.name
            if name.lower() in seen or len(name.encode()) > 200:
                raise point.error("grid", f"`{name}` is taken or too long. Use a named axis.")
            seen.add(name.lower())
        return points

    def family(self, name: str) -> list[Point]:
        if name in self.trail:
            loop = " -> ".join([*self.trail[self.trail.index(name) :], name])
            raise UserError(
                f"systems.{name}: it depends on itself ({loop}). Name another system in its "
                "`distilled_by`, `back_translated_by`, `parent`, `ensemble` or `best_of`."
            )
        if name not in self.families:
            self.trail.append(name)
            _check_chain(self.trail[0], len(self.trail))
            points = [linked for point in self._own_points(name) for linked in self._link(point)]
            self.families[name] = [self._name_corpora(point) for point in _filter(name, points)]
            _refuse_idle_settings(self.families[name])
            self._check_size(self.families[name])
            self.trail.pop()
        return self.families[name]

    def _check_size(self, points: list[Point]) -> None:
        for point in points:
            _check_chain(point.family, point.chain)
            if point.members > MAX_MEMBERS:
                raise point.error("ensemble", f"an ensemble may have {MAX_MEMBERS} models.")
            self.models += len(point.system.seeds or self.config.seeds)
        _check_count(self.models)

    def _axes(self, name: str) -> tuple[dict[str, dict[str, Raw]], frozenset[str]]:
        """A system's own axes, and which of them are named."""
        grid = merge_system(self.config.defaults, self.config.systems[name]).get("grid") or {}
        axes = _read_axes(name, grid)
        return axes, frozenset(axis for axis in axes if isinstance(grid[axis], Mapping))

    def _own_points(self, name: str) -> Iterator[Point]:
        written = self.config.systems[name]
        axes, named = self._axes(name)
        for labels in product(*axes.values()):
            at = dict(zip(axes, labels, strict=True))
            layers = [written, *(axes[axis][label] for axis, label in at.items())]
            own = own_settings(*layers)

            def prefix(where: Location, own: Raw = own) -> str:
                inherited = where and where[0] in self.config.defaults and where[0] not in own
                return "defaults." if inherited else f"systems.{name}."

            system = validate(System, merge_system(self.config.defaults, own), prefix)
            yield Point(name, system, own, at, named)

    def _link(self, point: Point) -> list[Point]:
        points = [point]
        for name, key in point.system.references.items():
            others = self._resolve(point, name, key)
            if key == "best_of":
                others = _candidate_groups(point, others)
            if len(points) * len(others) > MAX_SYSTEMS:
                raise point.error(key, f"this makes over {MAX_SYSTEMS:,} systems.")
            points = [j for p in points for other in others if (j := _join(p, name, *other))]
        return points

    def _resolve(self, point: Point, name: str, key: str) -> list[tuple[Point, dict[str, str]]]:
        """The systems that `name` stands for, each with the axes that it hands down."""
        if name in self.config.systems:
            return [(other, other.axes) for other in self.family(name)]
        families = [f for f in self.config.systems if "=" in name and name.startswith(f"{f}-")]
        points = {p.id.name: p for family in families for p in self.family(family)}
        if name in points:
            return [(points[name], {})]
        if (pretrained := self.metadata.is_pretrained(name)) or self.metadata.has_folder(name):
            with error_context(f"systems.{point.family}.{key}"):
                (self.metadata.pretrained if pretrained else self.metadata.model)(name)
            return [(Point(name.lstrip("./~")[-120:], System(folder=name), {}), {})]
        hint = suggest(name, points or self.config.systems)
        raise point.error(key, f"`{name}` is neither a system nor a model folder. {hint}")

    def _name_corpora(self, point: Point) -> Point:
        """Fills in the corpora that are left to a teacher, a member or a candidate."""
        system = point.system

        def complete(use: Data, key: str) -> Data:
            if use.corpus is None:
                teacher = point.links[use.distilled_by or ""].system
                theirs = (teacher.helper if key == "helper" else ()) or teacher.uses
                if key == "helper" and len(teacher.helper) > 1:
                    raise point.error(key, "the teacher has several helpers. Name a `corpus`.")
                use = use.model_copy(update={"corpus": theirs[0].corpus if theirs else None})
            if use.corpus not in self.config.corpora:
                hint = suggest(use.corpus, self.config.corpora)
                raise point.error(key, f"no corpus is called `{use.corpus}`. {hint}")
            return use

        data, helper = system.data, system.helper
        if system.best_of or (system.ensemble and not data):
            first = (
                point.candidates[0].teacher if point.candidates else point.links[system.ensemble[0]]
            )
            assert first
            if not first.system.uses and not system.test_sets:
                raise point.error("data", "name the corpus whose test set scores this system.")
            originals = [Data(corpus=use.corpus) for use in first.system.uses]
            data, helper = next(iter(originals), None), tuple(originals[1:])
        update = {
            "data": data and complete(data, "data"),
            "helper": tuple(complete(use, "helper") for use in helper),
        }
        return replace(point, system=system.model_copy(update=update))


def _check_count(count: int) -> None:
    if count > MAX_SYSTEMS:
        raise UserError(
            f"systems: an experiment may have {MAX_SYSTEMS:,} systems, counting each point of a "
            "`grid` and each of its `seeds`. Split it into several configs."
        )


def _check_chain(family: str, length: int) -> None:
    if length > MAX_CHAIN:
        raise UserError(
            f"systems.{family}: a chain of parents and teachers may have {MAX_CHAIN} systems. "
            "Train the first ones, and name the last one's model folder in a second config."
        )


def _read_axes(family: str, grid: Any) -> dict[str, dict[str, Raw]]:
    """For each axis, the settings behind each of its labels."""
    if not isinstance(grid, Mapping):
        raise UserError(f"systems.{family}.grid: expected axes, as in {{model.layers: [1, 2]}}.")
    axes: dict[str, dict[str, Raw]] = {}
    for axis, values in grid.items():
        where = f"systems.{family}.grid.{axis}"
        if isinstance(values, Mapping) and all(isinstance(v, Mapping) for v in values.values()):
            axes[axis] = {as_label(label): dict(settings) for label, settings in values.items()}
        elif isinstance(values, list) and not any(isinstance(v, Mapping) for v in values):
            axes[axis] = {_label(value): {axis: value} for value in values}
        else:
            raise UserError(
                f"{where}: expected a list of values, as in `model.layers: [1, 2]`, or labelled "
                "settings, as in `size: {small: {model.width: 128}, wide: {model.width: 512}}`."
            )
        if not values or len(axes[axis]) < len(values):
            raise UserError(f"{where}: list one or more different values.")
    return axes


def _label(value: Any) -> str:
    return "+".join(map(_label, value)) if isinstance(value, list) else str(as_label(value))


def _join(point: Point, name: str, other: Point, axes: dict[str, str]) -> Point | None:
    named = other.named & axes.keys()
    handed = {axis if axis in named else f"{name}.{axis}": axes[axis] for axis in axes}
    if any(point.axes.get(axis, label) != label for axis, label in handed.items()):
        return None
    return replace(
        point,
        axes=point.axes | handed,
        named=point.named | named,
        links=point.links | {name: other},
        candidates=other.candidates if name == point.system.best_of else (),
    )


def _candidate_groups(
    point: Point, students: list[tuple[Point, dict[str, str]]]
) -> list[tuple[Point, dict[str, str]]]:
    """Groups the students that differ only in the axes to choose over."""
    known = list(dict.fromkeys(axis for _, axes in students for axis in axes))
    for axis in point.system.over:
        if axis not in known:
            raise point.error("over", f"the students have no axis `{axis}`. {suggest(axis, known)}")
    groups: dict[tuple[tuple[str, str], ...], list[Point]] = {}
    for student, axes in students:
        if student.teacher is None:
            raise point.error("best_of", "name students, whose `data` has `distilled_by`.")
        rest = tuple(item for item in axes.items() if item[0] not in (point.system.over or known))
        groups.setdefault(rest, []).append(student)
    for candidates in groups.values():
        if len({candidate.system.uses[0].corpus for candidate in candidates}) > 1:
            raise point.error("over", "students of different corpora do not compare. List axes.")
    return [
        (replace(group[0], candidates=tuple(group)), dict(rest)) for rest, group in groups.items()
    ]


def _filter(family: str, points: list[Point]) -> list[Point]:
    known = list(dict.fromkeys(axis for point in points for axis in point.axes))

    def wanted(point: Point) -> bool:
        for axis in (axis for condition in point.system.only for axis in condition):
            if axis not in known:
                raise point.error("only", f"there is no axis `{axis}`. {suggest(axis, known)}")
        return not point.system.only or any(
            all(point.axes.get(axis) in labels for axis, labels in condition.items())
            for condition in point.system.only
        )

    if kept := list(filter(wanted, points)):
        return kept
    raise UserError(f"systems.{family}: no system is left. Check the labels in `only` and `grid`.")


def _refuse_idle_settings(points: list[Point]) -> None:
    """A setting that changes none of a family's systems is a mistake, and easy to overlook."""
    for key, (applies, needs) in CONDITIONAL.items():
        group, _, inner = key.partition(".")
        setters = [p for p in points if _sets(p.own.get(group), group, inner)]
        if setters and not any(applies(point.system) for point in setters):
            raise setters[0].error(key, f"this needs {needs}, and does nothing without.")


def _sets(value: Any, key: str, inner: str) -> bool:
    if inner:
        return bool(value) and inner in value
    return value is not None if key in SWITCHES else bool(value)  # `true` has become {}
