"""Beam search from subwords to subwords, without loading. fairseq is given our weights."""

from collections.abc import Iterator
from dataclasses import replace

from benchmarks.bench import Bench
from benchmarks.contenders import SHARDED, eole_search, fairseq_search, our_search
from benchmarks.corpora import alt, multi30k, wide_multi30k
from benchmarks.figures import search_laps, search_speed
from benchmarks.jobs import Corpus, SearchJob
from benchmarks.models import alt_model, multi30k_model, wide_model
from benchmarks.peer_models import eole_model
from benchmarks.race import Contender, race
from benchmarks.results import Comparison, Figure


def beam(bench: Bench) -> Iterator[Comparison]:
    corpus = multi30k(bench)
    job = SearchJob(multi30k_model(bench), search_laps(corpus, "test", "dev"))
    yield from _against_fairseq(bench, "Beam 5", corpus, job)


def ensemble(bench: Bench) -> Iterator[Comparison]:
    corpus, work = multi30k(bench), "Beam 5, 5 variations"
    job = SearchJob(multi30k_model(bench), search_laps(corpus, "test"), variations=5)
    single = our_search(replace(job, variations=1), "one variation")
    contenders = [our_search(job), single, *_fairseq(bench, job)]
    ours, one, *peers = _speeds(bench, corpus, job, contenders)
    for other in *peers, one:
        yield Comparison(work, "sentences/s", ours, other)


def beam_float32(bench: Bench) -> Iterator[Comparison]:
    corpus = multi30k(bench)
    job = SearchJob(multi30k_model(bench), search_laps(corpus, "test"), bf16=False)
    eole = eole_search(bench, replace(job, model=eole_model(bench)))
    contenders = [our_search(job), *_fairseq(bench, job), eole]
    ours, *peers = _speeds(bench, corpus, job, contenders)
    for peer in peers:
        yield Comparison("Beam 5, float32", "sentences/s", ours, peer)


def beam_long(bench: Bench) -> Iterator[Comparison]:
    job = SearchJob(alt_model(bench), search_laps(alt(bench), "test", most=500))
    yield from _against_fairseq(bench, "Beam 5, ALT's long sentences", alt(bench), job)


def beam_wide(bench: Bench) -> Iterator[Comparison]:
    corpus = wide_multi30k(bench)
    job = SearchJob(wide_model(bench), search_laps(corpus, "test", most=500))
    yield from _against_fairseq(bench, "Beam 5, 32,000 words", corpus, job)


def many_members(bench: Bench) -> Iterator[Comparison]:
    corpus = multi30k(bench)
    laps = search_laps(corpus, "test", most=bench.size(128, 2))
    job = SearchJob(multi30k_model(bench), laps, variations=25)
    yield from _against_fairseq(bench, "Beam 5, 25 variations", corpus, job)


def _against_fairseq(
    bench: Bench, work: str, corpus: Corpus, job: SearchJob
) -> Iterator[Comparison]:
    ours, whole, sharded = _speeds(bench, corpus, job, [our_search(job), *_fairseq(bench, job)])
    yield Comparison(work, "sentences/s", ours, whole)
    yield Comparison(work, "sentences/s", ours, sharded)


def _fairseq(bench: Bench, job: SearchJob) -> list[Contender]:
    return [fairseq_search(bench, job), fairseq_search(bench, job, sharded=True)]


def _speeds(
    bench: Bench, corpus: Corpus, job: SearchJob, contenders: list[Contender]
) -> list[Figure]:
    figures = [search_speed(corpus, run) for run in race(bench, contenders, len(job.laps) - 1)]
    # The shards' memory is in other processes than the one that reports.
    return [replace(each, megabytes=None) if each.name == SHARDED else each for each in figures]
