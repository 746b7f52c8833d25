"""Test sets for the single faults of a circuit, and bounds on their size."""
