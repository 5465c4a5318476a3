"""Many conversations at once: the gate for CI, totals for each mode, and fitting a policy."""
