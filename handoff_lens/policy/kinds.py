"""The kinds of personal data that have a shape, with their names and their finders."""

from collections.abc import Callable, Iterator
from typing import Literal, NamedTuple

from ..core.search import Span
from .detectors.accounts import cards, ibans, ssns
from .detectors.contacts import emails, phones
from .detectors.credentials import api_keys

Kind = Literal["card", "iban", "ssn", "email", "phone", "api_key"]


class Detector(NamedTuple):
    one: str
    many: str
    find: Callable[[str], Iterator[Span]]


KINDS: dict[Kind, Detector] = {
    "card": Detector("a card number", "card numbers", cards),
    "iban": Detector("an IBAN", "IBANs", ibans),
    "ssn": Detector("a social security number", "social security numbers", ssns),
    "email": Detector("an e-mail address", "e-mail addresses", emails),
    "phone": Detector("a phone number", "phone numbers", phones),
    "api_key": Detector("an API key", "API keys", api_keys),
}
