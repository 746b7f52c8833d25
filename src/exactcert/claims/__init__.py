"""The ledger of claims, and how to check it."""
