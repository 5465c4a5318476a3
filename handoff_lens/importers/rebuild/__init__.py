"""A flat log to a scenario: its turns, its agents and their delegations."""
