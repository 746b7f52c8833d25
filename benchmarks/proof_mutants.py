"""`python -m benchmarks.proof_mutants`: how many mutants of the spec do the proofs alone kill?

Each function that a `proved` claim names gets every mutant that mutmut makes of it. A mutant is
killed if one of the proved claims that name the function fails. None is left out, not even one that
changes nothing.
"""

import inspect
from collections import Counter, defaultdict

from mutmut.mutation.file_mutation import create_mutations

from exactcert.proofs.engine.edits import Edit
from exactcert.properties.ledger import checks_by_claim
from exactcert.spec.types.claims import Trial

TARGET = 0.9


def mutants(function):
    """Each mutant, as an edit of the whole source."""
    source = inspect.getsource(function)
    module, mutations, *_ = create_mutations(inspect.getfile(function), source)
    for mutation in mutations:
        mutated = module.deep_replace(mutation.original_node, mutation.mutated_node)
        yield Edit(function, source, mutated.code)


def fate(edit, proofs):
    """How the first proof to fail failed, or else "survived"."""
    for proof in proofs:
        if failure := proof.run(Trial(), {"edit": edit}):
            if failure.reason.startswith("assert"):
                return "refuted"
            return "not followed" if failure.reason.startswith("unknown") else "raised"
    return "survived"


def main():
    """Print each survivor, a table by function, and the score."""
    proofs = [c for checks in checks_by_claim().values() for c in checks if c.evidence == "proved"]
    if failing := [proof.claim for proof in proofs if proof.run(Trial(), {})]:
        raise SystemExit(f"these fail with no mutant: {failing}")
    naming = defaultdict(list)
    for proof in proofs:
        for function in proof.about:
            naming[function].append(proof)
    fates = defaultdict(Counter)
    for function, its_proofs in naming.items():
        # A proof that names fewer functions is quicker, and more likely to be about this one.
        its_proofs.sort(key=lambda proof: len(proof.about))
        for edit in mutants(function):
            outcome = fate(edit, its_proofs)
            fates[function.__name__][outcome] += 1
            if outcome == "survived":
                changed = [
                    line for line in edit.new.splitlines() if line not in edit.old.splitlines()
                ]
                print(f"survived in {function.__name__}: {' '.join(map(str.strip, changed))}")
    print("\n| Function | Killed | Mutants |\n|---|---|---|")
    for name, counts in fates.items():
        print(f"| `{name}` | {counts.total() - counts['survived']} | {counts.total()} |")
    overall = sum(fates.values(), Counter())
    killed = overall.total() - overall["survived"]
    print(
        f"\n{len(proofs)} proved claims name {len(naming)} functions. They kill {killed} of "
        f"{overall.total()} mutants ({killed / overall.total():.1%}, target {TARGET:.0%}): {dict(overall)}"
    )


if __name__ == "__main__":
    main()
