"""`certify` and `verify` from end to end, on every kind of question."""

import json
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

from exactcert.certificates.certification import certify
from exactcert.certificates.verification import verify
from exactcert.properties.certificates.questions import Asked, asked
from exactcert.properties.declaration import sampled
from exactcert.spec.certificates import questions as spec


@sampled(
    "verify-questions",
    "Section 3",
    asked(),
    broken={
        "everyone counts as caught": {"is_caught": lambda *_: True},
        "everyone counts as told apart": {"tells_apart": lambda *_: True},
    },
    effort=0.2,
)
def a_saved_answer_is_cheapest_and_needs_each_example(
    case: Asked,
    is_caught: Callable[..., bool] = spec.is_caught,
    tells_apart: Callable[..., bool] = spec.tells_apart,
) -> None:
    """For any question, `certify` saves the least cost and `verify` confirms it, trusting nothing.
    Without any one of the examples, `verify` rejects it."""
    errors, question = case.as_array(), case.question
    least = spec.least_cost(case.sets, question)
    with TemporaryDirectory() as folder:
        path = Path(folder, "certificate.json")
        found = certify(errors, **vars(question), output=path)
        verdict = verify(path, errors)
        assert least == (found.size if question.costs is None else found.cost)
        assert verdict.minimum_checked and not verdict.trusts

        # With no costs and no bound, only the examples themselves can be at fault.
        certify(errors, **vars(replace(question, costs=None)), time_limit=0, output=path)
        unproved = {"lower_bound": 0, "witness": None, "proof": None, "size": found.size - 1}
        is_empty = found.size == 1
        status = {"optimal": is_empty, "method": "solver" if is_empty else "stopped early"}
        saved = json.loads(path.read_bytes()) | unproved | status
        with patch.multiple(spec, is_caught=is_caught, tells_apart=tells_apart):
            for left_out in found.examples:
                rest = [example for example in found.examples if example != left_out]
                path.write_text(json.dumps(saved | {"examples": rest}))
                assert not verify(path, errors)
