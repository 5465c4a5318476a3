import gc
import os
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
# With every framework loaded, looking for cycles at the usual rate slows each test.
gc.set_threshold(50_000)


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
def private_folders(tmp_path_factory):
    """Tests and their servers do not touch the user's saved work."""
    with pytest.MonkeyPatch.context() as patch:
        # By the fallback, since some tests clear all our own variables.
        patch.delenv("HANDOFF_LENS_DATA", raising=False)
        patch.setenv("XDG_DATA_HOME", str(tmp_path_factory.mktemp("data")))
        yield


def pytest_configure():
    # As in the app: the frameworks make millions of objects that never die, and by default the
    # collector spends a seventh of each replay on them.
    gc.set_threshold(50_000)


@pytest.fixture(scope="session", autouse=True)
def no_certificates(tmp_path_factory):
    """Tests speak only HTTP, yet each new client would load all of the system's certificates."""
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("SSL_CERT_FILE", raising=False)
        patch.setenv("SSL_CERT_DIR", str(tmp_path_factory.mktemp("certificates")))
        yield
