"""A public ten-digit adder, run from its weights: one Qwen3 layer with 155 parameters.

The weights are `checkpoint/best_155_lbfgs.npz` of github.com/staghado/minimal-ten-digit-addition-transformer.
An input is the digits of a and then of b, each from its least significant.
"""

import numpy as np

DIGITS, HEAD_WIDTH, ROPE_BASE, NORM_EPSILON = 10, 4, 3.0, 1e-6


def true_digits(rows):
    """The 11 digits of a + b, from the least significant."""
    places = 10 ** np.arange(DIGITS + 1)
    sums = (rows[:, :DIGITS] + rows[:, DIGITS:]) @ places[:-1]
    return sums[:, None] // places % 10


def _normed(vectors, gains):
    return gains * vectors / np.sqrt((vectors**2).mean(axis=-1, keepdims=True) + NORM_EPSILON)


def _rotated(heads):
    """Rotary positions, for an array of (…, position, HEAD_WIDTH)."""
    frequencies = ROPE_BASE ** -(np.arange(0, HEAD_WIDTH, 2) / HEAD_WIDTH)
    angles = np.arange(heads.shape[-2])[:, None] * frequencies
    cos, sin = np.cos(angles).astype(heads.dtype), np.sin(angles).astype(heads.dtype)
    first, second = np.split(heads, 2, axis=-1)
    return np.concatenate([first * cos - second * sin, first * sin + second * cos], axis=-1)


class PublicAdder:
    """The scores of each digit of the sum, after the true digits before it.

    Greedy decoding is right exactly when the true digit leads in all of these, so one pass serves.
    """

    def __init__(self, path):
        with np.load(path, allow_pickle=False) as arrays:
            self.weights = {name.split(".")[-2]: array for name, array in arrays.items()}

    def __call__(self, rows):
        w, gap = self.weights, np.zeros_like(rows[:, :1])
        prompt = [gap, rows[:, :DIGITS], gap, gap, rows[:, DIGITS:], gap]
        tokens = np.hstack([*prompt, true_digits(rows)[:, :-1]])
        state = w["embed_tokens"][tokens[:, -DIGITS - 1 :]] + self._attention(tokens)
        normed = _normed(state, w["post_attention_layernorm"])
        gates = normed @ w["gate_proj"].T
        silu = gates * (1 + np.tanh(gates / 2)) / 2
        state += (silu * (normed @ w["up_proj"].T)) @ w["down_proj"].T
        return _normed(state, w["norm"]) @ w["embed_tokens"].T

    def _attention(self, tokens):
        """At the positions that predict the sum. With one layer, the first steps are look-ups."""
        w, length = self.weights, tokens.shape[1]
        positions, asking = np.arange(length), np.arange(length - DIGITS - 1, length)
        normed = _normed(w["embed_tokens"], w["input_layernorm"])

        def by_token_and_position(projection, gains):
            heads = _normed((normed @ projection.T).reshape(10, -1, 1, HEAD_WIDTH), gains)
            return _rotated(heads.repeat(length, axis=2))

        queries = by_token_and_position(w["q_proj"], w["q_norm"])[tokens[:, asking], :, asking]
        keys = by_token_and_position(w["k_proj"], w["k_norm"])[tokens, 0, positions]
        scores = queries.swapaxes(1, 2) @ keys.swapaxes(1, 2)[:, None] / HEAD_WIDTH**0.5
        scores[..., positions > asking[:, None]] = -np.inf
        shares = np.exp(scores - scores.max(axis=-1, keepdims=True))
        values = (normed @ w["v_proj"].T)[tokens]
        mixed = shares @ values[:, None] / shares.sum(axis=-1, keepdims=True)
        return mixed.swapaxes(1, 2).reshape(len(tokens), len(asking), -1) @ w["o_proj"].T
