"""Real runs of systems that start from a parent."""

import pytest

from stillhouse import Translator
from stillhouse.corpora.cleaning import dropped_pairs
from stillhouse.files import read_json, read_lines, write_lines
from tests.workflow.running import MINIATURE, generated_pairs, run, write_corpus

CONFIG = f"""
corpora:
  small: {{languages: [de, en], train: small, dev: dev, test: test}}
  german: {{languages: [de, en], monolingual: de, train: german.txt}}
  english: {{languages: [de, en], monolingual: en, train: english.txt}}
{MINIATURE}
systems:
  teacher:
    data: small
    two_way: {{updates: 400, validate_every: 400, consistency: null}}
    training: {{consistency: 2, dropout: 0.05, weight_decay: 0.05, select_by: loss}}
    decodings: []
  student:
    parent: teacher
    model.decoder_layers: 1
    data: small
    helper:
      - {{corpus: german, distilled_by: teacher}}
      - {{corpus: english, back_translated_by: teacher}}
decodings: {{greedy: {{beam: 1}}}}
compute: {{shards: 1, translation_threads: 1}}
"""
RUINOUS = "{updates: 1, learning_rate: 5, select_by: loss}"


@pytest.mark.slow
def test_monolingual_text_gets_its_other_side_from_the_teacher(tmp_path):
    write_corpus(tmp_path, "small", "town", 200)
    for split in ("dev", "test"):
        write_corpus(tmp_path, split, "town", 10, split)
    german, english = map(list, zip(*generated_pairs("town", 230)[200:], strict=True))
    write_lines(tmp_path / "german.txt", german)
    write_lines(tmp_path / "english.txt", [next(read_lines(tmp_path / "test.en")), "", *english])
    (tmp_path / "my.yaml").write_text(CONFIG)
    run(tmp_path)

    def lines(teacher, corpus, language):
        folder = tmp_path / "results/distilled" / teacher / "seed1" / corpus
        return list(read_lines(folder / f"train.{language}"))

    def nearer_language(texts):
        words = [word for text in texts for word in text.split()]
        known = {
            code: set((tmp_path / f"small.{code}").read_text().split()) for code in ("de", "en")
        }
        return max(known, key=lambda code: sum(word in known[code] for word in words))

    def undropped(corpus, given):
        """Which translations of so weak a teacher are unfit depends on the processor."""
        (dropped,) = (
            list(dropped_pairs(path.parent))
            for path in tmp_path.glob("results/work/distil/*/step.json")
            if corpus in read_json(path)["label"]
        )
        assert len(dropped) < len(given) / 4
        return [line for line in given if not any(line in each for each in dropped)]

    assert lines("teacher", "german", "de") == undropped("german", german)
    assert lines("teacher+backward", "english", "en") == undropped("english", english)
    assert nearer_language(lines("teacher", "german", "en")) == "en"
    assert nearer_language(lines("teacher+backward", "english", "de")) == "de"
    student = tmp_path / "results/models/student/seed1"
    assert read_json(student / "settings.json")["architecture"]["decoder_layers"] == 1
    assert Translator.load(student).translate(german[:1]) != [""]
    assert "german by teacher" in (tmp_path / "results/report.html").read_text()


def test_only_a_parent_that_learned_a_childs_orders_can_be_its_result(tmp_path):
    write_corpus(tmp_path, "small", "town", 100)
    for split in ("dev", "test"):
        write_corpus(tmp_path, split, "town", 10, split)
    (tmp_path / "my.yaml").write_text(f"""
corpora: {{small: {{languages: [de, en], train: small, dev: dev, test: test}}}}
{MINIATURE}
systems:
  plain: {{data: small}}
  permuted: {{data: small, parent: plain, permute: true, training: &ruinous {RUINOUS}}}
  again: {{data: small, parent: plain, training: *ruinous}}
  longer: {{data: small, parent: permuted, permute: true, training.updates: 1}}
""")
    folders = [f"results/models/{name}/seed1" for name in ("permuted", "again", "longer")]
    run(tmp_path, "--", *folders)
    permuted, again, longer = (read_json(tmp_path / each / "history.json") for each in folders)
    assert (permuted["chosen_updates"], again["chosen_updates"]) == ([1], [0])
    assert longer["validations"][0]["update"] == 0
