"""Figures and self-contained HTML pages. Its modules load Matplotlib, so import them late."""

from exactcert.formats.destinations import FileKind

REPORT = FileKind("a report of ours", mark=b'<nav><a href="#part-1">')
FIGURE = FileKind("a figure of ours", mark=b"Matplotlib", suffixes=(".png", ".svg", ".pdf"))
