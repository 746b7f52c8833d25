"""What no circuit file may hold: state, or more than a stated size."""

from exactcert.spec.types.errors import InputError

MOST_PORTS = 1_000_000
MOST_GATES = 10_000_000


def sequential(place: str, what: str) -> InputError:
    """The refusal of anything that holds state."""
    return InputError(f"{place}: {what} is a latch, and only combinational circuits can be read")


def require_within(count: int, limit: int, what: str, line: int) -> None:
    """Refuse a count that is past its limit, before anything that large is made."""
    if count > limit:
        raise InputError(f"line {line}: {count:,} {what}; the limit is {limit:,}")
