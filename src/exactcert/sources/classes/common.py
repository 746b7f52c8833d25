"""What a class has as a source, whether it is listed or not."""

import hashlib
import re
from dataclasses import dataclass

from exactcert.classes.description import HypothesisClass
from exactcert.formats.bits import as_text, function_name
from exactcert.models.loading import load_function
from exactcert.sources.source import Source
from exactcert.spec.circuits.semantics import truth_table
from exactcert.spec.types.circuits import Circuit
from exactcert.spec.types.errors import InputError

MOST_WIRES_FOR_THE_SPEC = 2_000_000
"""How many wires the spec reads, over all inputs, to evaluate a target: about half a second."""

_BUILT_IN = re.compile(r"[\w-]+:[0-9]+")


@dataclass(frozen=True, eq=False, kw_only=True)
class ClassSource(Source):
    """The hypotheses are the members other than the target, named as `table:` functions."""

    members: HypothesisClass
    target: str
    """The target's truth table."""
    circuit: Circuit | None
    """The target, if it was given as a circuit."""

    def fingerprint(self) -> str:
        """A digest of the target. The class is fixed by its name, whatever order we list it in."""
        return hashlib.sha256(self.target.encode()).hexdigest()

    def is_described_by(self, scope: str) -> bool:
        """The scope names this class, and no built-in function other than this target."""
        name, _, members = scope.rpartition(" in ")
        if members != str(self.members):
            return False
        if name == "OR" or name.startswith("table:"):
            return name == function_name(self.target)
        if not _BUILT_IN.fullmatch(name):
            return True
        try:
            function = load_function(name)
        except InputError:
            return False
        # A built-in Transformer depends on more than its name.
        if not isinstance(function, Circuit):
            return True
        if function.inputs != self.members.inputs:
            return False
        return _table_by_the_spec(function) in (None, self.target)

    def trusts_for_the_target(self) -> tuple[str, ...]:
        """Nothing, if the truth table is the one that was saved or the one that the spec gives."""
        if self.options["target"] == f"table:{self.target}":
            return ()
        if self.circuit is not None and _table_by_the_spec(self.circuit) == self.target:
            return ()
        return ("the fast evaluation of the target",)

    def outside_the_class(self) -> InputError:
        """The refusal of a target that the class does not have."""
        return InputError(f"there is no certificate for {self.title}: the target is not a member")


def _table_by_the_spec(circuit: Circuit) -> str | None:
    """None if that would take too long."""
    wires = sum(len(gate.wires) + 1 for gate in circuit.gates)
    if wires * 2**circuit.inputs > MOST_WIRES_FOR_THE_SPEC:
        return None
    return as_text(truth_table(circuit).values())
