"""One row of the benchmark's table, and the measure of memory that goes in some."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Measurement:
    what: str
    ours: float
    against: float
    unit: str
    target: float | None

    def __str__(self) -> str:
        ratio, places = self.ours / self.against, 2 if self.unit == "s" else 0
        figures = (f"{value:,.{places}f} {self.unit}" for value in (self.ours, self.against))
        met = "met" if self.target and ratio <= self.target else "**missed**"
        target = f"{self.target:.3g}×, {met}" if self.target else ""
        return f"| {self.what} | {' | '.join(figures)} | {ratio:.2f}× | {target} |"


def peak_megabytes() -> float:
    """Not from getrusage, whose peak a child inherits from the process that started it."""
    status = Path("/proc/self/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) / 1000
