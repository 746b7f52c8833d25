"""Runs the spec's own functions on symbols, and asks a solver about every path."""
