"""What long work shows on standard error."""

import time

from exactcert import progress
from exactcert.impl.runtime.progress import Notice


def test_a_notice_is_shown_only_if_the_work_goes_on(monkeypatch, capsys):
    with progress.progress_display() as tell:
        tell(Notice("Found at once"), None)
    monkeypatch.setattr(progress, "QUIET_SECONDS", 0)
    with progress.progress_display() as tell:
        tell(Notice("Found at \x1b[2J"), None)
        shown, end = "", time.monotonic() + 30
        while not shown.endswith("\n") and time.monotonic() < end:
            time.sleep(0.01)
            shown += capsys.readouterr().err
    assert shown == "Found at \\x1b[2J\n"
