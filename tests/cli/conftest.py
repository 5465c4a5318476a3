import pytest

from handoff_lens.cli import main


@pytest.fixture
def run(capsys):
    def invoke(*arguments):
        code = main([str(argument) for argument in arguments])
        return code, *capsys.readouterr()

    return invoke
