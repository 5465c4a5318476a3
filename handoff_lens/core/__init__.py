"""What the checks, the policy and the importers all read in the same way.

An export copies this package with `policy/`, so it imports nothing else of ours and needs only
Pydantic.
"""
