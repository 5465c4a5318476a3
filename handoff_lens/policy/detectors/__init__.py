"""One finder for each kind of personal data. Every repeat is bounded, so each takes linear time."""
