"""Recurrent networks with tanh units. They start from zero and have one bias vector."""

import numpy as np

from gradrill_graders.references import Array


def rnn_states(X: Array, W_r: Array, W_f: Array, b: Array) -> Array:
    """h_t = tanh(W_r h_{t−1} + W_f x_t + b), from h_0 = 0.

    X is (L, d), with rows x_t. W_r is (H, H), W_f is (H, d) and b is (H,).
    """
    states = [np.zeros(len(b))]
    for x in X:
        states.append(np.tanh(W_r @ states[-1] + W_f @ x + b))
    return np.array(states[1:])  # (L, H)


def birnn_summary(
    X: Array, W_r: Array, W_f: Array, b: Array, U_r: Array, U_f: Array, c: Array
) -> Array:
    """[h_L; h̃_1], of shape (2H,): the state of each direction once it has read all of X.

    The forward network has the parameters W_r, W_f and b, and the backward one U_r, U_f and c.
    """
    forward, backward = rnn_states(X, W_r, W_f, b), rnn_states(X[::-1], U_r, U_f, c)
    return np.concatenate([forward[-1], backward[-1]])


def rnn_parameter_count(d: int, H: int) -> int:
    """H(H + d + 1), for one direction with inputs of length d and H units."""
    return H * (H + d + 1)
