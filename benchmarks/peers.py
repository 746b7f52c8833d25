"""The recogniser as people would write it in PyTorch and in JAX, with our weights and tokens."""

import jax
import numpy as np
import torch

from exactcert.spec.types import recogniser as types


def tokens_of(pairs, n):
    bits = pairs[:, None] >> np.arange(2 * n)[::-1] & 1
    cls, sep_b, sep_z, scratch = (
        np.full((len(pairs), 1), t) for t in (types.CLS, types.SEP_B, types.SEP_Z, types.SCRATCH)
    )
    return np.hstack([cls, bits[:, :n], sep_b, bits[:, n:], sep_z, *[scratch] * (n + 1)])


class TorchRecogniser(torch.nn.Module):
    def __init__(self, model):
        super().__init__()
        w = {name: torch.tensor(array) for name, array in model.weights.items()}
        layer = torch.nn.TransformerEncoderLayer(
            64, types.HEADS, 256, dropout=0, batch_first=True, norm_first=True
        )
        self.encoder = torch.nn.TransformerEncoder(
            layer, 4, torch.nn.LayerNorm(64), enable_nested_tensor=False
        )
        self.columns = torch.nn.Linear(64, 9)
        self.outputs = model.bits + 1
        names = {
            ".qkv.": ".self_attn.in_proj_",
            ".mix.": ".self_attn.out_proj.",
            ".up.": ".linear1.",
            ".down.": ".linear2.",
        }
        for name in ("tokens", "positions"):
            self.register_buffer(name, w[name])
        state = {}
        for name, tensor in w.items():
            for ours, theirs in names.items():
                name = name.replace(ours, theirs)
            state[f"encoder.{name}" if name.startswith(("layers", "norm")) else name] = (
                tensor.t() if "." in name else tensor
            )
        self.load_state_dict(state)
        self.eval()

    def forward(self, tokens):
        return self.columns(self.encoder(self.tokens[tokens] + self.positions))[
            :, -self.outputs :, types.SUM_BIT
        ]


def jax_recogniser(model):
    def affine(w, name, x):
        return x @ w[f"{name}.weight"] + w[f"{name}.bias"]

    def norm(w, name, x):
        return (
            jax.nn.standardize(x, epsilon=types.EPSILON) * w[f"{name}.weight"] + w[f"{name}.bias"]
        )

    @jax.jit
    def forward(w, tokens):
        x = w["tokens"][tokens] + w["positions"]
        for name in (f"layers.{layer}" for layer in range(4)):
            parts = affine(w, f"{name}.qkv", norm(w, f"{name}.norm1", x)).reshape(
                *tokens.shape, 3, types.HEADS, -1
            )
            mixed = jax.nn.dot_product_attention(parts[:, :, 0], parts[:, :, 1], parts[:, :, 2])
            x += affine(w, f"{name}.mix", mixed.reshape(x.shape))
            x += affine(
                w, f"{name}.down", jax.nn.relu(affine(w, f"{name}.up", norm(w, f"{name}.norm2", x)))
            )
        return affine(w, "columns", norm(w, "norm", x))[:, -model.bits - 1 :, types.SUM_BIT]

    weights = jax.device_put(dict(model.weights))
    return lambda tokens: np.asarray(forward(weights, tokens))
