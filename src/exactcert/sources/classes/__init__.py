"""A class and a target in it as a source: listed where it fits, and else asked of a solver."""
