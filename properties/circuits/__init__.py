"""Claims about circuits."""
