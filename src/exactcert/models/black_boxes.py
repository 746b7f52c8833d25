"""Scores and labels."""

from exactcert.impl.audit.decisions import Decision as Decision
