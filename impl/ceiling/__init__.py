"""The tasks and networks of the depth-ceiling laboratory, on arrays."""
