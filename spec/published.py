"""Figures that the two sources print. They are only ever compared with ours, never reported as ours."""

CLASS_SIZES = {
    "tc0": dict(enumerate([14, 104, 1_882, 58_732, 1_416_102, 25_713_872, 388_557_490], 2)),
    "ac0": dict(enumerate([14, 96, 666, 4_156, 23_974, 131_480, 698_162], 2)),
}
CERTIFICATE_SIZES = dict(enumerate([3, 4, 5, 6, 7, 8, 9], 2))

POPULATION = {
    "accepted models": 150,
    "test-exact": 87,
    "with held-out errors": 63,
    "validation-perfect": 98,
    "validation-perfect, with held-out errors": 11,
    "parameters": 205_196,
}

ACCURACY_PERCENT = {
    ("parity", 1): [100, 97, 58, 45, 87, 8, 98, 0, 100, 0, 100, 0, 100, 0, 100],
    ("parity", 2): [100, 100, 100, 100, 100, 0, 100, 0, 100, 0, 100, 0, 100, 0, 100],
    ("parity", 3): [100, 100, 100, 100, 100, 0, 100, 0, 100, 0, 100, 0, 100, 0, 100],
    ("s3", 1): [100, 100, 96, 64, 47, 10, 17, 15, 14, 17, 18, 19, 17, 16, 20],
    ("s3", 2): [100, 100, 98, 80, 47, 12, 17, 18, 15, 12, 17, 17, 17, 16, 17],
    ("s3", 3): [100, 100, 99, 81, 52, 12, 20, 16, 19, 16, 14, 16, 13, 15, 14],
}
"""By task and depth, at the lengths 2 to 16."""

CLIFFS = dict(zip(ACCURACY_PERCENT, [3, 6, 6, 5, 5, 5], strict=True))
TAIL_THOUSANDTHS = dict(zip(ACCURACY_PERCENT, [506, 500, 500, 162, 157, 155], strict=True))
