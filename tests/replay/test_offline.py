"""A replay is private even on a machine that is set up to call OpenAI and to send traces."""

import os
import socket
import subprocess
import sys

import pytest

# The hook stops each attempt before it is made, and the print comes after the exporters' flushes.
PROGRAM = """
import atexit, gc, sys

gc.disable()  # It only slows the loading of the frameworks.
tried = []

def refuse(event, arguments):
    if event in ("socket.getaddrinfo", "socket.gethostbyname", "socket.connect", "socket.sendto"):
        tried.append(event)
        raise OSError("no network")

sys.addaudithook(refuse)
atexit.register(lambda: print("tried:", tried))

from handoff_lens import compare

for api in ("chat", "responses"):
    result = compare("three-hop-repair", "all", api=api)
    print([run["error"] for run in result.to_dict()["runs"] if run["error"]])
"""


@pytest.fixture
def keys():
    with socket.create_server(("127.0.0.1", 0)) as ours:
        address = f"http://127.0.0.1:{ours.getsockname()[1]}"
        yield {
            "OPENAI_API_KEY": "sk-test",
            "OPENAI_BASE_URL": address,
            "OPENAI_AGENTS_DISABLE_TRACING": "false",
            "LANGSMITH_API_KEY": "test",
            "LANGSMITH_ENDPOINT": address,
        }


@pytest.mark.parametrize(
    "switches", ["LANGSMITH_TRACING LANGCHAIN_TRACING_V2", "LANGCHAIN_TRACING"]
)
def test_a_replay_opens_no_socket(keys, switches):
    env = {**os.environ, **keys, **dict.fromkeys(switches.split(), "true")}
    done = subprocess.run([sys.executable, "-c", PROGRAM], env=env, capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("[]\n[]\ntried: []\n", "")
