"""Proofs about certificates and survival."""
