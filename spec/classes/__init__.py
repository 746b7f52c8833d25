"""Hypothesis classes, and the halving procedure that finds an easy target in each."""
