from pathlib import Path

from stillhouse.commands.init import init
from stillhouse.config.load import load_config


def test_each_config_gets_an_output_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("sub").mkdir()
    outputs = {
        "my.yaml": "results",
        "my.yml": "results-my.yml",
        "fr.yaml": "results-fr",
        "sub/my.yaml": "sub/results-my",
        "{a}: #1.yaml": "results-(a): #1",
    }
    for name, output in outputs.items():
        init(config=Path(name))
        assert load_config(Path(name)).output == output
