"""Circuits: what they compute, the named functions, and the overrides of appendix B."""
