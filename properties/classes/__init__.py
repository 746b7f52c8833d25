"""Claims about hypothesis classes."""
