"""Recognising binary addition, by a circuit and by a trained encoder (appendix D)."""
