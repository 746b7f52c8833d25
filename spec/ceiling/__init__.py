"""The definitions of *The Transformer Depth Ceiling*."""
