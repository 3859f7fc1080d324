from pathlib import Path

import pytest

from stillhouse import Translator
from stillhouse.backends.stored_search import read_search
from stillhouse.files import read_json, read_lines
from stillhouse.model.settings import Search
from stillhouse.translation import tuning
from tests.running.in_process import run_here

CONFIG = """
corpora: {town: {dataset: generated, name: town, languages: [de, en], sample: 100}}
systems:
  a:
    data: town
    text: {merges: 200}
    model: {layers: 1, width: 16, feed_forward: 16, heads: 1}
    training: {updates: 60, batch_tokens: 256, validate_every: 60, select_by: METRIC}
    export: true
decodings: {best: {beam: 2, samples: 4, tune: true}}
tables: {quality: {}}
"""


@pytest.mark.parametrize(("metric", "best"), [("chrf", max), ("ter", min)])
def test_the_best_on_dev_is_scored_stored_and_used(tmp_path, monkeypatch, metric, best):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(tuning, "MOST_PAIRS", 20)
    monkeypatch.setattr(tuning, "_SAMPLING_MUST_GAIN", 0)
    run_here(CONFIG.replace("METRIC", metric))
    scores = read_json(Path("results/models/a/seed1/tuning.json"))["scores"]
    chosen = read_search(Path("results/models/a/seed1"))
    assert len(set(scores.values())) > 1
    assert str(chosen) == best(scores, key=scores.get) and chosen != Search()
    sources = list(read_lines(Path("results/corpora/town/test.de")))
    for folder, decoding in ("models", "best"), ("exports", "best-int8"):
        scored = list(read_lines(Path(f"results/translations/a/seed1/town.{decoding}.txt")))
        assert Translator.load(f"results/{folder}/a/seed1").translate(sources) == scored
    assert str(chosen) in Path("results/exports/a/seed1/README.md").read_text()
    assert f"Chosen on dev for a: {chosen}" in Path("results/tables/quality.md").read_text()

    corpora = CONFIG.strip().splitlines()[0]
    untuned = "systems: {b: {data: town, folder: results/models/a/seed1}}"
    run_here(f"output: other\n{corpora}\n{untuned}\ndecodings: {{greedy: {{beam: 1}}}}")
    assert read_search(Path("other/models/b/seed1")) == Search()


@pytest.mark.parametrize(
    ("given", "samples"),
    [(Search(), {None, 32}), (Search(2), {None}), (Search(2, samples=8), {None, 8})],
)
def test_a_narrow_beam_is_not_replaced_by_slow_sampling_unasked(given, samples):
    assert {each.samples for each in tuning.candidates(given)} == samples
