"""Fine-tuning `t5-small` on 4,000 Multi30k pairs, against transformers' `Seq2SeqTrainer`."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from benchmarks.bench import Bench, say
from benchmarks.corpora import multi30k
from benchmarks.figures import training_speed
from benchmarks.jobs import FineTuneJob
from benchmarks.race import Contender, alone, race
from benchmarks.results import Comparison, Figure
from stillhouse.backends.pretrained.hub import locate
from stillhouse.corpora.cleaning import sample
from stillhouse.corpora.lines import Pair
from stillhouse.corpora.pair_files import stored_pairs
from stillhouse.evaluation.scoring import corpus_bleu
from stillhouse.files import read_json, write_json
from stillhouse.translation.translator import Translator

MODEL, EN_DE = "hf:google-t5/t5-small", ("en", "de")
PEER, PEER_EPOCHS = "Seq2SeqTrainer", 3
# The learning rate falls to zero at the end of a run, so each length is a run of its own.
OUR_EPOCHS = 2, 3, 4
CONSISTENCY = 1  # as in the `pretrained` recipe


def rate(bench: Bench) -> Iterator[Comparison]:
    job = replace(_job(bench), warm_updates=2)
    ours, peer = race(bench, [_ours(job), _peer(job)], laps=bench.size(4, 1))
    yield Comparison("Fine-tune `t5-small`", "tokens/s", training_speed(ours), training_speed(peer))


def time_to_bleu(bench: Bench) -> Iterator[Comparison]:
    """Ours is the shortest run that matches the peer on dev. Neither validates as it trains."""
    job = _job(bench)
    peer = _trained(bench, _peer(job))
    work = f"Fine-tune `t5-small` to dev BLEU {peer.bleu:.1f}"
    for epochs in OUR_EPOCHS:
        ours = _trained(bench, _ours(replace(job, epochs=epochs, consistency=CONSISTENCY)))
        if (ours.bleu or 0) >= (peer.bleu or 0):
            yield Comparison(f"{work}, {epochs} epochs", "s", ours, peer)
            return
    yield Comparison(f"{work}: not reached in {epochs} epochs", "s", ours, peer)


def _ours(job: FineTuneJob) -> Contender:
    return Contender("Stillhouse", "stillhouse_fine_tune", job)


def _peer(job: FineTuneJob) -> Contender:
    return Contender(PEER, "transformers_fine_tune", job)


def _pairs(bench: Bench, split: str) -> list[Pair]:
    return list(stored_pairs(multi30k(bench).folder, split, EN_DE))


def _job(bench: Bench) -> FineTuneJob:
    pairs = _pairs(bench, "train")
    chosen = list(sample(pairs, len(pairs), bench.size(4000, 100)))
    return FineTuneJob(locate(MODEL)[0], chosen, PEER_EPOCHS)


def _trained(bench: Bench, contender: Contender) -> Figure:
    """With its dev BLEU. Both models are searched alike: int8, beam 4."""
    job = contender.job
    assert isinstance(job, FineTuneJob)

    def make(folder: Path) -> None:
        (model := folder / "model").mkdir()
        run = alone(bench, replace(contender, job=replace(job, out=model)))
        translator = Translator.load(model, languages=EN_DE, beam=4, threads=bench.threads)
        sources, references = zip(*_pairs(bench, "dev"), strict=True)
        bleu = corpus_bleu(translator.translate(sources), references, "de", lowercase=False)
        write_json(folder / "figure.json", [run.seconds, run.megabytes, bleu])

    name = f"{contender.name}, {job.epochs} epochs"
    folder = bench.made(f"{contender.worker}-{job.epochs}-{bench.threads}", make)
    figure = Figure(name, *read_json(folder / "figure.json"))
    say(f"  {name}: {figure.value:.0f} s, dev BLEU {figure.bleu:.2f}")
    return figure
