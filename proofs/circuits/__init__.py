"""Proofs about gates, and about the overrides of appendix B."""
