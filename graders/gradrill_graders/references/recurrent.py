"""Recurrent networks with tanh units. They start from zero and have one bias vector."""

import numpy as np

from gradrill_graders.references import Array

Weights = tuple[Array, Array, Array]  # W_r: (H, H), W_f: (H, d), b: (H,)


def rnn_states(X: Array, W_r: Array, W_f: Array, b: Array) -> Array:
    """h_t = tanh(W_r h_{t−1} + W_f x_t + b) from h_0 = 0. Rows x_t, (L, d), give rows h_t."""
    states = [np.zeros(len(b))]
    for x in X:
        states.append(np.tanh(W_r @ states[-1] + W_f @ x + b))
    return np.array(states[1:])  # (L, H)


def birnn_summary(X: Array, forward: Weights, backward: Weights) -> Array:
    """[h_L; h̃_1], of shape (2H,): the state of each direction once it has read all of X."""
    return np.concatenate([rnn_states(X, *forward)[-1], rnn_states(X[::-1], *backward)[-1]])
