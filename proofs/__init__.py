"""Obligations that hold for all parameter values, generated from the spec itself."""
