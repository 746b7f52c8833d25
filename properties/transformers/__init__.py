"""Claims about Transformers and their arithmetic."""
