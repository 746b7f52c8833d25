"""Check every call of a black box. A fault names an input that causes it, and is never a label."""

from dataclasses import replace

import numpy as np

from exactcert.impl.audit.batches import Batch, Outputs, Runner
from exactcert.impl.audit.comparison import ONE_AT_A_TIME
from exactcert.impl.audit.decisions import any_in_row
from exactcert.models.values import Unfit, with_batch_axis
from exactcert.spec.types.errors import InputError

FAULTS = (Exception, SystemExit)


class Guard:
    """A runner whose outputs have an entry for each input, and no NaN."""

    def __init__(self, runner: Runner, role: str) -> None:
        self._runner, self._role = runner, role
        self._entry_shape: tuple[int, ...] | None = None
        """What one input gave in a batch of several, once there has been one."""
        self._needs_two = False

    def __call__(self, batch: Batch) -> Outputs:
        """The checked outputs."""
        try:
            outputs = self._one(batch) if len(batch) == 1 else self._runner(batch)
        except FAULTS as error:
            raise self._blamed(error, batch) from error
        values = outputs.values
        if values.shape[:1] != (len(batch),) or not values.size:
            raise InputError(
                f"{self._role} gave {values.dtype} of shape {values.shape} for {len(batch)} inputs from "
                f"{batch.shown(0)}; it must give a label, or a row of them, for each, and {ONE_AT_A_TIME}"
            )
        if values.dtype.kind == "f" and np.isnan(values).any():
            place = int(any_in_row(np.isnan(values)).argmax())
            raise InputError(f"{self._role} gave NaN on input {batch.shown(place)}")
        if len(batch) > 1:
            self._entry_shape = values.shape[1:]
        return outputs

    def _one(self, batch: Batch) -> Outputs:
        """Many models squeeze a batch of one away, and some then fail. Those get the input twice."""
        if not self._needs_two:
            try:
                return self._with_its_shape(self._runner(batch))
            except FAULTS:
                if self._entry_shape is None:
                    raise
        outputs = self._runner(batch.take([0, 0]))
        self._needs_two = True
        return replace(outputs, values=outputs.values[:1]) if outputs.values.ndim else outputs

    def _with_its_shape(self, outputs: Outputs) -> Outputs:
        values, known = outputs.values, self._entry_shape
        if known is not None and values.squeeze().shape == tuple(n for n in known if n != 1):
            return replace(outputs, values=values.reshape(1, *known))
        return with_batch_axis(outputs)

    def _blamed(self, error: BaseException, batch: Batch) -> InputError:
        culprit = self._smallest_failing(batch)
        which = "input" if len(culprit) == 1 else f"{len(culprit)} inputs from"
        place = f"{which} {culprit.shown(0)}"
        if isinstance(error, Unfit):
            return InputError(f"{self._role} cannot be compared on {place}, as {error}")
        has_never_worked = self._entry_shape is None
        is_about_shapes = isinstance(error, IndexError | TypeError | ValueError | AttributeError)
        hint = f" ({ONE_AT_A_TIME})" if has_never_worked and is_about_shapes else ""
        return InputError(f"{self._role} raised {type(error).__name__} on {place}: {error}{hint}")

    def _smallest_failing(self, batch: Batch) -> Batch:
        if len(batch) == 1:
            return batch
        for places in np.array_split(np.arange(len(batch)), 2):
            half = batch.take(places)
            try:
                self._runner(half)
            except FAULTS:
                return self._smallest_failing(half)
        return batch
