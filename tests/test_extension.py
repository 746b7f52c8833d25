"""A model, a domain and a method from outside the package, each added without editing it."""

from dataclasses import dataclass

import numpy as np

import exactcert as ec
from exactcert.audits import plan
from exactcert.domains import loading as domains
from exactcert.domains.protocols import Domain
from exactcert.impl.audit.batches import Batch, Outputs
from exactcert.models import loading as models
from exactcert.models.protocols import Identity, Model


@dataclass
class Divisible(Model):
    by: int

    def runner(self, backend):
        return lambda batch: Outputs(
            np.array([int(x) % self.by == 0 for x in batch.inputs]), "bool"
        )

    def identity(self):
        return Identity(f"divisible by {self.by}", is_vouched_for=True)


class Numerals(Domain):
    size, description = 100, "numerals"

    def at(self, points):
        return Batch([str(point) for point in points], points)


class ByArithmetic:
    def objection(self, question):
        are_toys = isinstance(question.model, Divisible) and question.model == question.target
        return None if are_toys else "the divisors differ"

    def answer(self, question):
        return ec.Audit("exact", "arithmetic", question.domain.description, question.domain.size, 0)


def test_a_new_model_domain_and_method(run, monkeypatch):
    def divisible(given, options):
        return Divisible(int(given[4:])) if str(given).startswith("div:") else None

    def numerals(given, wanted):
        return Numerals() if str(given) == "numerals" else None

    monkeypatch.setattr(models, "KINDS", [divisible, *models.KINDS])
    monkeypatch.setattr(domains, "KINDS", [numerals, *domains.KINDS])
    monkeypatch.setattr(plan, "METHODS", [ByArithmetic(), *plan.METHODS])
    line = "audit div:20 --domain numerals --json --target"
    assert run(f"{line} div:20")["method"] == "arithmetic"
    for reused in (0, 100):
        result = run(f"{line} div:40 -o kept")
        assert (result["counterexamples"], result["reused"]) == ([20, 60], reused)
    assert ec.certify("kept").examples == [20]
