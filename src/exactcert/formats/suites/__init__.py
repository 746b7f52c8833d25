"""What other tools record about a test suite: which tests kill each mutant, or run each line."""
