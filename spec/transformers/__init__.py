"""Hard-attention Transformers in finite precision, and their overrides (appendix C)."""
