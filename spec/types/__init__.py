"""Frozen data: all that the spec and the fast code share."""
