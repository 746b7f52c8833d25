"""How long work says where it stands. The command line draws it; the library is silent."""

from collections.abc import Callable

Progress = Callable[[str, float | None], None]
"""Told what is being done, and what share is finished where that is known."""


def silent(activity: str, share: float | None) -> None:
    """Report to nobody."""


class Notice(str):
    """An activity that is a finding. A display keeps it in view, and does not replace it."""
