"""A small module for docs/test-suites.md to cut the tests of."""


def postage(grams, is_abroad=False):
    """The price of a parcel, in cents."""
    if grams <= 0:
        raise ValueError("a parcel has a weight")
    cents = 200
    if grams > 1000:
        cents += 300
    if is_abroad:
        cents *= 2
    return cents


def total(parcels):
    """The price of several parcels at home. From ten on, a tenth is taken off."""
    cents = sum(map(postage, parcels))
    if len(parcels) >= 10:
        return cents - cents // 10
    return cents
