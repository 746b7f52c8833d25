"""Claims about the audit loop."""
