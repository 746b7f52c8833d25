"""The loop that compares two batched functions on numbered points."""
