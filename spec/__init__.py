"""The definitions and constructions, written to be read: exact, pure and slow.

Numbers such as "Proposition 4.1" refer to *Certification from Examples is Hard for Circuits and
Transformers under Minimal Overparametrization*.
"""
