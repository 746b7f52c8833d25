"""Follow every path through code that runs on symbols.

When the code branches on a symbol, Z3 says which ways are possible. One is taken, and the code is
run again for each other, until every path has been followed.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import permutations
from typing import Any, TypeVar

import z3

from exactcert.proofs.engine.symbols import Symbol, Term, Unknown, plain, term_of, truth

Option = TypeVar("Option")

EFFORT = 5_000_000
"""Z3's steps for one question: a few seconds' worth, and the same on every machine."""


class Closed(Exception):
    """Nothing is left to show on this path."""


class Search:
    """What the paths of one proof share."""

    def __init__(self) -> None:
        self.solver = z3.SimpleSolver()
        # Z3 would catch Ctrl-C and answer "unknown", which reads as a failed proof.
        self.solver.set(rlimit=EFFORT, ctrl_c=False)
        self.pending: list[list[int]] = [[]]
        self.results: dict[tuple[object, ...], tuple[Any, object]] = {}
        """Each path repeats most of another, and Z3's terms are slow to build."""

    def paths(self) -> Iterator["Path"]:
        """Each path in turn. Running one may add more."""
        while self.pending:
            self.solver.push()
            yield Path(self, self.pending.pop())
            self.solver.pop()


class Path:
    """One run through a proof: its premises, and the turns taken so far."""

    def __init__(self, search: Search, plan: list[int]) -> None:
        self.chosen: list[object] = []
        self._search = search
        self._plan = plan
        self._turns: list[int] = []
        self._known: dict[int, tuple[Symbol, bool]] = {}
        self._names = Counter[str]()
        self._powers: list[tuple[Any, Any]] = [(0, 1)]

    def unknown(self, name: str, sort: Callable[[str], Term]) -> Any:
        """A new symbol, such as a `z3.Int`, that differs from any other of its name."""
        earlier = self._names[name]
        self._names[name] += 1
        return Symbol(sort(f"{name}#{earlier + 1}" if earlier else name), self)

    def integers(self, names: str) -> list[Any]:
        """Any integers, one for each word."""
        return [self.unknown(name, z3.Int) for name in names.split()]

    def reals(self, names: str) -> list[Any]:
        """Any real numbers, one for each word."""
        return [self.unknown(name, z3.Real) for name in names.split()]

    def bits(self, names: str) -> list[Any]:
        """Any bits, one for each word."""
        return [self.unknown(name, z3.Bool) for name in names.split()]

    def choice(self, options: Iterable[Option]) -> Option:
        """Each of the options, on a path of its own."""
        listed = list(options)
        option = listed[self._turn(lambda: range(len(listed)))]
        self.chosen.append(option)
        return option

    def assume(self, *premises: Any) -> None:
        """Leave out of this path the values for which a premise is false."""
        for premise in premises:
            condition = self.apply(truth, premise)
            if isinstance(condition, Symbol):
                self._learn(condition, holds=True)
            elif not condition:
                raise Closed

    def apply(self, operation: Callable[..., Term], *operands: Any) -> Any:
        """The operation on the operands' terms, as a symbol or else a plain number."""
        results = self._search.results
        key = (operation, *(x.key if isinstance(x, Symbol) else (type(x), x) for x in operands))
        if key not in results:
            terms = [term_of(x) for x in operands]
            # The terms are kept too, or Z3 would give their ids to others.
            results[key] = plain(z3.simplify(operation(*terms))), terms
        result, _ = results[key]
        return Symbol(result, self) if z3.is_expr(result) else result

    def branch(self, condition: Symbol) -> bool:
        """Which way the condition goes on this path. If it can go both, another path is planned."""

        def possible_ways() -> list[int]:
            if not self._is_possible(self.apply(z3.Not, condition).term):
                return [True]
            return [True, False] if self._is_possible(condition.term) else [False]

        if condition.key not in self._known:
            self._learn(condition, holds=bool(self._turn(possible_ways)))
        _, holds = self._known[condition.key]
        return holds

    def example(self) -> str | None:
        """Values that lead down this path, or None if its premises contradict one another."""
        if not self._is_possible():
            return None
        model = self._search.solver.model()
        values = sorted(f"{symbol.name()} = {model[symbol]}" for symbol in model)
        return ", ".join([*map(repr, self.chosen), *values])

    def power_of_two(self, exponent: Any) -> Any:
        """2^exponent, known only to be 1 at 0 and to double with each step."""
        if exponent < 0:
            raise Unknown("a negative power")
        [power] = self.integers("power")
        for earlier in self._powers:
            for (i, p), (j, q) in permutations([earlier, (exponent, power)]):
                self.assume(
                    self.apply(z3.Implies, i == j, p == q),
                    self.apply(z3.Implies, i + 1 == j, 2 * p == q),
                    self.apply(z3.Implies, i < j, 2 * p <= q),
                )
        self._powers.append((exponent, power))
        return power

    def bit_length(self, number: Any) -> Any:
        """The least k for which a number that is not negative is below 2^k."""
        [length] = self.integers("length")
        self.assume(length >= 0)
        above = 2**length
        self.assume(number < above, self.apply(z3.Or, length == 0, above <= 2 * number))
        return length

    def _turn(self, ways: Callable[[], Iterable[int]]) -> int:
        """The planned turn. Past the plan, take the first way and plan a path for each other."""
        if len(self._turns) < len(self._plan):
            turn = self._plan[len(self._turns)]
        else:
            turn, *others = ways()
            self._search.pending += [[*self._turns, other] for other in reversed(others)]
        self._turns.append(turn)
        return turn

    def _learn(self, condition: Symbol, holds: bool) -> None:
        self._known[condition.key] = condition, holds
        fact = condition if holds else self.apply(z3.Not, condition)
        self._search.solver.add(fact.term)

    def _is_possible(self, *conditions: Term) -> bool:
        solver = self._search.solver
        verdict = solver.check(*conditions)
        if verdict == z3.unknown:
            raise Unknown(solver.reason_unknown())
        return bool(verdict == z3.sat)
