"""Turn an audit's arguments into the parts of a question, or refuse them before any work."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Literal, get_args

from exactcert.audits import buses
from exactcert.audits.ports import paired
from exactcert.audits.question import Question, Records
from exactcert.audits.shards import MOST_SAVED_VALUES
from exactcert.domains.grid import GridDomain
from exactcert.domains.loading import DomainLike, as_domain
from exactcert.domains.protocols import Domain, Shape
from exactcert.formats.audits import LOCK, MANIFEST, RESULT
from exactcert.formats.destinations import Destination, FileKind, check_destinations
from exactcert.formats.files import PathLike
from exactcert.formats.precision import FormatLike
from exactcert.impl.audit.comparison import Reading
from exactcert.impl.audit.decisions import Decision, Tolerance
from exactcert.impl.runtime.backends import backend_named
from exactcert.impl.runtime.deadline import Deadline
from exactcert.impl.runtime.threads import stoppable
from exactcert.models.built_ins import ArithmeticModel
from exactcert.models.circuit import CircuitModel
from exactcert.models.loading import FunctionLike, as_model, is_verilog
from exactcert.models.protocols import HasGates, Model
from exactcert.models.python import PythonModel
from exactcert.models.running import require_fit
from exactcert.reports import REPORT
from exactcert.spec.types.circuits import Circuit
from exactcert.spec.types.errors import InputError

Sides = Literal["model", "target", "both"]
Pair = tuple[Model, Model]

READING_GRACE_SECONDS = 0.6
"""Enough for a small Verilog file, and still within a second of the limit."""

_FOLDER = FileKind("an audit folder", is_folder=True)
_ROWS = FileKind("an array", mark=b"\x93NUMPY", suffixes=(".npy",))
_NAMED_ARRAYS = FileKind("a set of arrays", mark=b"\x93NUMPY", suffixes=(".npz",))


def reading_of(
    threshold: float | None, argmax: bool, atol: float | None, rtol: float | None
) -> Reading:
    """How the outputs are to be compared. A tolerance that is left out is 0."""
    decision = Decision(threshold, argmax)
    if atol is None and rtol is None:
        return Reading(decision)
    if decision:
        raise InputError("`atol` and `rtol` compare scores, so leave out `threshold` and `argmax`")
    return Reading(tolerance=Tolerance(atol or 0.0, rtol or 0.0))


def loaded(
    functions: tuple[FunctionLike, FunctionLike],
    fmt: FormatLike,
    seed: int,
    started: float,
    time_limit: float | None,
) -> Pair:
    """The two models. Yosys can take minutes, so it is stopped at the limit, with `OutOfTime`."""

    def load(function: FunctionLike) -> Model:
        work = partial(as_model, function, fmt, seed)
        if is_verilog(function) and time_limit is not None and time_limit >= 0:
            return stoppable(work, Deadline(started + time_limit), READING_GRACE_SECONDS)
        return work()

    return load(functions[0]), load(functions[1])


def called_as(models: Pair, one_at_a_time: Sides | None) -> Pair:
    """The models, with those sides that are written for a single input marked so."""
    if one_at_a_time is None:
        return models
    if one_at_a_time not in get_args(Sides):
        raise InputError(f"`one_at_a_time` is 'model', 'target' or 'both', not {one_at_a_time!r}")

    def marked(model: Model, role: str) -> Model:
        if one_at_a_time not in (role, "both"):
            return model
        if not isinstance(model, PythonModel):
            raise InputError(f"`one_at_a_time` is for a Python function, and the {role} is none")
        return model.on_single_inputs()

    return marked(models[0], "model"), marked(models[1], "target")


def read_as(models: Pair, words: str | None, reading: Reading) -> Pair:
    """The models, with `sum:N` and `product:N` signed if the words are."""
    if words is None:
        return models
    if words not in ("unsigned", "signed"):
        raise InputError(f"`words` is 'unsigned' or 'signed', not {words!r}")
    if reading.tolerance is not None:
        raise InputError("`words` reads bits, so leave out `atol` and `rtol`")
    if isinstance(models[1], CircuitModel) and models[1].circuit.dont_cares:
        raise InputError("`words` needs every bit of the target, and this one has don't-cares")

    def read(model: Model) -> Model:
        if words == "signed" and isinstance(model, ArithmeticModel):
            return model.in_twos_complement()
        return model

    return read(models[0]), read(models[1])


def shared_domain(given: DomainLike | None, model: Model, target: Model) -> Domain:
    """The domain that was given, or else all inputs of whichever side knows its own."""
    ours, theirs = model.signature.shape, target.signature.shape
    if None not in (ours.width, theirs.width) and ours.width != theirs.width:
        raise InputError(f"the model has {ours.width} inputs and the target has {theirs.width}")
    width = theirs.width if ours.width is None else ours.width
    alphabet = ours.alphabet or theirs.alphabet
    if given is not None:
        return as_domain(given, Shape(width, alphabet))
    if width is None:
        raise InputError("neither side knows its inputs; give `domain`, as bits:16 or 113x113")
    return GridDomain((alphabet or 2,) * width)


def with_ports_paired(model: Model, target: Model, match: str) -> Pair:
    """The two, with a circuit's ports put in the order of the other's."""
    if match not in ("name", "position"):
        raise InputError(f"`match` is 'name' or 'position', not {match!r}")
    if not isinstance(model, HasGates) or not isinstance(target, HasGates):
        return model, target
    if model.is_compiled or target.is_compiled:
        return model, target
    ours, theirs = model.gates(), target.gates()
    if isinstance(target, ArithmeticModel):
        theirs = _named_after(theirs, ours)
    elif isinstance(model, ArithmeticModel):
        ours = _named_after(ours, theirs)
    return model, CircuitModel(paired(theirs, ours, by_name=match == "name"))


def _named_after(arithmetic: Circuit, other: Circuit) -> Circuit:
    """A sum or a product whose ports have the other's names, taken by bus and index."""
    if len(arithmetic.outputs) != len(other.outputs):
        return arithmetic  # Pairing refuses this.
    inputs, outputs = other.input_names, other.output_names
    return replace(
        arithmetic,
        input_names=inputs and tuple(inputs[at] for at in buses.operand_order(inputs)),
        output_names=outputs and tuple(outputs[at] for at in buses.word_order(outputs)),
    )


def places_in_word(model: Model, target: Model, match: str) -> list[int] | None:
    """The model's outputs from the most significant down, if names tell. Else it is their order."""
    if match == "position" or isinstance(model, ArithmeticModel):
        return None
    for side in (model, target):
        if isinstance(side, CircuitModel) and side.circuit.output_names:
            return buses.word_order(side.circuit.output_names)
    return None


def check_files(
    records: Records, report: PathLike | None, domain: Domain, read: Sequence[Path]
) -> None:
    """Refuse any place that must not be written."""
    is_named = records.errors_file is not None and isinstance(domain.batch(0, 1).inputs, Mapping)
    own = [records.folder / name for name in (MANIFEST, RESULT, LOCK)] if records.folder else []
    check_destinations(
        Destination("output", records.folder, _FOLDER),
        Destination("save_errors", records.errors_file, _NAMED_ARRAYS if is_named else _ROWS),
        Destination("report", report, REPORT),
        inputs=[*read, *own],
    )


def require_sense(question: Question) -> None:
    """Refuse a domain that does not fit, and options that clash or would do nothing."""
    require_fit(question.model, "the model", question.domain)
    require_fit(question.target, "the target", question.domain)
    effort, resources = question.effort, question.resources
    backend_named(resources.backend)
    if effort.sampler is not None and effort.samples is None:
        raise InputError("a `sampler` needs `samples`")
    if effort.search is not None and effort.samples is not None:
        raise InputError("give `search` or `samples`, not both")
    if question.records.resume and question.records.folder is None:
        raise InputError("`resume` needs the folder, in `output`")
    largest_batch = MOST_SAVED_VALUES // (question.domain.shape.width or 1)
    if resources.batch_size is not None and not 1 <= resources.batch_size <= largest_batch:
        raise InputError(f"`batch_size` is from 1 to {largest_batch:,} here")
    sides = question.model, question.target
    if question.reading.decision and all(side.signature.gives_labels for side in sides):
        raise InputError(
            "`threshold` and `argmax` are for a side that gives scores, and neither does"
        )
