"""One training stage as a job: from its steps' files to a model folder."""

import logging
import sys
from collections.abc import Callable
from contextlib import closing
from dataclasses import asdict, replace
from functools import partial
from itertools import chain

import torch

from stillhouse.backends.ensemble import MemberModel, choose_variations
from stillhouse.backends.folder import ModelSettings, read_settings
from stillhouse.backends.native import load_model, save_model
from stillhouse.backends.pretrained.hub import locate
from stillhouse.corpora.pair_files import stored_pairs
from stillhouse.errors import UserError
from stillhouse.files import write_json
from stillhouse.model.runtime.devices import describe
from stillhouse.model.training.batching import Pairs
from stillhouse.model.training.history import History
from stillhouse.model.training.loop import Interrupted, Session, TrainingFailed, train
from stillhouse.plan.steps import Train
from stillhouse.running.job import Job
from stillhouse.running.locks import lock
from stillhouse.running.mix import load_mix
from stillhouse.text.vocabulary import Vocabulary
from stillhouse.text.word_lists import learn_words
from stillhouse.training.progress import ProgressLog
from stillhouse.training.validation import DevSet, selecting_on

Trained = tuple[Callable[[], None], History]  # what saves the model, and how it went


def train_stage(job: Job[Train], device: str, threads: int, rank: int = 0) -> None:
    torch.set_num_threads(threads)
    session = Session(device, job.state, job.state.name, 60 * job.plan.config.compute.save_minutes)
    # A rank can outlive the job that holds the step's lock, so it has one of its own.
    with (
        lock(job.plan.work / "locks" / f"{job.state.name}.{rank}"),
        closing(ProgressLog(job)) as report,
    ):
        try:
            save, history = (_fine_tune if job.step.pretrained else _train)(job, session, report)
        except Interrupted as stop:
            logging.getLogger(__name__).info("%s", stop)
            sys.exit(1)
        except TrainingFailed as error:
            raise UserError(str(error)) from None
    if rank == 0:
        save()
        machine = {"hardware": describe(torch.device(device)), "threads": threads}
        write_json(job.out / "history.json", machine | asdict(history))


def _fine_tune(job: Job[Train], session: Session, report: ProgressLog) -> Trained:
    from stillhouse.training.fine_tuning import Corpus, fine_tune

    step = job.step
    assert step.parent and step.pretrained
    mix = [
        Corpus(
            list(stored_pairs(job.folder(part.corpus), "train", languages)),
            languages,
            part.oversample,
        )
        for part in step.mix
        for languages in [part.direction.languages]
    ]
    parent, dev = locate(job.folder(step.parent)), job.dev_pairs(step)
    model, history = fine_tune(
        parent,
        step.pretrained,
        selecting_on(dev, step.training),
        mix,
        dev,
        step.seed,
        session,
        report,
    )
    return partial(model.save, job.out), history


def _train(job: Job[Train], session: Session, report: ProgressLog) -> Trained:
    step, device = job.step, str(session.device)
    assert step.vocabulary and step.architecture
    vocabulary = Vocabulary.load(job.folder(step.vocabulary))
    mix = load_mix(job.plan, step)
    longest = [int(pairs.source.lengths.max()) for pairs in mix]
    parent = read_settings(job.folder(step.parent)) if step.parent else None
    longest += [parent.longest_source] if parent else []
    settings = ModelSettings(
        architecture=step.architecture,
        permutation=step.permutation,
        seed=step.seed,
        directions=step.directions,
        longest_source=max(longest),
    )
    first = choose_variations(job.out, settings, 1)
    member = MemberModel(job.out, settings, vocabulary, step.directions[0], first)
    dev = DevSet(job.dev_pairs(step), member, device)
    training = selecting_on(dev.pairs, step.training)
    model, history = train(
        step.architecture,
        (len(vocabulary.source), len(vocabulary.target)),
        training,
        step.permutation,
        mix,
        dev.encoded(),
        step.seed,
        parent=load_model(job.folder(step.parent))[0] if step.parent else None,
        dev_scores=partial(dev.scores, select_by=training.select_by),
        session=session,
        report=report,
        parent_may_win=parent is not None and _knows_orders(parent, settings),
    )

    def save() -> None:
        words = _words(job, mix, vocabulary)
        save_model(job.out, model, settings, replace(vocabulary, words=words))

    return save, history


def _words(job: Job[Train], mix: list[Pairs], vocabulary: Vocabulary) -> dict[str, list[str]]:
    """What the model and its parents were trained on, by language; nothing if that is unknown."""
    inherited = Vocabulary.load(job.folder(job.step.parent)).words if job.step.parent else {}
    if job.step.parent and not inherited:
        return {}
    texts = [
        (language, map(dictionary.decode, map(side.__getitem__, range(len(side)))))
        for part, pairs in zip(job.step.mix, mix, strict=True)
        for language, dictionary, side in zip(
            part.direction.languages,
            (vocabulary.source, vocabulary.target),
            (pairs.source, pairs.target),
            strict=True,
        )
    ]
    return {
        language: learn_words(
            chain.from_iterable(tokens for code, tokens in texts if code == language),
            inherited.get(language, ()),
        )
        for language in dict.fromkeys([*(code for code, _ in texts), *inherited])
    }


def _knows_orders(parent: ModelSettings, child: ModelSettings) -> bool:
    """Whether the parent's weights have learned each order that the child's folder offers."""
    if child.permutation is None:
        return True
    same_draws = (parent.seed, parent.architecture) == (child.seed, child.architecture)
    drawn = child.permutation.order == "set" and not child.permutation.variations
    return parent.permutation == child.permutation and (same_draws or not drawn)
