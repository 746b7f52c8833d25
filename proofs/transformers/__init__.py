"""Proofs about the attention head and the readout of Theorem C.2."""
