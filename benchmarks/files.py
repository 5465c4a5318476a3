"""How long large logs take to load, and the worst files to refuse, and in how much memory."""

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from handoff_lens import InputError, load_scenario
from handoff_lens.core import limits
from handoff_lens.importers import load

from .large_log import write_log
from .measurement import Measurement, peak_megabytes

_MOST_SECONDS = 2
_MOST_MEGABYTES = 500


def loads(megabytes: tuple[int, int] = (100, 1000)) -> Iterator[Measurement]:
    """Processor time is set against parsing each line and keeping nothing, memory against 1 GB."""
    per_megabyte = []
    for size in megabytes:
        with tempfile.NamedTemporaryFile("w") as file:
            write_log(file, size * 1_000_000)
            seconds, peak = _in_a_new_process("load", file.name)
            parsing = _time_parsing(Path(file.name))
        yield Measurement(f"loading a log of {size:,} MB", seconds, parsing, "s", None)
        yield Measurement(f"peak memory, a log of {size:,} MB", peak, 1000, "MB", 1)
        per_megabyte.append(seconds / size)
    small, large = (100 * seconds for seconds in per_megabyte)
    yield Measurement(
        "time for each 100 MB, the large log against the small", large, small, "s", 1.25
    )


def refusals() -> Iterator[Measurement]:
    measured = {name: _refuse(text) for name, text in _past_a_limit()}
    for index, (what, cap, unit) in enumerate(
        [("slowest refusal", _MOST_SECONDS, "s"), ("most memory to refuse", _MOST_MEGABYTES, "MB")]
    ):
        figure, name = max((figures[index], name) for name, figures in measured.items())
        yield Measurement(f"{what} ({name})", figure, cap, unit, 1)


def _past_a_limit() -> Iterator[tuple[str, str]]:
    """Most are just within the size limit for text, so that another limit has to stop them."""
    message = json.dumps({"role": "user", "content": "Hi"})
    aliases = (f"k{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]\n" for n in range(1, 20))
    yield "too large", "a" * (limits.TEXT_BYTES + 1)
    yield "nested JSON", _filled("", '{"a":', "")
    yield "nested YAML", _filled("a:\n", "- ", "")
    yield "YAML aliases", "k0: &a0 [x]\n" + "".join(aliases)
    yield "YAML values", _filled("", "- a\n", "")
    yield "YAML turns", "agents: []\nturns:\n" + "- user: a\n" * (limits.YAML_VALUES // 3 - 9)
    yield "JSON lists", _filled("[", "[],", "[]]")
    yield "JSON texts", _filled("[", '"ab",', '""]')
    yield "JSON numbers", _filled("[", "1.5,", "1]")
    yield "JSON messages", _filled('{"messages":[', f"{message},", f"{message}]}}")
    yield "Python repr", _filled("[", "'a',", "]")
    yield "scenario turns", _filled('{"agents":[],"turns":[', '{"user":"a"},', "{}]}")
    long = json.dumps({"role": "user", "content": "word " * 190})
    yield "long messages", _filled("[", f"{long},", f"{long}]")


def _filled(start: str, repeated: str, end: str) -> str:
    return start + repeated * ((limits.TEXT_BYTES - len(start + end)) // len(repeated)) + end


def _refuse(text: str) -> list[float]:
    with tempfile.NamedTemporaryFile("w") as file:
        file.write(text)
        file.flush()
        return _in_a_new_process("refuse", file.name)


def _in_a_new_process(action: str, path: str) -> list[float]:
    printed = subprocess.check_output([sys.executable, "-m", __name__, action, path])
    return [float(figure) for figure in printed.split()]


def _time_parsing(path: Path) -> float:
    start = time.process_time()
    with path.open() as file:
        for line in file:
            json.loads(line)
    return time.process_time() - start


def _time_a_load(path: Path) -> None:
    start = time.process_time()
    load(path)
    print(time.process_time() - start, peak_megabytes())


def _time_a_refusal(path: Path) -> None:
    start = time.perf_counter()
    try:
        load_scenario(path)
    except InputError as error:
        if "over the limit" in str(error):
            print(time.perf_counter() - start, peak_megabytes())
            return
        raise
    raise SystemExit("A file past a limit was loaded.")


if __name__ == "__main__":
    measure = _time_a_load if sys.argv[1] == "load" else _time_a_refusal
    measure(Path(sys.argv[2]))
