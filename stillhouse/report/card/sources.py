"""The data and the outside models behind a model, with their terms."""

from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from stillhouse.backends.folder import damaged
from stillhouse.backends.pretrained.record import RECORD, read_record
from stillhouse.corpora.datasets import DATA_SETS
from stillhouse.files import read_json, write_json
from stillhouse.plan.leakage import learned_from
from stillhouse.plan.plan import Plan
from stillhouse.plan.steps import Clean, Distil, Import, LocalFile, Step
from stillhouse.settings import Settings

SOURCES = "sources.json"
NOT_STATED = "Not stated: ask whoever trained the model"


class Source(Settings):
    name: str
    content: str
    terms: str = NOT_STATED


def sources_of(plan: Plan, model: Step) -> list[Source]:
    """Also those of its parents and teachers."""
    found = []
    for step in learned_from([model]):
        if isinstance(step, Clean):
            found.append(_corpus(plan, step))
        elif isinstance(step, Import):
            found += read_sources(plan.folder(step))
        elif isinstance(step, Distil) and isinstance(step.translations, LocalFile):
            found.append(Source(name=step.corpus.label, content="Another system's translations"))
    return sorted(set(found), key=lambda source: (source.name, source.content, source.terms))


def read_sources(folder: Path) -> list[Source]:
    if not (folder / SOURCES).is_file():
        unknown = Source(name="Unknown", content="Data that the model's folder does not record")
        if not (folder / RECORD).is_file():
            return [unknown]
        record = read_record(folder)
        pretrained = Source(name=record.name, content="A pretrained model", terms=record.terms)
        return [pretrained, unknown] if record.fine_tuned else [pretrained]
    try:
        return TypeAdapter(list[Source]).validate_json((folder / SOURCES).read_bytes())
    except ValidationError:
        raise damaged(folder, f"{SOURCES} is cut short or changed") from None


def write_sources(folder: Path, sources: list[Source]) -> None:
    write_json(folder / SOURCES, [source.model_dump() for source in sources])


def _corpus(plan: Plan, step: Clean) -> Source:
    corpus = plan.config.corpora[step.label]
    kept = read_json(plan.folder(step) / "cleaning.json")["kept"]
    content = f"{kept:,} {'-'.join(step.languages)} pairs"
    if corpus.monolingual:
        content = f"{kept:,} lines of {corpus.monolingual}"
    terms = NOT_STATED
    if corpus.dataset and not corpus.train:
        content += f" of {' '.join(filter(None, [corpus.dataset, corpus.name, corpus.version]))}"
        terms = DATA_SETS[corpus.dataset].terms
    return Source(name=step.label, content=content, terms=corpus.terms or terms)
