import pytest

from tests.workflow.running import write_corpus


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_corpus(tmp_path, "small", "town", 60)
    write_corpus(tmp_path, "large", "country", 80)
    write_corpus(tmp_path, "dev", "town", 4, "dev")
    write_corpus(tmp_path, "test", "town", 30, "test")
    return tmp_path
