"""What queries can and cannot do, and the search for a counterexample."""
