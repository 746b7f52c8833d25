"""Certificates: their definitions, the deceivers that make them large, and random samples."""
