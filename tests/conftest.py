import os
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
