import pytest
from pydantic import ValidationError

from stillhouse.corpora.datasets import read_parts, remotes
from stillhouse.corpora.settings import Corpus


def corpus(**settings):
    return Corpus(languages=("de", "en"), **settings)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"train": {"source": "a"}}, "both `source` and `target`"),
        ({"train": {"path": "a", "source": "b", "target": "c"}}, "either `path`"),
        ({"train": [["a", "b"]]}, "valid string"),
        ({"train": {"source": "a", "target": "http://127.0.0.1:1/b"}}, "or both URLs"),
        ({"train": {"path": "a", "encoding": "ansi-ish"}}, "not an encoding"),
        ({"train": {"source": "a", "target": "b"}, "monolingual": "de"}, "one file"),
        ({"cleaning": {"encoder": "x", "misaligned": False}}, "needs `misaligned"),
    ],
)
def test_mistakes(settings, message):
    with pytest.raises(ValidationError, match=message):
        corpus(**settings)


def test_a_list_may_mix_files_and_addresses_of_one_name(tmp_path):
    urls = [f"http://127.0.0.1:1/{month}/c.tsv" for month in (1, 2)]
    origin = corpus(train=[urls[0], str(tmp_path / "own.tsv"), urls[1]])
    files = {remote.name: tmp_path / remote.name for remote in remotes(origin)}
    for path in [*files.values(), tmp_path / "own.tsv"]:
        path.write_text(f"Datei {path.stem}\tA file\n")
    sources = [pair[0] for part in read_parts(origin, files)["train"] for _, _, pair in part]
    assert sources == ["Datei train-de-c", "Datei own", "Datei train3-de-c"]
