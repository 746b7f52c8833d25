from pathlib import Path

ROOT = Path(__file__).parent.parent


def hypergraph(width, sets):
    lines = [f"p hs {width} {len(sets)}", *(" ".join(str(p + 1) for p in s) for s in sets)]
    return "\n".join(lines) + "\n"
