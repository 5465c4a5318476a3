"""What a reader must know to trust the figures."""

from ..comparison import APIS, Comparison
from ..replay import versions
from ..text.words import listed
from .markup import Html, div, join


def footer(comparison: Comparison) -> Html:
    settings = comparison.settings
    lines = [
        "Every request here was built by the real framework. The model's replies are "
        "scripted, so this shows what agents receive, and not how a model would answer.",
        f"Tokens are estimated for {listed(settings.all_models)} on {APIS[settings.api]}. "
        + " ".join(comparison.caveats),
        " · ".join(f"{name} {version}" for name, version in versions().items()),
    ]
    return join(div("hl-sub", line) for line in lines)
