"""The single faults of a circuit, as a class of hypotheses."""
