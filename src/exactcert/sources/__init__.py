"""Whatever says which hypotheses err on which examples, behind the `Source` protocol."""
