"""Formulas from the course, typed as students type them. Each wrong one is a known slip."""

import pytest

from gradrill_graders.answers import Expression, Symbol

REGRESSION = {"X": ["n", "d"], "y": ["n"], "w": ["d"], "lambda": "positive", "sigma": "positive"}
LOGISTIC = {
    "X": ["n", "d"],
    "y": Symbol(["n"], "binary"),
    "b": ["d"],
    "eta": "positive",
    "lambda": "real",
    "p": Symbol(equals="s(X b)"),
    "S": Symbol(equals="X"),
    "R": Symbol(equals="diag(p .* (1 - p))"),
}
SIGMOID = {"s": "sigmoid"}
NEWTON = {"b": ["d"], "H": Symbol(["d", "d"], "symmetric"), "grad_L": ["d"], "lambda": "real"}
NETWORK = {
    "W_1": ["m", "d"],
    "W_2": ["k", "m"],
    "x": ["d"],
    "b": ["m"],
    "y": ["k"],
    "z": Symbol(equals="W_1 x + b"),
    "h": Symbol(equals="g(z)"),
    "r": Symbol(equals="W_2 h - y"),
    "g'": Symbol(equals="g'(z)"),
}
ACTIVATION = {"g": "activation"}
SVM = {
    "X": ["N", "d"],
    "t": Symbol(["N"], "sign"),
    "a": Symbol(["N"], "positive"),
    "w": ["d"],
}
GAUSSIAN = {"x": ["d"], "mu": ["d"], "Sigma": Symbol(["d", "d"], "spd")}

CASES = {
    "quadratic form": (
        Expression("x^T A x", {"A": ["d", "d"], "x": ["d"]}),
        [
            "x @ A @ x",
            "x'*A*x",
            "x.dot(A).dot(x)",
            "x·Ax",
            "⟨x, Ax⟩",
            "tr(A x x^T)",
            "xTAx",
            "x⊤Ax",
            "sum_i sum_j A_ij x_i x_j",
            r"\sum_{i,j} x_i A_{i,j} x_j",
            "1/2 x^T (A + A^T) x",
        ],
        ["x A x", "sum_i A_ii x_i^2", "x^T x A"],
    ),
    "bilinear form": (
        Expression("a b^T", {"a": ["m"], "b": ["d"], "W": ["m", "d"]}, gradient_of="W"),
        [
            "np.outer(a, b)",
            "a*b'",
            "a ⊗ b",
            r"\nabla_W f = \mathbf{a}\mathbf{b}^\intercal",
            "a b^t",
            r"\frac{\partial f}{\partial W} = ab^{\top}",
            "df/dW = a @ b.T",
            "a @ b.t()",
            "a[:, None] * b[None, :]",
        ],
        ["ab", "b a'"],
    ),
    "variance": (
        Expression("sum((x - xbar)^2)/n", {"x": ["n"], "xbar": Symbol(equals="mean(x)")}),
        [
            "Σ(x−x̄)²/n",
            "1/n sum_i (x_i - x_bar)^2",
            r"\frac1n\sum_{i=1}^n(x_i-\bar x)^2",
            "mean(x^2) - xbar^2",
            r"\frac{1}{n}\sum\limits_{i=1}^{n} x_i^2 - \overline{x}^2",
            "sum((xi - xbar)**2)/n",
            "((x - x.mean())**2).mean()",
            "(1/n) Σᵢ (xᵢ − Σᵢxᵢ/n)²",
            "||x - xbar||^2/n",
            "sum_{i=0}^{n-1} (x[i] - xbar)^2 / n",
            "sum(x^2)/n - (sum(x)/n)^2",
            "sum(x_i^2)/n - xbar^2",
        ],
        ["Σ(x−x̄)²/(n-1)", "sum((x - xbar)^2)/5", "(x_i - xbar)^2/n"],
    ),
    "least-squares likelihood": (
        Expression("||y - Xw||^2/(2 sigma^2) + (n/2) ln(2 pi sigma^2)", REGRESSION),
        [
            "‖y−Xw‖²/(2σ²)+(n/2)ln(2πσ²)",
            "n/2 ln 2πσ² + 1/(2σ²) Σ_i (y_i - w^T x_i)^2",
            r"\frac{1}{2\sigma^2}\lVert y-Xw\rVert^2_2 + n\log\sigma + \frac n2\log(2\pi)",
            "np.linalg.norm(y - X @ w, ord=2)**2/2/sigma**2 + n*np.log(np.sqrt(2*np.pi)*sigma)",
            "-sum_i log(1/(sigma sqrt(2pi)) exp(-(y_i - x_i·w)^2/(2sigma^2)))",
        ],
        ["||y-Xw||^2/(2σ²)", "||y-Xw||_1^2/(2σ²)+(n/2)ln(2πσ²)"],
    ),
    "least squares": (
        Expression("inv(X.T @ X) @ X.T @ y", REGRESSION),
        [
            r"\hat{w} = (X^TX)^{-1}X^Ty",
            "w* = pinv(X) y",
            r"X\y",
            r"(X'*X)\(X'*y)",
            "np.linalg.solve(X.T@X, X.T@y)",
            "(X.T*X)**-1*X.T*y",
            "(𝐗ᵀ𝐗)⁻¹𝐗ᵀ𝐲",
            "(Σ_i x_i x_i^T)^-1 Σ_i y_i x_i",
            "X^+ y",
            r"X^\dagger y",
            "np.dot(np.linalg.inv(np.dot(X.T, X)), np.dot(X.T, y))",
            "(X'X)^-3 (X'X)^2 X'y",
        ],
        ["X^-1 y", "X'(XX')^-1 y", "X'y/(X'X)", "(XX')^-1 X'y"],
    ),
    "ridge": (
        Expression("inv(X.T @ X + lambda*I) @ X.T @ y", REGRESSION),
        [
            r"(X^\top X + \lambda \mathbf{I}_d)^{-1} X^\top y",
            "inv(X.T@X + lam*np.eye(d))@X.T@y",
            "(X'X/λ + I)^-1 X'y/λ",
            "inv(X.T@X + lambda_*I)@X.T@y",
        ],
        ["(X'X + λ)^-1 X'y", "(X'X + λI_n)^-1 X'y", "(X'X + nλI)^-1 X'y"],
    ),
    "prior": (
        Expression("exp(-lambda sum_i |w_i|^3/(2 sigma^2))", REGRESSION, up_to_factor=["w"]),
        [
            "p(w) ∝ e^(-λ‖w‖_3^3/(2σ²))",
            "λ/σ * exp(-λ sum(|w|^3)/(2σ²))",
            "prod_i exp(-λ abs(w_i)^3/(2σ²))",
        ],
        [
            "-exp(-λ‖w‖_3^3/(2σ²))",
            "exp(-λ‖w‖_3/(2σ²))",
            "exp(-λ‖w‖_3^3)",
            "exp(λ‖w‖_3^3/(2σ²))",
            "0",
            "1",
        ],
    ),
    "Gaussian log density": (
        Expression("-1/2 (x-mu)' inv(Sigma) (x-mu)", GAUSSIAN, up_to_constant=["x"]),
        [
            "−½[d ln2π+ln detΣ+(x−μ)ᵀΣ⁻¹(x−μ)]",
            r"-\frac12\log|\Sigma| - \frac12 (x-\mu)^T\Sigma^{-1}(x-\mu) + \text{const}",
            "mu' Σ^-1 x - x' Σ^-1 x/2 + C",
            "-||Σ^(-1/2) (x - mu)||^2/2",
        ],
        ["-(x-mu)' Σ^-1 (x-mu)", "-1/2 (x-mu)' Σ (x-mu)", "-x' Σ^-1 x/2", "0"],
    ),
    "conditional variance": (
        Expression("Sigma_11 - Sigma_12^2/Sigma_22", {"Sigma": Symbol([2, 2], "spd")}),
        ["Σ₁₁−Σ₁₂²/Σ₂₂", "det(Σ)/Σ_{2,2}", "1/(Σ^-1)_11"],
        ["Σ_11"],
    ),
    "sigmoid derivative": (
        Expression(
            "a s (1 - s)",
            {"a": "real", "b": "real", "x": "real", "s": Symbol(equals="s(ax + b)")},
            functions=SIGMOID,
        ),
        [
            "a·s(1−s)",
            "a s(ax+b)(1-s(ax+b))",
            "a e^-(ax+b)/(1+e^-(ax+b))^2",
            "a σ(ax+b) σ(-ax-b)",
            "a/4 * sech^2((ax+b)/2)",
        ],
        ["s(1-s)", "a(1-s^2)"],
    ),
    "log-likelihood": (
        Expression("sum_i (y_i ln p_i + (1 - y_i) ln(1 - p_i))", LOGISTIC, functions=SIGMOID),
        [
            "Σ[y ln p+(1−y)ln(1−p)]",
            "sum_i y_i log p_i + (1-y_i) log(1-p_i)",
            "y' log(p) + (1-y)' log(1-p)",
            "sum(y*log(p) + (1-y)*log(1-p))",
            "ln prod_i p_i^y_i (1-p_i)^(1-y_i)",
            "y'Xb - sum(softplus(Xb))",
        ],
        ["sum_i y_i ln p_i"],
    ),
    "gradient of one probability": (
        Expression("p_i (1 - p_i) x_i", LOGISTIC, functions=SIGMOID),
        ["s(b'x_i)(1 - s(b'x_i)) x_i", "x_j R_jj"],
        ["p_i x_i", "sum_i p_i (1-p_i) x_i"],
    ),
    "logistic gradient": (
        Expression("X^T (y - p)", LOGISTIC, functions=SIGMOID),
        [
            "Σ_i (y_i − p_i) x_i",
            "Σ(yᵢ−pᵢ)xᵢ",
            "sum(y_i - p_i) x_i",
            "sum (yi - pi) xi",
            "(y - p) @ X",
            "∇L(b) = S'y - S'p",
            r"\sum_{n} \left(y_n - s(\mathbf{b}^T\mathbf{x}_n)\right)\mathbf{x}_n",
            "sum_i y_i x_i - p_i x_i",
            "sum_i (y_i - s(X_i b)) X_i^T",
            r"\sum_i (y^{(i)} - p^(i)) x^{(i)}",
            "sum_i y_i X_i - sum_j p_j X[j]",
            "X.T @ (y - 1/(1 + np.exp(-X @ b)))",
            "Σ^n_{i=1} x_i (y_i - p_i)",
        ],
        ["X'(p - y)", "X'R(y - p)", "(y - p)'X", "(y_i - p_i) x_i", "sum_{i=1}^d (y_i - p_i) x_i"],
    ),
    "logistic Hessian": (
        Expression("-S^T R S", LOGISTIC, functions=SIGMOID),
        [
            "-Σ_i p_i(1-p_i) x_i x_i^T",
            "-X' diag(p(1-p)) X",
            "-X' diag(p_i(1-p_i)) X",
            "-(X.T * (p*(1-p))) @ X",
            "X'*diag(p.*(p-1))*X",
            "-X.T @ np.diag(p*(1-p)) @ X",
            "∇²L = -X'diag(p)(I - diag(p))X",
        ],
        ["S'RS", "-SRS'", "-Σ_i p_i(1-p_i) x_i^T x_i", "-X' p (1-p)' X"],
    ),
    "Newton step": (
        Expression("b - inv(H) grad_L", NEWTON),
        [
            "b−H⁻¹∇L",
            r"b \leftarrow b - H^{-1} \nabla L",
            "b_new = b - H^-T gradL",
            r"b - H\grad_L",
            "b - H^-1 ∇_b L",
            "b - H^-1 ∇L(b)",
        ],
        ["b + H^-1 ∇L", "b - ∇L/H"],
    ),
    "penalised Hessian": (Expression("H + 2 lambda I", NEWTON), ["2λI + H'"], ["H + 2λ", "H + λI"]),
    "backpropagation": (
        Expression("(g' .* (W_2^T r)) x^T", NETWORK, functions=ACTIVATION),
        [
            "(g′⊙(W₂ᵀr))xᵀ",
            "(W2'r ⊙ g'(W1x+b))x'",
            "diag(g'(z)) W^T_2 (W_2 g(z) - y) x^T",
            "np.outer(g'(z) * (W2.T @ r), x)",
            r"\left(g^\prime(z) \circ W_2^\top r\right) x^\top",
            "(g_prime(z) .* (W2'*r))*x'",
            "W^{(2)T} r x^T ⊙ g'",
        ],
        ["g'(z) W2' r x'", "(g'(h) ⊙ W2'r) x'", "(g(z) ⊙ W2'r) x'", "W2' r x'"],
    ),
    "residual Jacobian": (
        Expression(
            "I + W_2 diag(g'(W_1 x)) W_1",
            {"W_1": ["m", "d"], "W_2": ["d", "m"], "x": ["d"]},
            functions=ACTIVATION,
        ),
        ["W₂diag(g′(W₁x))W₁ + I_d"],
        ["W2 diag(g'(W1 x)) W1", "1 + W2 diag(g'(W1 x)) W1"],
    ),
    "gradient through time": (
        Expression("w^T", {"w": "real", "T": "count"}),
        ["wᵀ", "w**T", "w w^(T-1)", "1/w^-T", "w^{T}", "pow(w, T)"],
        ["w", "Tw", "w^(T-1)", "|w|^T"],
    ),
    "recurrent state": (
        Expression(
            "phi(W_r h_{t-1} + W_f x_t + b)",
            {"W_r": ["H", "H"], "W_f": ["H", "d"], "h_{t-1}": ["H"], "x_t": ["d"], "b": ["H"]},
            functions={"phi": "activation"},
        ),
        [
            "h_t = φ(W_r h_{t−1}+W_f x_t+b)",
            "phi(Wr h_(t-1) + Wf xt + b)",
            "ϕ(Wᵣhₜ₋₁ + b + W_fxₜ)",
            r"\varphi(W_{r}h_{t - 1}+W_fx_t+b)",
        ],
        ["W_r h_t-1 + W_f x_t + b", "phi(W_r' h_{t-1} + W_f x_t + b)"],
    ),
    "backward state": (
        Expression(
            "phi(Wtilde_r htilde_{t+1} + btilde)",
            {
                "Wtilde_r": ["H", "H"],
                "W_r": ["H", "H"],
                "htilde_{t+1}": ["H"],
                "btilde": ["H"],
                "b": ["H"],
            },
            functions={"phi": "activation"},
        ),
        [
            "h̃_t=φ(W̃_r h̃_{t+1}+b̃)",
            r"\phi(\tilde{\mathbf{W}}_r \tilde{\mathbf h}_{t+1} + \widetilde b)",
            "phi(W~_r h~_{t+1} + b~)",
        ],
        ["φ(W_r h̃_{t+1}+b̃)", "φ(W̃_r h̃_{t+1}+b)"],
    ),
    "penalty from a prior": (
        Expression("sigma^2/tau^2", {"sigma": "positive", "tau": "positive"}),
        ["λ=σ²/τ²", "(sigma/tau)**2", r"\sigma^2\tau^{-2}"],
        ["τ²/σ²", "σ/τ"],
    ),
    "natural parameter": (
        Expression("ln(p/(1 - p))", {"p": "probability"}),
        ["logit(p)", "ln p - ln(1-p)", r"\alpha = \log\frac{p}{1-p}"],
        ["ln((1-p)/p)"],
    ),
    "exponential normaliser": (
        Expression("-1/alpha", {"alpha": "negative"}),
        ["Z = 1/|α|", "1/-α"],
        ["1/α", "-α"],
    ),
    "step limit": (
        Expression("2/lambda_max", {"lambda_max": "positive", "lambda_min": "positive"}),
        [r"\frac{2}{\lambda_{\max}}", r"2/\lambda_\text{max}", "2/λₘₐₓ", "2/lambdamax"],
        ["2/λ_min"],
    ),
    "bidirectional summary": (
        Expression(
            "[h_L; htilde_1]",
            {"h_L": ["H"], "htilde_1": ["H"], "htilde_L": ["H"], "V": ["K", "2H"]},
        ),
        [
            "[h_L; h̃₁]",
            r"\begin{bmatrix} h_L \\ \tilde{h}_1 \end{bmatrix}",
            "concat(hL, h_tilde_1)",
            r"[h_L, \tilde{h_1}]",
            "[h_L', h1_tilde']'",
        ],
        ["[h_L; h̃_L]", "h_L + h̃_1"],
    ),
    "parameter count": (
        Expression("H(H + d + 1)", {"H": "count", "d": "count"}),
        ["H^2 + Hd + H"],
        ["H(H+d)"],
    ),
    "convolution size": (
        Expression("floor((n + 2p - k)/s) + 1", dict.fromkeys("npks", "count")),
        [
            "⌊(n+2p−k)/s⌋+1",
            "(n + 2*p - k)//s + 1",
            "ceil((n+2p-k+1)/s)",
            "floor(n/s + 2p/s - k/s + 1)",
        ],
        ["(n+2p-k)/s + 1", "ceil((n+2p-k)/s) + 1", "ceil((n+2p-k)/s)"],
    ),
    "cross-entropy": (
        Expression(
            "-sum_i ln t_{i,y_i}",
            {"T": Symbol(["N", "K"], "distribution"), "y": Symbol(["N"], classes="K")},
        ),
        [
            r"-\sum_{n=1}^N \log T_{n y_n}",
            "-ln prod_i t_{i, y_{i}}",
            r"-\sum_i \sum_k \mathbb{1}[y_i=k] \ln t_{ik}",
            "L = -sum_i sum_k 1(k == y_i) ln t_ik",
            r"-\sum_{i,k} \delta_{y_i,k} \log t_{ik}",
            "-sum_i sum_k ln(t_ik) [y_i = k]",
            "-sum_i sum_k delta(y_i, k) ln t_ik",
            "-sum_i ln(T[i, y[i]])",
            "-sum_i ln t_i(y_i)",
            "-sum_i ln t_i[y_i]",
        ],
        ["sum_i ln t_{i,y_i}", "-sum_i sum_k ln t_ik", "-sum_i sum_k 1[y_i=k] t_ik"],
    ),
    "attention": (
        Expression("X^T softmax(e)", {"X": ["L", "d"], "e": ["L"]}),
        ["sum_j exp(e_j) x_j / sum_k exp(e_k)", "sum_j softmax(e)_j x_j"],
        ["sum_j e_j x_j"],
    ),
    "normaliser": (
        Expression("1/prod_i (-ln mu_i)", {"mu": Symbol(["d"], "probability")}),
        ["1/∏(−ln μ_i)", r"\prod_{i=1}^d \frac{-1}{\log \mu_i}", "(-1)^d/prod(ln(mu))"],
        ["1/prod_i ln mu_i", "prod_i (-ln mu_i)"],
    ),
    "mixture gradient": (
        Expression(
            "s_m - N_m grad_Zhat_m/Zhat_m",
            {
                "s_m": ["p"],
                "N_m": "positive",
                "Zhat_m": "positive",
                "grad_Zhat_m": ["p"],
                "E[f]": Symbol(equals="∇Ẑ_m/Ẑ_m", aliases=["E[f(x)]"]),
            },
        ),
        [
            "s_m−N_m∇Ẑ_m/Ẑ_m",
            "s_m - N_m E[f]",
            r"s_m - N_m \mathbb{E}[f(x)]",
            r"s_m - \frac{N_m}{\hat Z_m}\nabla \hat{Z}_m",
        ],
        ["s_m", "s_m - E[f]"],
    ),
    "Lagrangian": (
        Expression("1/2 ||w||^2 - sum_n a_n (t_n w^T x_n - 1)", SVM),
        [
            "½‖w‖²−Σa_n(t_n wᵀx_n−1)",
            "w'w/2 + sum(a) - (a⊙t)'Xw",
            "|w|^2/2 + Σ_i a_i(1 - t_i w·x_i)",
            "0.5*w@w - a @ (t*(X@w) - 1)",
        ],
        ["½‖w‖²+Σa_n(t_n wᵀx_n−1)", "½‖w‖²−Σa_n t_n wᵀx_n"],
    ),
    "stationary weights": (
        Expression("X^T (a ⊙ t)", SVM),
        ["Σa_nt_nx_n", "X' diag(t) a", "X.T @ (a*t)", "sum_n a_n x_n / t_n"],
        ["Σ a_n x_n", "X' a t"],
    ),
    "kernel score": (
        Expression(
            "sum_m a_m t_m k(x_m, x)",
            {**SVM, "X": Symbol(["N", "d"], rows="x"), "x": ["d"]},
            functions={"k": "kernel"},
        ),
        ["y(x) = Σ_n t_n a_n k(x, x_n)"],
        ["sum_m a_m k(x_m, x)", "sum_m a_m t_m x_m'x"],
    ),
}


@pytest.mark.parametrize(
    ("topic", "typed", "verdict"),
    [
        (topic, typed, verdict)
        for topic, (answer, right, wrong) in CASES.items()
        for verdict, texts in (("correct", [answer.key_text, *right]), ("incorrect", wrong))
        for typed in texts
    ],
)
def test_formula(topic, typed, verdict):
    answer = CASES[topic][0]
    check = answer.check(typed)
    assert check.verdict == verdict, check
    assert answer.preview(typed)
    assert answer.check(answer.value(typed)).verdict == verdict, answer.value(typed)
