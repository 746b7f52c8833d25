"""The exceptions that blame the input or the disk rather than the program."""


class InputError(ValueError):
    """Input that cannot be used. The message names the place and the cause.

    It names an argument in backquotes, as `time_limit`, which the command line shows as a flag.
    """


class NotSaved(InputError):
    """A file could not be written. If the work was done by then, `result` has it."""

    result: object = None
