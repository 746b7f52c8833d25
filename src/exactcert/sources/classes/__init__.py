"""A class and a target in it as a source: listed where it fits, and else asked of a solver.

Classes load every kind of model, which a table does not need, so they are imported late.
"""

from exactcert.sources.source import Location, Reader, Source, SourceOptions


def _is_class(location: Location) -> bool:
    if ":" not in location:
        return False
    from exactcert.classes.description import is_class

    return is_class(location)


def _read(location: Location, options: SourceOptions) -> Source:
    from exactcert.sources.classes.reading import read_class

    return read_class(str(location), options)


CLASSES = Reader(
    "a class", _is_class, _read, {"target", "gates", "depth", "max_weight"}, is_path=False
)
