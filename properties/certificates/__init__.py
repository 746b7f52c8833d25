"""Claims about certificates and survival."""
