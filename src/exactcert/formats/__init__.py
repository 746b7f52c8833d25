"""Readers and writers: files in, frozen data and error sets out."""
