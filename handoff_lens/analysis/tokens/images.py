"""The cost of an image, by the tile and patch formulas of OpenAI's vision guide."""

import base64
import io
import math
import warnings

from ...core.messages import Part
from .models import Model

DEFAULT_SIZE = (1024, 1024)

_TILE = 512
_PATCH = 32
# Tokens for the image and for each tile. The first prefix that fits the model's name applies.
_TILE_PRICES = {
    "gpt-4o-mini": (2833, 5667),
    "gpt-5": (70, 140),
    "o": (75, 150),
    "": (85, 170),
}
_SMALL_MODEL_RATES = {"mini": 1.62, "nano": 2.46}


def image_tokens(image: Part, model: Model) -> int:
    width, height = image_size(image.text) or DEFAULT_SIZE
    if rate := _patch_rate(model):
        longest, budget = _patch_limits(image.detail, model)
        return math.ceil(rate * _patches(*_fit(width, height, longest), budget))
    base, tile = next(price for name, price in _TILE_PRICES.items() if model.name.startswith(name))
    return base if image.detail == "low" else base + tile * _tiles(width, height)


def image_size(url: str) -> tuple[int, int] | None:
    """The size of an image that is inside its URL. A remote one is never fetched."""
    header, _, data = url.partition(",")
    if not (header.startswith("data:") and header.endswith(";base64")):
        return None
    # Few requests have images, so the others are spared the import.
    from PIL import Image

    try:
        # Only the header is read, so a warning about decoding a huge image does not apply.
        with warnings.catch_warnings(action="ignore"):
            file = io.BytesIO(base64.b64decode(data + "=="))
            return Image.open(file, formats=["PNG", "JPEG", "WEBP", "GIF"]).size
    except (ValueError, OSError, Image.DecompressionBombError):
        return None


def _patch_rate(model: Model) -> float | None:
    """Tokens for each patch, or None for a model that bills by the tile."""
    if model.name.startswith("o4-mini"):
        return 1.72
    for size, rate in _SMALL_MODEL_RATES.items():
        if size in model.name and model.version >= (4, 1):
            return rate
    return 1.2 if model.version >= (5, 2) else None


def _patch_limits(detail: str, model: Model) -> tuple[int, int]:
    """The longest side in pixels, and the most patches."""
    if model.version < (5, 4) or any(size in model.name for size in _SMALL_MODEL_RATES):
        return 2048, 1536
    if detail == "low":
        return 512, 256
    if detail == "original" or (detail != "high" and model.version >= (5, 5)):
        return 6000, 10_000
    return 2048, 2500


def _patches(width: float, height: float, budget: int) -> int:
    if _cover(width, height, _PATCH) > budget:
        shrink = math.sqrt(budget * _PATCH**2 / (width * height))
        across, down = width * shrink / _PATCH, height * shrink / _PATCH
        shrink *= min(math.floor(across) / across, math.floor(down) / down)
        width, height = width * shrink, height * shrink
    return min(_cover(width, height, _PATCH), budget)


def _tiles(width: float, height: float) -> int:
    width, height = _fit(width, height, 2048)
    shrink = min(1, 768 / min(width, height))
    return _cover(width * shrink, height * shrink, _TILE)


def _fit(width: float, height: float, longest: int) -> tuple[float, float]:
    shrink = min(1, longest / max(width, height))
    return width * shrink, height * shrink


def _cover(width: float, height: float, square: int) -> int:
    """The squares that cover an image, whose sides are whole pixels."""
    return math.prod(math.ceil(max(1, round(side)) / square) for side in (width, height))
