import pytest

from tests.translating.toys import make_model


@pytest.fixture(scope="session")
def toy(tmp_path_factory):
    """A permuted model that puts number words into English, or with its second tag into French."""
    return make_model(tmp_path_factory.mktemp("toy") / "a model", updates=400)


@pytest.fixture(scope="session")
def toy_export(toy, tmp_path_factory):
    from stillhouse.export import export_model

    out = tmp_path_factory.mktemp("export")
    export_model(toy, out)
    return out
