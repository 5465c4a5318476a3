"""The prefixes that a cache with breakpoints holds."""

from functools import cache
from itertools import accumulate, chain

from ...core.messages import Message
from ...request import Request
from ..tokens import TokenCount
from .breakpoints import INSTRUCTIONS, Breakpoints
from .views import Reader


class Store:
    """Gives each distinct prefix a number, so that a saved one is found without comparing text."""

    def __init__(self, reader: Reader, minimum: int) -> None:
        self._reader = reader
        self._minimum = minimum
        self._numbers: dict[object, int] = {}
        self._saved: set[int] = set()
        self._extend = cache(self._prefixes_inside)

    def use(self, request: Request, tokens: TokenCount, places: Breakpoints) -> tuple[int, int]:
        """Read the longest saved prefix and save the new ones. Gives tokens read and written."""
        prefixes = [self._number(self._reader.definitions(request))]
        for message in request.messages:
            prefixes += self._extend(prefixes[-1], message, places.settings)
        lengths = list(accumulate(chain.from_iterable(tokens.parts), initial=tokens.tools))
        hits = [place for place in places.lookups if prefixes[place] in self._saved]
        saves = [place for place in places.saves if lengths[place] >= self._minimum]
        self._saved.update(prefixes[place] for place in saves)
        cached = max((lengths[place] for place in hits), default=0)
        stored = max((lengths[place] for place in saves), default=0)
        return cached, max(0, stored - cached)

    def _prefixes_inside(self, before: int, message: Message, settings: str) -> list[int]:
        """Number the prefixes that end at each part of a message, after the prefix `before`."""
        view = self._reader.view(message)
        if view.role in INSTRUCTIONS:
            settings = ""
        prefixes = []
        for piece in view.parts:
            before = self._number((before, view.role, view.name, settings, piece))
            prefixes.append(before)
        return prefixes

    def _number(self, prefix: object) -> int:
        return self._numbers.setdefault(prefix, len(self._numbers))
