"""One row of the benchmark's table."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Result:
    what: str
    ours: float
    against: float
    unit: str
    target: float | None

    def __str__(self) -> str:
        ratio, places = self.ours / self.against, 2 if self.unit == "s" else 0
        figures = (f"{value:,.{places}f} {self.unit}" for value in (self.ours, self.against))
        met = "met" if self.target and ratio <= self.target else "**missed**"
        target = f"{self.target:g}×, {met}" if self.target else ""
        return f"| {self.what} | {' | '.join(figures)} | {ratio:.2f}× | {target} |"
