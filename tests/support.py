from pathlib import Path

import exactcert as ec

ROOT = Path(__file__).parent.parent


def hypergraph(width, sets):
    lines = [f"p hs {width} {len(sets)}", *(" ".join(str(p + 1) for p in s) for s in sets)]
    return "\n".join(lines) + "\n"


def two_layer_model(fmt, **options):
    return ec.random_transformer(5, fmt, layers=2, heads=1, **options)
