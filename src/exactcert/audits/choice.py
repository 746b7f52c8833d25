"""Settle which inputs an audit runs."""

import math
import os
from typing import TypeVar

from numpy.typing import ArrayLike

from exactcert.domains.parsing import given_rows, parse_domain
from exactcert.formats.files import PathLike
from exactcert.formats.numbers import Number, whole_number
from exactcert.impl.audit.domains import Domain, GivenRows, Grid, HeldOut, Sample, Sampler
from exactcert.models.loading import Function, shape_of
from exactcert.spec.types.errors import InputError

MOST_POINTS = 1 << 37

Fitted = TypeVar("Fitted", bound=Domain)


def shared_domain(
    given: Domain | PathLike | ArrayLike | None, model: Function, target: Function
) -> Domain:
    shapes = {"model": shape_of(model), "target": shape_of(target)}
    widths = [width for width, _ in shapes.values() if width is not None]
    if len(set(widths)) > 1:
        raise InputError(f"the model has {widths[0]} inputs and the target has {widths[1]}")
    width = next(iter(widths), None)
    alphabet = shapes["model"][1] or shapes["target"][1]
    if given is None:
        if width is None:
            raise InputError("neither side knows its inputs; give --domain, as bits:16 or 113x113")
        domain: Domain = Grid((alphabet or 2,) * width)
    elif isinstance(given, str | os.PathLike):
        domain = parse_domain(str(given), width, alphabet)
    else:
        domain = given if isinstance(given, Grid | GivenRows | HeldOut) else given_rows(given)
    return require_fit(domain, {"model": model, "target": target})


def require_fit(domain: Fitted, functions: dict[str, Function]) -> Fitted:
    for role, function in functions.items():
        inputs, alphabet = shape_of(function)
        if inputs not in (None, domain.width):
            raise InputError(f"the {role} has {inputs} inputs and the domain has {domain.width}")
        if alphabet is not None and (domain.alphabet or math.inf) > alphabet:
            raise InputError(
                f"the {role} takes only the values 0 to {alphabet - 1}; the domain has others"
            )
    return domain


def points_to_run(
    domain: Domain, samples: Number | None, seed: int, sampler: Sampler | None
) -> Domain | Sample:
    if samples is None and sampler is not None:
        raise InputError("a sampler needs `samples`")
    points: Domain | Sample = domain
    if samples is not None:
        points = Sample(domain, whole_number(samples, "--samples"), seed, sampler)
    if not 1 <= points.size <= MOST_POINTS:
        raise InputError(
            f"an audit runs from 1 to 2^{MOST_POINTS.bit_length() - 1} inputs, and this would run about "
            f"2^{(points.size - 1).bit_length()}; give --samples within that, or a smaller --domain"
        )
    return points
