"""Combinational Verilog. Yosys makes gates of each module, and nothing is left to its guesses."""

import json
from pathlib import Path

from exactcert.formats import yosys
from exactcert.formats.circuits.designs import Design
from exactcert.formats.circuits.verilog import gates, modules, sources
from exactcert.formats.circuits.verilog.sources import files_of as files_of
from exactcert.spec.types.errors import InputError

SUFFIX = ".v"

_UNKNOWNS = r"""
// Verilog gives x for an index out of range and for a division by 0. Yosys's gates would not.
(* techmap_celltype = "$shiftx $div $mod" *)
module with_unknowns (A, B, Y);
  parameter A_SIGNED = 0, B_SIGNED = 0, A_WIDTH = 1, B_WIDTH = 1, Y_WIDTH = 1;
  parameter _TECHMAP_CELLTYPE_ = "";
  input [A_WIDTH-1:0] A;
  input [B_WIDTH-1:0] B;
  output [Y_WIDTH-1:0] Y;
  wire [Y_WIDTH-1:0] value, is_known;
  `define WIDTHS .B_SIGNED(B_SIGNED), .A_WIDTH(A_WIDTH), .B_WIDTH(B_WIDTH), .Y_WIDTH(Y_WIDTH)
  genvar i;
  generate
    if (_TECHMAP_CELLTYPE_ == "$shiftx") begin
      \$shift #(.A_SIGNED(0), `WIDTHS) chosen (.A(A), .B(B), .Y(value));
      \$shift #(.A_SIGNED(0), `WIDTHS) in_range (.A({A_WIDTH{1'b1}}), .B(B), .Y(is_known));
    end else begin
      if (_TECHMAP_CELLTYPE_ == "$div")
        \$div #(.A_SIGNED(A_SIGNED), `WIDTHS) quotient (.A(A), .B(B), .Y(value));
      else
        \$mod #(.A_SIGNED(A_SIGNED), `WIDTHS) remainder (.A(A), .B(B), .Y(value));
      assign is_known = {Y_WIDTH{|B}};
    end
    for (i = 0; i < Y_WIDTH; i = i + 1)
      assign Y[i] = is_known[i] ? value[i] : 1'bx;
  endgenerate
endmodule
"""

_SCRIPT = "; ".join(
    [
        f"read_verilog -nodisplay -nodpi -mem2reg {yosys.FOLDER}/{sources.copy_name(0)}",
        "hierarchy",
        # With this hint, cases that overlap would be ORed together.
        "attrmap -remove parallel_case",
        "proc -noopt -norom",
        # Each assignment becomes a cell, so that a net shows all its drivers.
        "insbuf",
        f"techmap -max_iter 1 -map {yosys.FOLDER}/unknowns.v",
        # Each x and z becomes a cell too, which no later step may take for a value of its choice.
        "setundef -anyseq",
        # Operators become gates, and are simplified. The author's own gates stay as they are.
        "techmap t:$and t:$or t:$xor t:$xnor t:$not %% %n",
        "opt_expr -keepdc t:$_* t:$_BUF_ %d",
        "simplemap",
        # No named net may have become another net, or a constant.
        "insbuf w:* w:$* %d",
        f"write_json {yosys.FOLDER}/{yosys.RESULT}",
    ]
)

_HINTS = {
    "open include file": "It is looked for beside the file that names it, and must end in one of "
    + " ".join(sources.INCLUDED_SUFFIXES),
    "$readmem": "Files of values are not read; write them in an initial block",
}


def read(path: Path) -> Design:
    """The top module, with its ports in order and each bus from its most significant bit."""
    copies = sources.Copies(path)
    try:
        written = yosys.run(_SCRIPT, copies.contents | {"unknowns.v": _UNKNOWNS.encode()})
        by_name = json.loads(written.decode(errors="replace"), strict=False)["modules"]
        return gates.design_of(modules.flattened(by_name))
    except InputError as error:
        hints = [hint for sign, hint in _HINTS.items() if sign in str(error)]
        raise InputError(" ".join([copies.with_own_names(str(error)), *hints])) from None
