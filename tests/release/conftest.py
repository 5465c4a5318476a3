import gc
import json
import os
from unittest.mock import patch

import pytest
from langchain_openai import ChatOpenAI
from streamlit.testing.v1 import AppTest

from handoff_lens.cli import main
from scripts.browser import ROOT
from tests.loopback import API_KEY, Loopback
from tests.release.offered import MANUAL_POLICY, MANUAL_SCENARIO


@pytest.fixture(autouse=True)
def own_environment():
    """No developer's settings come in, and none that a command sets get out."""
    with patch.dict(os.environ):
        for name in list(os.environ):
            if name.startswith(("OPENAI_", "HANDOFF_LENS_")):
                del os.environ[name]
        os.environ.update(LANGSMITH_TRACING="false", no_proxy="127.0.0.1")
        yield


@pytest.fixture
def support(tmp_path):
    path = tmp_path / "support.yaml"
    path.write_text(MANUAL_SCENARIO)
    return path


@pytest.fixture
def manual_policy(tmp_path):
    path = tmp_path / "policy.yaml"
    path.write_text(MANUAL_POLICY)
    return path


@pytest.fixture
def server():
    with Loopback(respond=lambda body: "Booked.") as loopback:
        yield loopback


@pytest.fixture
def model(server):
    return ChatOpenAI(model="gpt-5.4", base_url=server.url, api_key=API_KEY)


@pytest.fixture
def run(capsys):
    def command(*arguments, code=0):
        capsys.readouterr()
        try:
            ended = main([str(each) for each in arguments])
        except SystemExit as stop:
            ended = stop.code
        printed = capsys.readouterr()
        assert ended == code, printed
        return printed

    return command


@pytest.fixture
def compared(run):
    return lambda *arguments: json.loads(run("compare", *arguments, "--json").out)


@pytest.fixture
def started(monkeypatch):
    """The arguments of each start of Streamlit, which opens no server."""
    starts, thresholds = [], gc.get_threshold()
    monkeypatch.setattr("streamlit.web.cli.main", lambda arguments, **_: starts.append(arguments))
    yield starts
    gc.set_threshold(*thresholds)


@pytest.fixture
def visit():
    def open_page(page=None, *, secrets=None, **query):
        app = AppTest.from_file(str(ROOT / "app.py"), default_timeout=120)
        # Any secret at all keeps AppTest from reading the developer's own.
        app.secrets.update(secrets or {"unrelated": "1"})
        if page:
            app.switch_page(f"pages/{page}.py")
        app.query_params.update(query)
        app.run()
        assert not app.exception
        return app

    return open_page
