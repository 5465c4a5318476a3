"""What Anthropic documents about the bill of each Claude model."""

import re
from dataclasses import dataclass
from typing import NamedTuple

Version = tuple[int, int]

DEFAULT_MODEL = "claude-sonnet-4-6"

_FAMILY = re.compile(r"opus|sonnet|haiku|fable|mythos")
# The family comes before or after the version. A date that follows is not a minor version.
_VERSION = re.compile(r"claude[-_ ](?:[a-z]+[-_ ])?v?(\d)(?!\d)(?:[-._](\d)(?![\da-z]))?")


class Sizes(NamedTuple):
    """A model's documented sizes, in tokens."""

    free_choice: int  # the system prompt for tool use, with tool_choice "auto" or "none"
    forced_choice: int  # the same with "any" or a named tool
    cache_minimum: int | None  # the shortest prefix that is cached, if the model has a cache


# A model that is missing takes the newest row that is no newer than itself, and of those the one
# of its own family, or else the first.
_SIZES: dict[tuple[Version, str], Sizes] = {
    ((3, 0), "sonnet"): Sizes(159, 235, None),
    ((3, 0), "opus"): Sizes(530, 281, 1024),
    ((3, 0), "haiku"): Sizes(264, 340, 2048),
    ((3, 5), "sonnet"): Sizes(346, 313, 1024),
    ((3, 5), "haiku"): Sizes(264, 355, 2048),
    ((3, 7), "sonnet"): Sizes(346, 313, 1024),
    ((4, 0), "sonnet"): Sizes(313, 315, 1024),
    ((4, 0), "opus"): Sizes(313, 315, 1024),
    ((4, 1), "opus"): Sizes(313, 315, 1024),
    ((4, 5), "sonnet"): Sizes(496, 588, 1024),
    ((4, 5), "opus"): Sizes(496, 588, 4096),
    ((4, 5), "haiku"): Sizes(496, 588, 4096),
    ((4, 6), "sonnet"): Sizes(497, 589, 1024),
    ((4, 6), "opus"): Sizes(497, 589, 4096),
    ((4, 7), "opus"): Sizes(675, 804, 2048),
    ((4, 8), "opus"): Sizes(290, 410, 1024),
    ((5, 0), "opus"): Sizes(286, 406, 512),
    ((5, 0), "sonnet"): Sizes(354, 474, 1024),
    ((5, 5), "opus"): Sizes(286, 406, 512),
    ((5, 5), "sonnet"): Sizes(286, 406, 512),
    ((5, 5), "haiku"): Sizes(286, 406, 512),
}
_OLDEST = (3, 0)
# Two models were released as Sonnet 3.5, and only the date tells them apart.
_FIRST_SONNET_3_5 = Sizes(294, 261, 1024)


@dataclass(frozen=True)
class Claude:
    """A Claude model. `documented` is false if its sizes are a relative's."""

    version: Version
    sizes: Sizes
    documented: bool
    keeps_thinking: bool

    @property
    def is_newer(self) -> bool:
        """Whether it has the tokenizer and the larger images that came with Opus 4.7."""
        return self.version >= (4, 7)


def identify_claude(model: str) -> Claude:
    """Read a Claude model's name, as Anthropic, Bedrock, Vertex or a gateway spells it."""
    name = model.lower()
    found = _FAMILY.search(name)
    family = found[0] if found else ""
    version = _version(name, family)
    earlier = [key for key in _SIZES if key[0] <= max(version, _OLDEST)]
    nearest = max(earlier, key=lambda key: (key[0], key[1] == family))
    sizes = _SIZES[nearest]
    if nearest == ((3, 5), "sonnet") and "20240620" in name:
        sizes = _FIRST_SONNET_3_5
    return Claude(
        version,
        sizes,
        documented=nearest == (version, family) and bool(_VERSION.search(name)),
        keeps_thinking=version >= (4, 6) or (version, family) == ((4, 5), "opus"),
    )


def _version(name: str, family: str) -> Version:
    if numbers := _VERSION.search(name):
        return int(numbers[1]), int(numbers[2] or 0)
    # Mythos Preview has no number, and is billed like Opus 4.7.
    if family in ("mythos", "fable"):
        return 4, 7
    return _version(DEFAULT_MODEL, family)
