"""The things that can be run: a file for each kind, behind the `Model` protocol."""
