"""A scenario as YAML that a person can read and that loads back equal."""

import json
import re

import yaml

from ..core.yaml_text import JSON_NUMBER
from ..scenario import Scenario

_FLOAT, _TEXT = "tag:yaml.org,2002:float", "tag:yaml.org,2002:str"
# YAML takes these for line ends, and keeps them only when they are escaped.
_ODD_BREAKS = re.compile("[\r\x85\u2028\u2029]")


def dump_scenario(scenario: Scenario) -> str:
    data = {"version": 1, **scenario.model_dump(exclude_defaults=True)}
    return yaml.dump(data, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=100)


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: object) -> bool:
        return True

    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, indentless=False)

    def analyze_scalar(self, scalar: str) -> yaml.emitter.ScalarAnalysis:
        analysis: yaml.emitter.ScalarAnalysis = super().analyze_scalar(scalar)
        # PyYAML gives up block style for a space at a line's end, which Markdown is full of.
        if "\n" in scalar and scalar.strip() and scalar.replace("\n", "").isprintable():
            analysis.allow_block = True
        return analysis


def _text(dumper: _Dumper, text: str) -> yaml.ScalarNode:
    style = '"' if _ODD_BREAKS.search(text) else "|" if "\n" in text else None
    return dumper.represent_scalar(_TEXT, text, style)


def _float(dumper: _Dumper, number: float) -> yaml.ScalarNode:
    return dumper.represent_scalar(_FLOAT, json.dumps(number))


_Dumper.add_representer(str, _text)
_Dumper.add_representer(float, _float)
# Our reader takes `1e3` for a number, as JSON does, so a text like it must be quoted.
_Dumper.add_implicit_resolver(_FLOAT, JSON_NUMBER, list("-0123456789"))
