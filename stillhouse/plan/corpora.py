"""The steps that fetch, read and clean each corpus."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import cache
from pathlib import Path

from stillhouse.config.experiment import Config
from stillhouse.config.load import suggest
from stillhouse.corpora.datasets import Remote, is_url, remotes, splits_of
from stillhouse.corpora.fingerprints import FINGERPRINTS
from stillhouse.corpora.settings import SPLITS, Cleaning, Origin
from stillhouse.errors import UserError, error_context
from stillhouse.plan.grids import Point
from stillhouse.plan.metadata import FileMetadata
from stillhouse.plan.steps import Clean, Download, LocalFile, Read, Similarity


class Corpora:
    def __init__(
        self,
        config: Config,
        metadata: FileMetadata,
        points: Iterable[Point],
        originals: Mapping[str, str],
    ) -> None:
        """`originals` names, for each reversed corpus, the one whose pairs it has."""
        self.config, self.metadata = config, metadata
        self.origins = {
            name: Origin(**corpus.model_dump(include=set(Origin.model_fields)))
            for name, corpus in config.corpora.items()
        }
        # By origin, so that two samples of one corpus have the same dev and test sets.
        self.needs: defaultdict[str, set[str]] = defaultdict(set)
        self.learned: defaultdict[str, set[str]] = defaultdict(set)  # model folders, likewise
        for point in points:
            for name, split, key in _sets_needed(point, config):
                self._need(point, originals.get(name, name), split, key)
        given = [name for name in self.origins if name not in originals]
        self.read = {name: self._read(name, self.origins[name]) for name in given}
        self.sets = {name: read for name in given if (read := self._dev_and_test(name))}
        for steps in self.read, self.sets:
            steps |= {
                name: _reverse(name, steps[of]) for name, of in originals.items() if of in steps
            }
        self.clean = cache(self._clean)

    def _need(self, point: Point, name: str, split: str, key: str) -> None:
        if name not in self.origins:
            raise point.error(key, f"no corpus is called `{name}`. {suggest(name, self.origins)}")
        origin = self.origins[name]
        if origin.monolingual and key not in ("helper", "vocabulary_corpora"):
            raise point.error(key, f"`{name}` is monolingual, so it can only be a `helper`.")
        if not {split, "train"} & set(splits_of(origin)):
            raise point.error(key, f"`{name}` has no {split} set. Set corpora.{name}.{split}.")
        self.needs[origin.model_dump_json()].add(split)
        if split != "train" and self.config.corpora[name].cleaning.held_out:
            self.learned[origin.model_dump_json()] |= point.folders

    def _read(self, name: str, origin: Origin) -> Read:
        with error_context(f"corpora.{name}"):
            files = remotes(origin)
            if not splits_of(origin):
                raise UserError("set `train` to your files, or `dataset` to a known data set.")
        downloads = tuple(download_of(f) for f in files if f.name not in origin.copies)
        local: list[LocalFile] = []
        with error_context(f"corpora.{name}.copies"):
            local += [self.metadata.file(origin.copies[copy]) for copy in sorted(origin.copies)]
        reading = origin.model_dump(mode="json", exclude_defaults=True, exclude={"copies"})
        for split in SPLITS:
            for index, part in enumerate(getattr(origin, split)):
                if not is_url(str(part)):
                    with error_context(f"corpora.{name}.{split}"):
                        local += (found := self.metadata.corpus_files(part, origin))
                    suffixes = [Path(file.path).suffix for file in found]
                    reading[split][index] = [suffixes, part.columns, part.sheet, part.encoding]
        missing = self.needs[self.origins[name].model_dump_json()] - set(splits_of(origin))
        draws = tuple(sorted(missing)) if "train" in splits_of(origin) else ()
        folders = self.learned[self.origins[name].model_dump_json()] if draws else set()
        paths = filter(self.metadata.has_file, (f"{f}/{FINGERPRINTS}" for f in sorted(folders)))
        learned = tuple(map(self.metadata.file, paths)) or None
        cleaning = self.config.corpora[name].cleaning
        plain = Cleaning(max_length=None, max_ratio=None, repeated=False, repair=cleaning.repair)
        unjudged = Read(name, origin, reading, downloads, tuple(local), (), plain)
        if "train" not in splits_of(origin):
            return unjudged
        # `Clean` applies the first two, so corpora that differ only in them are read once.
        unused = {"held_out": True, "repeated": False, "encoder": None}
        unused |= {"copies": False, "misaligned": False} if origin.monolingual else {}
        read = replace(
            unjudged, draws=draws, cleaning=cleaning.model_copy(update=unused), learned=learned
        )
        if not cleaning.encoder or origin.monolingual:
            return read
        path = f"{cleaning.encoder}/model.safetensors"
        weights = self.metadata.file(path) if self.metadata.has_file(path) else None
        return replace(read, similarity=Similarity(name, unjudged, cleaning.encoder, weights))

    def _dev_and_test(self, name: str) -> Read | None:
        origin, whole = self.origins[name], self.read[name]
        if not whole.draws and splits_of(origin) == ("train",):
            return None
        if whole.draws or origin.dataset or not origin.train:
            return whole
        # Read apart from `train`, so that new training data leaves other corpora's systems alone.
        apart = origin.model_copy(update={"train": ()})
        names = {file.name for file in remotes(apart)}
        own = {
            key: {name: value for name, value in getattr(origin, key).items() if name in names}
            for key in ("copies", "checksums")
        }
        return self._read(name, apart.model_copy(update=own))

    def _clean(self, name: str) -> Clean:
        corpus, read = self.config.corpora[name], self.read[name]
        # Sets that were split from this corpus leave it whatever the setting.
        own = bool(corpus.cleaning.held_out or read.draws)
        # Monolingual text has no sets of its own, but may be one side of a corpus that has.
        every = corpus.cleaning.held_out is True or (own and bool(corpus.monolingual))
        sets = [step for other, step in self.sets.items() if every or (own and other == name)]
        held_out = sorted({step.key: step for step in sets}.values(), key=lambda step: step.key)
        return Clean(name, read, corpus.cleaning, corpus.sample, corpus.skip, tuple(held_out))


def download_of(remote: Remote) -> Download:
    return Download(remote.name, remote.dataset, remote.name, remote.url, remote.sha256)


def _reverse(name: str, step: Read) -> Read:
    """Its files are not read again, since without a header the first column is the source."""
    origin = step.origin.model_copy(update={"languages": step.languages[::-1]})
    return replace(step, label=name, origin=origin, reverses=step)


def helpers_dev(point: Point, config: Config) -> str:
    """The corpus whose dev set validates a stage on the helpers alone."""
    data, helper = (use.corpus or "" for use in point.system.uses[:2])
    if not config.corpora[helper].monolingual:
        return helper
    if config.corpora[helper].languages != config.corpora[data].languages:
        raise point.error("helper", f"`{helper}` has no dev set. List a parallel corpus first.")
    return data


def _sets_needed(point: Point, config: Config) -> Iterable[tuple[str, str, str]]:
    """Corpus, split, and the key that asks for it."""
    system = point.system
    if system.outputs:
        yield from ((name, split, "outputs") for name, split in system.output_sets)
        return
    for index, use in enumerate(system.uses):
        assert use.corpus
        key = "helper" if index else "data"
        if system.trains:
            yield use.corpus, "train", key
            if index == 0:  # even unscored, so that scoring it later does not change its training
                yield from ((use.corpus, split, key) for split in ("dev", "test"))
            elif index == 1 and system.transfer != "mxt":
                yield helpers_dev(point, config), "dev", key
        if index == 0 and system.decodings != ():
            yield from ((use.corpus, split, key) for split in system.score_on)
    yield from ((name, "test", "test_sets") for name in system.test_sets)
    yield from ((name, "train", "vocabulary_corpora") for name in system.vocabulary_corpora)
