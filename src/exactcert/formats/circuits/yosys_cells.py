"""The cells and constants that Yosys names in a BLIF file without defining them."""

from typing import NamedTuple

from exactcert.formats.circuits.cell_types import BUFFER, ONE, ZERO, CellType, cover, gate

OUTPUT = "Y"

CONSTANTS = {"$false": ZERO, "$true": ONE, "$undef": ZERO}
"""As Yosys defines them in a file unless it is given `-impltf`."""

REGISTERS = ("ff", "latch", "$_sr_", "$sr", "$mem")
"""The name of each of its cells that holds state has one of these in it, in either case."""


class LibraryCell(NamedTuple):
    """A cell, with a letter for the name of each input."""

    inputs: str
    type: CellType


def _multiplexer(data: str, selectors: str) -> LibraryCell:
    """The first selector is the lowest bit of the chosen input's position."""
    patterns = []
    for chosen in range(len(data)):
        position = format(chosen, f"0{len(selectors)}b")[::-1]
        patterns.append(("-" * chosen + "1").ljust(len(data), "-") + position)
    return LibraryCell(data + selectors, cover(len(data + selectors), patterns, kind="mux"))


CELLS = {
    "$_BUF_": LibraryCell("A", BUFFER),
    "$_NOT_": LibraryCell("A", gate("not", 1)),
    "$_AND_": LibraryCell("AB", gate("and", 2)),
    "$_NAND_": LibraryCell("AB", gate("nand", 2)),
    "$_OR_": LibraryCell("AB", gate("or", 2)),
    "$_NOR_": LibraryCell("AB", gate("nor", 2)),
    "$_XOR_": LibraryCell("AB", gate("xor", 2)),
    "$_XNOR_": LibraryCell("AB", gate("xnor", 2)),
    "$_ANDNOT_": LibraryCell("AB", cover(2, ["10"])),
    "$_ORNOT_": LibraryCell("AB", cover(2, ["01"], value=0)),
    "$_MUX_": _multiplexer("AB", "S"),
    "$_NMUX_": LibraryCell("ABS", cover(3, ["1-0", "-11"], value=0)),
    "$_MUX4_": _multiplexer("ABCD", "ST"),
    "$_MUX8_": _multiplexer("ABCDEFGH", "STU"),
    "$_MUX16_": _multiplexer("ABCDEFGHIJKLMNOP", "STUV"),
    "$_AOI3_": LibraryCell("ABC", cover(3, ["11-", "--1"], value=0)),
    "$_OAI3_": LibraryCell("ABC", cover(3, ["00-", "--0"])),
    "$_AOI4_": LibraryCell("ABCD", cover(4, ["11--", "--11"], value=0)),
    "$_OAI4_": LibraryCell("ABCD", cover(4, ["00--", "--00"])),
}
# An operator on words is the gate of its name when each port is one bit. Wider ports have indices.
CELLS |= {f"${op}": CELLS[f"$_{op.upper()}_"] for op in ("not", "and", "or", "xor", "xnor", "mux")}
CELLS |= {f"$logic_{op}": CELLS[f"${op}"] for op in ("not", "and", "or")}
