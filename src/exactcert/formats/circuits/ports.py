"""What a port's name can say beyond its letters."""


class BitOfRisingBus(str):
    """The name of a bit of a bus that Verilog declares as `[0:7]`, whose bit 0 is the highest."""
