import csv
import sys
from pathlib import Path

import pytest

from stillhouse.files import write_lines
from tests.workflow.running import planned_jobs, run, scores

THINGS = {"doctor": "physician", "child": "kid", "car": "automobile", "couch": "sofa"}
EVENTS = {"is very big": "is huge", "was purchased": "got bought", "has arrived": "came"}
CONFIG = """
corpora: {mine: {languages: [de, en], test: test}}
systems:
  literal: {data: mine, outputs: {test: literal.en}}
  free: {data: mine, outputs: {test: free.en}}
tables: {main: {metrics: [chrf, similarity], baseline: literal}}
metrics:
  similarity: {command: "COMMAND {hypotheses} {references}", threads: 2}
"""


@pytest.mark.pretrained
def test_a_sentence_encoder_prefers_the_paraphrase_that_chrf_rejects(tmp_path):
    cases = [(thing, event) for thing in THINGS for event in EVENTS]
    for name in ("test.de", "test.en"):
        write_lines(tmp_path / name, [f"The {thing} {event}." for thing, event in cases])
    write_lines(tmp_path / "free.en", [f"The {THINGS[t]} {EVENTS[e]}." for t, e in cases])
    write_lines(tmp_path / "literal.en", [f"The algebra {event}." for _, event in cases])
    command = f"'{sys.executable}' '{Path(__file__).with_name('similarity.py')}'"
    (tmp_path / "my.yaml").write_text(CONFIG.replace("COMMAND", command))
    run(tmp_path)
    literal, free = scores(tmp_path / "results")
    assert float(free["chrf"]) < float(literal["chrf"])
    assert 1 > float(free["similarity"]) > float(literal["similarity"]) > 0
    with (tmp_path / "results/tables/main.csv").open() as file:
        cell = list(csv.DictReader(file))[-1]
    assert float(cell["low"]) < float(free["similarity"]) < float(cell["high"])
    assert float(cell["p_value"]) < 0.05
    assert not planned_jobs(tmp_path)
