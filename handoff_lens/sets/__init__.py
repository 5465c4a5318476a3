"""Many conversations at once: audits, `check` for CI, and fitting a policy."""
