"""The claims of *The Transformer Depth Ceiling*."""
