"""What everyday text costs a model or, with --speed, what protecting it costs in time.

python -m benchmarks.robustness MODEL TEST_SET [--lines N] [--beam N] [--speed]
"""

import re
from collections.abc import Sequence
from pathlib import Path
from time import process_time

import typer

from stillhouse import Translator
from stillhouse.corpora.readers import read_pairs
from stillhouse.corpora.settings import Origin
from stillhouse.evaluation.robustness import measure
from stillhouse.evaluation.scoring import corpus_score
from stillhouse.text.perturbations import PERTURBATIONS, perturbed

# One sentence, with no digit, bracket or quotation mark.
PLAIN = re.compile(r"[^\W\d](?:[^\W\d]|[ ,'’-])+[.?!]")


def _time_ratio(ours: Translator, raw: Translator, texts: Sequence[str]) -> float:
    seconds: dict[Translator, list[float]] = {raw: [], ours: []}
    for _ in range(4):  # in turns; the first also fills the caches
        for translator, times in seconds.items():
            start = process_time()
            translator.translate(texts)
            times.append(process_time() - start)
    return min(seconds[ours]) / min(seconds[raw])


def main(model: Path, test_set: str, lines: int = 1000, beam: int = 5, speed: bool = False) -> None:
    ours = Translator.load(model, beam=beam, threads=1)
    raw, (source, target) = Translator(ours.backend, raw=True), ours.languages
    pairs = list(read_pairs(test_set, Origin(languages=ours.languages, train=test_set)))[:lines]
    sources, references = zip(*pairs, strict=True)
    if speed:
        plain = [line for line in sources if PLAIN.fullmatch(line)]
        for kind, timed in ("plain sentences", plain), ("lines", sources):
            ratio = _time_ratio(ours, raw, timed)
            print(f"{len(timed)} {kind} take {ratio:.2f} times the CPU time of raw lines")
        return
    before, clean = raw.translate(sources), ours.translate(sources)
    scores = (corpus_score("bleu", each, references, target) for each in (before, clean))
    print("Cased BLEU: raw {:.2f}, protected {:.2f}".format(*scores))
    for name in PERTURBATIONS:
        probes = perturbed(name, sources, source)
        texts = tuple(probe.source for probe in probes)
        found = measure(
            name,
            probes,
            clean if texts == sources else ours.translate(texts),
            clean,
            references,
            target,
        )
        kept = (
            "-" if share is None else f"{share:.1f}%"
            for share in (found.digits_kept, found.spans_kept)
        )
        print(
            f"{name:21} {found.bleu:5.2f} {found.change:+.2f}", "digits {}, spans {}".format(*kept)
        )


if __name__ == "__main__":
    typer.run(main)
