"""Hypothesis classes, counted by symmetry or searched by a solver."""
