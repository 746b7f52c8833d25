from pathlib import Path

import exactcert as ec

ROOT = Path(__file__).parent.parent


def hypergraph(width, sets):
    lines = [f"p hs {width} {len(sets)}", *(" ".join(str(p + 1) for p in s) for s in sets)]
    return "\n".join(lines) + "\n"


def two_layer_model(fmt, **options):
    return ec.random_transformer(5, fmt, layers=2, heads=1, **options)


MODELS = """
import os, signal
import numpy as np

def target(x):
    return (x[:, 0] + x[:, 1]) % 113

def carry_bug(x):
    print("noise")
    return np.where((x[:, 0] == 100) & (x[:, 1] > 109), 0, target(x))

def other_bug(x):
    return np.where((x[:, 0] >= 100) & (x[:, 1] == 111), 1, target(x))

def scores(x):
    return np.eye(113, dtype=np.float32)[carry_bug(x)] * 3

def dies(x):
    if len(x) > 1000 and x[0, :2].all() and os.path.exists("fuse"):
        os.remove("fuse")
        os.kill(os.getpid(), signal.SIGKILL)
    return (x.sum(axis=1) + (x[:, 3:].sum(axis=1) == 0)) % 2
"""


MODULAR = "--target m.py:target --domain 113x113 --json"


def parity(x):
    return x.sum(axis=1) % 2


def onnx_file(folder, graph):
    """m.onnx, from a graph in ONNX's own text syntax."""
    import onnx

    header = '<ir_version: 9, opset_import: ["" : 18]> graph'
    onnx.save(onnx.parser.parse_model(f"{header} {graph}"), folder / "m.onnx")
    return folder / "m.onnx"
