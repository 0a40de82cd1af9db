"""Derivations by routes other than the model's, which must earn full marks. All are model-written.

A name in angle brackets is one of the variant's parameters.
"""

import re
from inspect import cleandoc

import pytest

from tests.support import marked, variant_of

ROUTES = {
    "derive-quadratic-gradient a": """
        df = <a> (dx^T A x + x^T A dx) - <b> u^T A dx
        = dx^T (<a> A x + <a> A^T x - <b> A^T u)
        so ∇f = <a> A x + <a> A^T x - <b> A^T u
    """,
    "derive-best-average a": """
        let P = u/<m>
        let S = v/<k>
        V = t² P + (1 − t)² S = (P + S) t² − 2 S t + S
        completing the square
        V = (P + S)(t − S/(P + S))² + P S/(P + S)
        so t = S/(P + S)
    """,
    "derive-ridge a": """
        let e = w - <m>
        ∇L = 2 X'(X w - y) + 2*<c> e = 0
        (X'X + <c> I) e = X'(y - X <m>)
        w = <m> + inv(X'X + <c> I) X'(y - X <m>)
    """,
    "derive-sigmoid-slope a": """
        ln p = -ln(1 + e^(-z))
        (1/p) dp/dz = e^(-z)/(1 + e^(-z))
        = 1 - 1/(1 + e^(-z)) = 1 - p
        dp/dz = p (1 - p)
    """,
    "derive-decision-threshold a": """
        R = -(x - b)^2/(2*<v>) + (x - a)^2/(2*<v>) + ln(1/<k>)
        the classes are equally likely when R = 0
        (x - a)^2 - (x - b)^2 = 2*<v> ln <k>
        (b - a)(2x - a - b) = 2*<v> ln <k>
        x = (b^2 - a^2 + 2*<v> ln <k>)/(2(b - a))
    """,
    "derive-softmax-gradient a": """
        ∂p_k/∂z_j = p_k (δ_kj - p_j)/<T>
        ∂L/∂z_j = -Σ_k (<y>_k/p_k) ∂p_k/∂z_j
        = -(1/<T>) Σ_k <y>_k (δ_kj - p_j)
        = (p_j - <y>_j)/<T>
    """,
    "derive-backprop a": """
        f = sum_i <v>_i tanh(z_i)
        df/dW_ij = <v>_i (1 - tanh(z_i)^2) x_j
        dL/dW_ij = 2*<c> (f - y) df/dW_ij
        = 2*<c> (f - y) <v>_i (1 - h_i^2) x_j
    """,
    "derive-residual-gradient a": """
        let D = diag(g'(z))
        dy/dx = I + <V> D W/<c>
        ∇L = (dy/dx)^T (y - t)
        = (I + W^T D <V>^T/<c>)(y - t)
    """,
    "derive-attention-gradient a": """
        let N = sum_j exp(s_j) v_j
        <h> = N/Z
        ∇N = (1/<c>) sum_j exp(s_j) v_j k_j
        ∇Z = (1/<c>) sum_j exp(s_j) k_j
        ∇<h> = ∇N/Z - N ∇Z/Z^2
        = (1/<c>) sum_j a_j v_j k_j - (<h>/<c>) sum_j a_j k_j
        = (1/<c>) sum_j a_j (v_j - <h>) k_j
    """,
    "derive-projected-variance a": """
        V = (1/n) sum_i z_i^2 - zbar^2
        = <a>^2 ((1/n) sum_i (w^T x_i)^2 - (w^T m)^2)
        = <a>^2 w^T (X^T X/n - m m^T) w
        = <a>^2 w^T C w
    """,
    "derive-tsne-force a": """
        ∇ ln w_j = -2 w_j (y - x_j)
        ∇ ln Z = (1/Z) sum_j w_j ∇ ln w_j = -2 sum_j q_j w_j (y - x_j)
        ∇<C> = -sum_j p_j ∇ ln w_j + ∇ ln Z
        = 2 sum_j p_j w_j (y - x_j) - 2 sum_j q_j w_j (y - x_j)
        = 2 sum_j (p_j - q_j) w_j (y - x_j)
    """,
    "derive-m-step a": """
        ∂Q/∂v = Σ_i <r>_i (-1/(2v) + (x_i - <mean>)²/(2v²)) = 0
        ⇒ Σ_i <r>_i (x_i - <mean>)² = v Σ_i <r>_i
        ⇒ v = (Σ_i <r>_i (x_i - <mean>)²)/(Σ_i <r>_i)
    """,
    "derive-svm-dual a": """
        let b = a .* t
        w = X^T b/(2*<c>)
        L = b^T K b/(4*<c>) - b^T K b/(2*<c>) + <margin> sum(a)
        = <margin> sum(a) - b^T K b/(4*<c>)
    """,
    "tripos-q1-written b-i-1": """
        L = sum_i (y_i z_i - ln(1 + exp(z_i)))
        ∇L = sum_i (y_i - exp(z_i)/(1 + exp(z_i))) x_i
        = sum_i (y_i - p_i) x_i
    """,
    "tripos-q1-written b-ii-1": """
        ∇L = Xᵀ(y − p)
        ∂p/∂<letter> = R X, where R = diag(p ⊙ (1 − p))
        ∇²L = −Xᵀ R X
    """,
    "tripos-q1-written c-1": """
        ∇J = ∇L + 2λ <letter> = X'(y - p) + 2λ <letter>
        ∇²J = -X' diag(p(1-p)) X + 2λI
    """,
    "tripos-q3-written c-ii-1": """
        let N = sum(gamma)
        let s = F^T gamma
        Q = gamma^T F <letter> - sum(gamma) ln Z
        = s^T <letter> - N ln Z
    """,
    "tripos-q3-written c-iii-1": """
        ∇ ln Z = (1/Z) sum_k u_k exp(<letter>^T u_k) = U^T p
        ∇Q = sum_i gamma_i (f_i - U^T p)
    """,
    "tripos-q4-written b-iii": """
        ∂L/∂w_j = w_j - Σ_n <letter>_n t_n x_nj = 0
        w = X^T (<letter> ⊙ t)
    """,
    "written-noisy-sensors b-i": """
        let E = (y - X w)^T R (y - X w)
        we minimise this, so
        dE/dw = -2 X^T R y + 2 X^T R X w = 0
        w = inv(X^T R X) X^T R y
    """,
    "written-noisy-sensors b-ii": """
        dL/dv = sum_i (-1/(2v) + r_i (y_i - x_i^T w)^2/(2 v^2)) = 0
        v = (y - X w)^T R (y - X w)/n
    """,
    "written-noisy-sensors c-i": """
        ∇J = X'R(y - Xw)/v - <c> w = 0
        (X'RX/v + <c> I) w = X'Ry/v
        w = (X'RX/v + <c> I)^-1 X'Ry/v
    """,
    "written-deep-network b-i": """
        v = (1/n) sum_i x_i^2 - m^2
        dv/dx_j = 2 x_j/n - 2 m/n
        2 s ds/dx_j = 2 (x_j - m)/n
        ds/dx_j = (x_j - m)/(n s) = z_j/n
    """,
    "written-deep-network b-ii": """
        let A = sum_i <g>_i (x_i - m)
        L = A/s
        dA/dx_j = <g>_j - mean(<g>)
        dL/dx_j = (<g>_j - mean(<g>))/s - A z_j/(n s^2)
    """,
    "written-two-views-of-pca a-i": """
        the error is perpendicular to the line
        w^T (p - <z> w) = 0
        <z> = p^T w/‖w‖²
    """,
    "written-two-views-of-pca a-ii": """
        let P = I - w w^T/(w^T w)
        E = (1/n) sum_i x_i^T P x_i
        = tr(P C)
        = tr(C) - w^T C w/(w^T w)
        = tr(C) - V
    """,
    "written-two-views-of-pca b-i": """
        ln V = ln(w^T C w) - ln(w^T w)
        ∇V/V = 2 C w/(w^T C w) - 2 w/(w^T w)
        ∇V = 2 V (C w/(w^T C w) - w/(w^T w))
    """,
    "written-mixture-of-counts b": """
        du_i/da = c x_i <T> (<T> a)^(x_i - 1) e^(-<T> a) - <T> c (<T> a)^(x_i) e^(-<T> a)
        = u_i x_i/a - <T> u_i
        dL/da = sum_i (du_i/da)/(u_i + v_i)
        = sum_i r_i (x_i/a - <T>)
    """,
    "written-mixture-of-counts c-i": """
        let q = 1 - r
        dQ/db = q^T x/b - <T> sum(q) = 0
        b = q^T x/(<T> sum(q))
    """,
    "written-mixture-of-counts c-ii": """
        dJ/dc = sum_i (r_i/c - (1 - r_i)/(1 - c)) + <k>/c - <k>/(1 - c) = 0
        (<k> + sum(r))/c = (<k> + n - sum(r))/(1 - c)
        c = (sum(r) + <k>)/(n + 2*<k>)
    """,
}


def graded(name, lines=slice(None)):
    slug, id = name.split()
    parameters = variant_of(slug).parameters
    text = re.sub(r"<(\w+)>", lambda found: str(parameters[found[1]]), cleandoc(ROUTES[name]))
    return marked(slug, 0, {id: "\n".join(text.strip().split("\n")[lines])})[id]


@pytest.mark.parametrize("name", ROUTES)
def test_another_route_earns_full_marks(name):
    grade = graded(name)
    assert grade.verdict == "correct", (grade.line, grade.message)
    assert {line.status for line in grade.lines} <= {"true", "words"}


# These are one chain, whose sides all have one value, so nothing on the way can be told apart.
CHAINS = [
    "derive-quadratic-gradient a",
    "derive-projected-variance a",
    "written-two-views-of-pca a-ii",
]


@pytest.mark.parametrize("name", [name for name in ROUTES if name not in CHAINS])
def test_it_earns_method_marks_without_its_last_line(name):
    assert graded(name, slice(-1)).score > 0
