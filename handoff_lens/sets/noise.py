"""Tells a real difference between two samples of conversations from chance."""

from collections.abc import Sequence

LEVEL = 0.05
"""The chance, at most, that two samples of one app differ beyond the noise in any figure."""

_SEED = 0
_SHUFFLES_A_FIGURE = 200
_BATCH = 200

Samples = tuple[Sequence[float], Sequence[float]]


def beyond_noise(figures: Sequence[Samples]) -> list[bool]:
    """For each figure, whether its two means differ by more than chance explains.

    Many figures give chance many tries, so Holm's method asks more of each.
    """
    varying = [place for place, (old, new) in enumerate(figures) if len({*old, *new}) > 1]
    shuffles = _SHUFFLES_A_FIGURE * max(len(varying), 10)
    chances = {place: _chance(*figures[place], shuffles) for place in varying}
    beyond = set()
    for rank, place in enumerate(sorted(varying, key=chances.__getitem__)):
        if chances[place] > LEVEL / (len(varying) - rank):
            break
        beyond.add(place)
    return [place in beyond for place in range(len(figures))]


def _chance(old: Sequence[float], new: Sequence[float], shuffles: int) -> float:
    """How often the means lie as far apart when the conversations are dealt out at random.

    This needs no bell curve, which rare calls and a few long conversations do not follow.
    """
    # NumPy is slow to load, and only this command needs it.
    import numpy as np

    random = np.random.default_rng(_SEED)
    values = np.array([*old, *new], dtype=float)
    values -= values.mean()
    # The margin keeps a tie a tie in spite of rounding.
    seen = abs(values[: len(old)].sum()) - 1e-9 * np.abs(values).sum()
    as_far = 0
    for _ in range(shuffles // _BATCH):
        dealt = random.permuted(np.tile(values, (_BATCH, 1)), axis=1)
        as_far += int((np.abs(dealt[:, : len(old)].sum(axis=1)) >= seen).sum())
        if as_far > LEVEL * shuffles:
            return 1
    return (as_far + 1) / (shuffles + 1)
