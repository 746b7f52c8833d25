"""Tell a graph's nodes apart by simulation. Those that stay together may be equal, or opposite."""

from array import array
from collections.abc import MutableSequence, Sequence
from functools import reduce
from heapq import nlargest
from operator import and_

import numpy as np

from exactcert.impl.audit.loop import MOST_EXAMPLES
from exactcert.impl.circuits.graph import AND, FALSE, XOR, XorAndGraph
from exactcert.impl.circuits.simulation import ONES, where_true
from exactcert.impl.runtime.arrays import Indices, Words, indices
from exactcert.impl.runtime.compiled import STEPS_WORTH_COMPILING, Loop
from exactcert.spec.types.functions import Bits, Trigger

UNIFORM_WORDS = 16
SPARSE_WORDS = 8
"""So many have one bit in 8 unlike the rest, and as many again one in 32."""

WORDS_IN_RUNS = 32
NEIGHBOUR_WORDS = 4
CHANGES_AN_INPUT = 3
"""An input made of runs changes between them at about so many places."""

FEWEST_NEEDED_LITERALS = 10
"""Random inputs would have made a narrower AND true."""

MOST_AIMED_WORDS = 64
MOST_NEEDED_BITS = 1 << 30
"""Aiming keeps up to two bits for each node and input."""

RUNS_FORESEEN = 4
"""A graph is simulated at least about so many times more."""


class Signatures:
    """For each node, a hash of its values on the inputs tried so far."""

    def __init__(self, graph: XorAndGraph, root: int, seed: int) -> None:
        self._graph, self._root = graph, root
        self._generator = np.random.default_rng(seed)
        self._runs = 0
        self.keys = array("q", bytes(8 * len(graph.nodes)))
        self.phases = self.keys[:]
        """A node is hashed after negation by this, so that opposite nodes get the same key."""
        self.examples: list[Bits] = []
        """Some of the inputs that were tried, on which the root is true."""
        self._try(self._uniform(UNIFORM_WORDS))
        self.is_rare: list[bool] = np.equal(self.keys, self.keys[FALSE]).tolist()
        """Whether a node was constant on the uniform inputs. Such nodes agree mostly by chance."""
        self._try(self._skewed())
        if not self.examples and (blocks := self._unseen_blocks()):
            self._try(self._within(blocks))

    def try_near(self, partial: Trigger) -> None:
        """Try an input, and some that differ from it in one bit. A free bit is drawn at random."""
        inputs = self._uniform(NEIGHBOUR_WORDS)
        given = [place for place, bit in enumerate(partial) if bit is not None]
        inputs[given] = np.array([partial[place] for place in given], np.uint64)[:, None] * ONES
        flipped = self._generator.permutation(np.array(given, int))[: 64 * NEIGHBOUR_WORDS - 1]
        _flip(inputs, flipped, lanes=np.arange(1, len(flipped) + 1))
        self._try(inputs)

    def _unseen_blocks(self) -> list[Indices]:
        """For the widest ANDs that were never true, the input literals that each of them needs."""
        graph = self._graph
        is_unseen = np.equal(self.keys, self.keys[FALSE]) & np.equal(self.phases, 0)
        is_unseen &= np.equal(graph.nodes.operations, AND)
        if (
            graph.inputs * len(self.keys) > MOST_NEEDED_BITS
            or not is_unseen[1 + graph.inputs :].any()
        ):
            return []
        needs = _needed_literals(graph)
        masks = {needs[2 * node] for node in np.flatnonzero(is_unseen).tolist()}
        wide = (mask for mask in masks if mask.bit_count() >= FEWEST_NEEDED_LITERALS)
        return list(map(_set_bits, nlargest(8 * MOST_AIMED_WORDS, wide, key=int.bit_count)))

    def _within(self, blocks: list[Indices]) -> Words:
        """Random inputs, in which the blocks take turns by eights to have their literals true."""
        inputs = self._uniform(min(len(blocks), MOST_AIMED_WORDS))
        octets = inputs.view(np.uint8)
        for turn, literals in enumerate(blocks):
            values = np.where(literals & 1, 0x00, 0xFF)
            octets[(literals >> 1) - 1, turn :: len(blocks)] = values[:, None]
        return inputs

    def _uniform(self, words: int) -> Words:
        return self._generator.integers(2**64, size=(self._graph.inputs, words), dtype=np.uint64)

    def _skewed(self) -> Words:
        """Inputs that reach what uniform ones miss: long carries, small numbers, wide ANDs."""
        is_steady, steady = self._runs_of(WORDS_IN_RUNS), self._runs_of(WORDS_IN_RUNS)
        in_runs = (is_steady & steady) | (~is_steady & self._uniform(WORDS_IN_RUNS))
        return np.hstack([self._sparse(halvings=3), self._sparse(halvings=5), in_runs])

    def _sparse(self, halvings: int) -> Words:
        """Inputs that are nearly all 0, or nearly all 1."""
        exceptions = reduce(and_, (self._uniform(SPARSE_WORDS) for _ in range(halvings)))
        usual = self._uniform(SPARSE_WORDS)[:1]
        return usual ^ exceptions

    def _runs_of(self, words: int) -> Words:
        """Inputs that each consist of a few runs of equal bits."""
        changes = self._uniform(words)
        changes[1:] = 0
        if len(changes):
            lanes = np.arange(64 * words).repeat(CHANGES_AN_INPUT)
            _flip(changes, self._generator.integers(len(changes), size=len(lanes)), lanes)
        return np.bitwise_xor.accumulate(changes)

    def _try(self, inputs: Words) -> None:
        # A node takes Python half of a usual step.
        steps = (self._runs + RUNS_FORESEEN) * len(self.keys) // 2
        run = self._as_integers if steps < STEPS_WORTH_COMPILING else self._word_by_word
        root = run(inputs)
        found = where_true(inputs, root, MOST_EXAMPLES - len(self.examples))
        self.examples = list(dict.fromkeys(self.examples + found))
        self._runs += 1

    def _as_integers(self, inputs: Words) -> Words:
        """Python's integers hold all the words at once."""
        size = 8 * inputs.shape[1]
        values = [0] * len(self.keys)
        values[1 : len(inputs) + 1] = [int.from_bytes(row.tobytes(), "little") for row in inputs]
        ones = 256**size - 1
        _absorb.interpreted(*self._layout(), values, ones, self._runs == 0, self.phases, self.keys)
        root = values[self._root >> 1] ^ (ones * (self._root & 1))
        return np.frombuffer(root.to_bytes(size, "little"), dtype=np.uint64)

    def _word_by_word(self, inputs: Words) -> Words:
        absorb, values = _absorb.compiled(), array("q", bytes(8 * len(self.keys)))
        words = np.frombuffer(values, dtype=np.uint64)
        root = np.empty(inputs.shape[1], dtype=np.uint64)
        for at, column in enumerate(inputs.T):
            words[1 : len(inputs) + 1] = column
            absorb(*self._layout(), values, -1, self._runs == at == 0, self.phases, self.keys)
            root[at] = words[self._root >> 1]
        return ~root if self._root & 1 else root

    def _layout(self) -> tuple[Sequence[int], Sequence[int], Sequence[int], int]:
        nodes = self._graph.nodes
        return nodes.operations, nodes.firsts, nodes.seconds, self._graph.inputs


def _needed_literals(graph: XorAndGraph) -> list[int]:
    """For each literal, a mask of the input literals that it implies by a tree of ANDs."""
    first_gate = 1 + graph.inputs
    needs = [0, 0, *(1 << literal for literal in range(2, 2 * first_gate))]
    nodes = graph.nodes
    columns = nodes.operations[first_gate:], nodes.firsts[first_gate:], nodes.seconds[first_gate:]
    for operation, a, b in zip(*columns, strict=True):
        if_true = needs[a] | needs[b] if operation == AND else 0
        needs += (if_true, 0)
    return needs


def _set_bits(mask: int) -> Indices:
    return indices(place for place, digit in enumerate(reversed(f"{mask:b}")) if digit == "1")


def _flip(inputs: Words, places: Indices, lanes: Indices) -> None:
    np.bitwise_xor.at(inputs, (places, lanes // 64), np.uint64(1) << (lanes % 64).astype(np.uint64))


@Loop
def _absorb(
    operations: Sequence[int],
    firsts: Sequence[int],
    seconds: Sequence[int],
    inputs: int,
    values: MutableSequence[int],
    ones: int,
    is_first: bool,
    phases: MutableSequence[int],
    keys: MutableSequence[int],
) -> None:
    """Fill in the gates' values from the inputs', and hash every value into its node's key."""
    for node in range(inputs + 1, len(keys)):
        first, second = firsts[node], seconds[node]
        a, b = values[first >> 1], values[second >> 1]
        if operations[node] == XOR:  # Its operands are never negated.
            values[node] = a ^ b
        else:
            values[node] = (a ^ ones if first & 1 else a) & (b ^ ones if second & 1 else b)
    for node in range(len(keys)):
        value = values[node]
        if is_first:
            phases[node] = value & 1
        keys[node] = hash((keys[node], value ^ ones if phases[node] else value))
