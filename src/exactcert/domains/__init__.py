"""The sets of inputs that can be audited: a file for each kind, behind the `Domain` protocol."""
