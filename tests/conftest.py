import os
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent


def skip_outside_ci(reason):
    """CI has everything, so there a missing prerequisite is a failure and not a skip."""
    if os.environ.get("CI"):
        pytest.fail(reason)
    pytest.skip(reason)


@pytest.fixture(scope="session")
def shared_data():
    """Public logs and bills, which are kept beside the checkout and not in it."""
    folder = ROOT.parent / "shared" / "data"
    if not folder.is_dir():
        skip_outside_ci("../shared/data is absent")
    return folder


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    """Tests and their servers neither read nor fill the user's own cache."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HANDOFF_LENS_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield
