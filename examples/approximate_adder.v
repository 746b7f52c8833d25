// An 8-bit adder that saves the carries of its three lowest columns, by taking their OR.

module full_adder(input a, b, carry_in, output sum, carry_out);
  assign sum = a ^ b ^ carry_in;
  assign carry_out = (a & b) | (carry_in & (a ^ b));
endmodule

module approximate_adder(input [7:0] A, B, output [8:0] O);
  localparam LOW = 3;
  wire [8:LOW] carry;

  assign O[LOW-1:0] = A[LOW-1:0] | B[LOW-1:0];
  assign carry[LOW] = 0;

  genvar i;
  generate
    for (i = LOW; i < 8; i = i + 1) begin : column
      full_adder add(A[i], B[i], carry[i], O[i], carry[i+1]);
    end
  endgenerate
  assign O[8] = carry[8];
endmodule
