import pytest
from streamlit.testing.v1 import AppTest

from scripts.browser import ROOT


@pytest.fixture
def visit():
    def open_page(page=None, **query):
        app = AppTest.from_file(str(ROOT / "app.py"), default_timeout=120)
        if page:
            app.switch_page(f"pages/{page}.py")
        app.query_params.update(query)
        app.run()
        assert not app.exception
        return app

    return open_page
