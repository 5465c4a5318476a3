"""How the names of agents and of transfer tools are matched."""

import re

TRANSFER = re.compile(r"transfer_(?:back_)?to_(.+)")


def plain_name(name: str) -> str:
    """`Billing Agent` and `billing_agent` are one agent, since frameworks respell names."""
    return re.sub(r"[\W_]", "", name.casefold()) or name


def is_transfer(tool: str) -> bool:
    return bool(TRANSFER.fullmatch(tool))
