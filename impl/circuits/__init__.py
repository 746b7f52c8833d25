"""Circuits as XOR-AND graphs, with simulation, SAT and decision diagrams on them."""
