"""The library's messages name its arguments, in backquotes. Here they become the command's flags."""

import re

import click

_ARGUMENT = re.compile(r"`(?P<name>\w+)(?:=(?P<value>[^`]+))?`")


def with_flags(message: str, command: click.Command | None) -> str:
    """The message with `time_limit` as --time-limit, and `match="name"` as --match name."""
    spellings = {
        parameter.name: _spelling(parameter) for parameter in getattr(command, "params", ())
    }

    def as_typed(argument: re.Match[str]) -> str:
        if argument["name"] not in spellings:
            return argument[0]
        flag = spellings[argument["name"]]
        if argument["value"] in (None, "True"):
            return flag
        value = argument["value"].strip("'\"")
        return f"{flag} {value}"

    return _ARGUMENT.sub(as_typed, message)


def _spelling(parameter: click.Parameter) -> str:
    if isinstance(parameter, click.Argument):
        return parameter.human_readable_name
    return parameter.opts[0]
