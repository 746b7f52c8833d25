"""The fault models, and the search for test sets against them."""
