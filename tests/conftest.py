import os
import shutil
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("quick", derandomize=True, deadline=None, database=None)
settings.load_profile("quick")

ROOT = Path(__file__).parent.parent


@pytest.fixture(scope="session")
def real_data():
    """The folder of real corpora, laid out as a download mirror."""
    folder = Path(os.environ.get("STILLHOUSE_TEST_DATA", ROOT / "no-test-data"))
    if not folder.is_dir():
        pytest.skip("needs the real corpora: set STILLHOUSE_TEST_DATA to their folder")
    return folder.resolve()


@pytest.fixture(scope="session")
def toy(tmp_path_factory):
    """A permuted model that puts number words into English, or with its second tag into French."""
    from tests.backends.toys import make_model

    return make_model(tmp_path_factory.mktemp("toy") / "a model", updates=400)


@pytest.fixture(scope="session")
def toy_export(toy, tmp_path_factory):
    from stillhouse.backends.export import export_model

    out = tmp_path_factory.mktemp("export")
    export_model(toy, out)
    return out


@pytest.fixture(scope="session")
def browser():
    from playwright.sync_api import sync_playwright

    chromium = shutil.which("chromium")
    assert chromium, "install Chromium, as with `apt-get install chromium`"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def page(browser):
    """A new Playwright page, for tests marked `browser`. An error in a script fails the test."""
    errors = []
    with browser.new_context() as context:
        page = context.new_page()
        page.on("pageerror", lambda error: errors.append(error))
        yield page
    assert not errors
