"""The ledger of claims, and the decorators with which a file for `check --claims` declares its own."""

from exactcert.proofs.engine.declaration import lemma, proved
from exactcert.properties.declaration import exhaustive, imported, sampled

__all__ = ["exhaustive", "imported", "lemma", "proved", "sampled"]
