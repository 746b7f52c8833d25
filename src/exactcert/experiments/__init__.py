"""The experiments of both sources, computed from scratch and set beside what they print."""
