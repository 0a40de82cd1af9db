from gradrill_graders.answers import Order, Step
from gradrill_graders.authoring import Generator, Parameters, Part, Problem, Question

problem = Problem(
    "One training step, in order",
    topic="networks",
    summary="Assemble the forward pass, the backward pass and the update of a small network.",
    minutes=5,
    difficulty="easy",
    kind="concept",
    source="CS189 midterm review, part A",
    related=["backprop-deltas", "backprop-two-layer", "code-mlp-backprop", "torch-training-step"],
)

# The target, the prediction from the last pre-activation #, and the loss. Each has δ = ŷ − y.
TASKS = {
    "regression": ("a real vector", "#", r"\frac12 \|\hat y - y\|^2"),
    "classes": ("a one-hot vector", r"\operatorname{softmax}(#)", r"-y^\top \ln \hat y"),
    "binary": ("0 or 1", "1 / (1 + e^{-#})", r"-y \ln \hat y - (1 - y) \ln(1 - \hat y)"),
}


@problem.draw
def draw(rng: Generator) -> Parameters:
    depth = rng.integers(2, 5)
    return {
        "depth": depth,
        "task": rng.choice(list(TASKS)),
        "together": depth == 4 or rng.random() < 0.3,  # one update for all layers, or one each
        "tampered": rng.integers(1, depth),  # the layer whose steps have look-alikes
    }


def input_of(layer: int) -> str:
    return f"h_{layer - 1}" if layer > 1 else "x"


def pass_back(layer: int, slope_at: str = "z", weights: str = "") -> str:
    weights = weights or rf"W_{layer + 1}^\top"
    return rf"$\delta_{layer} = g'({slope_at}_{layer}) \odot ({weights} \delta_{layer + 1})$"


def look_alikes(i: int, depth: int) -> list[Step]:
    return [
        Step(
            pass_back(i, slope_at="h"),
            "The slope of $g$ is evaluated at its input, $z$.",
            "slope-at-output",
        ),
        Step(
            pass_back(i, weights=f"W_{i + 1}"),
            "Going back through a layer uses the transpose of its matrix.",
            "transpose-lost",
        ),
        Step(
            pass_back(i, weights=rf"W_{i}^\top"),
            f"The matrix between $h_{i}$ and $z_{i + 1}$ is $W_{i + 1}$.",
            "wrong-layer",
        ),
        Step(
            rf"$G_{i} = {input_of(i)} \delta_{i}^\top$",
            f"That is the transpose. $G_{i}$ must have the shape of $W_{i}$.",
            "transposed",
        ),
        Step(
            rf"$G_{i} = \delta_{i} h_{i}^\top$",
            "A weight's gradient uses its layer's input, not its output.",
            "output-for-input",
        ),
        Step(
            rf"$\delta_{depth} = y - \hat y$",
            "The loss rises as the prediction moves above the target, so the sign is wrong.",
            "wrong-sign",
        ),
    ]


@problem.ask
def ask(depth: int, task: str, together: bool, tampered: int) -> Question:
    target, prediction, loss = TASKS[task]
    steps = [
        Step(
            f"$z_{i} = W_{i} {input_of(i)}$ and "
            + (f"$h_{i} = g(z_{i})$" if i < depth else rf"$\hat y = {prediction}$").replace(
                "#", f"z_{i}"
            ),
            f"The forward pass has not been through layer {i}.",
            "forward-unfinished",
        )
        for i in range(1, depth + 1)
    ]
    # No gradient uses the loss's value, so it may be recorded at any time after the prediction.
    output = steps[-1]
    steps.append(Step(rf"Record $\ell = {loss}$"))
    deltas = {
        depth: Step(
            rf"$\delta_{depth} = \hat y - y$",
            "The backward pass starts at the output.",
            "output-delta-missing",
            after=[output],
        )
    }
    for i in range(depth - 1, 0, -1):
        deltas[i] = Step(
            pass_back(i),
            rf"$\delta_{i}$ has not been found. That must happen before it is used, and before "
            f"$W_{i + 1}$ is updated, since it needs the weights that the forward pass used.",
            "delta-not-passed-back",
            after=[deltas[i + 1]],
        )
    gradients = {
        i: Step(
            rf"$G_{i} = \delta_{i} {input_of(i)}^\top$",
            f"The update needs $G_{i}$.",
            "update-before-gradient",
            after=[delta],
        )
        for i, delta in deltas.items()
    }
    steps += [*deltas.values(), *gradients.values()]

    def update(layer: int | str, sign: str = "-") -> str:
        return (
            rf"$W_{layer} \leftarrow W_{layer} {sign} \eta G_{layer}$" + " for all $l$" * together
        )

    if together:
        steps.append(Step(update("l"), after=[*deltas.values(), *gradients.values()]))
    else:
        for i, gradient in gradients.items():
            steps.append(Step(update(i), after=[gradient, deltas[max(i - 1, 1)]]))
    ascent = Step(
        update("l" if together else tampered, "+"),
        "The gradient points uphill, so subtract it.",
        "ascent",
    )

    return Question(
        statement=r"""
            A network has $<<depth>>$ layers, with weight matrices $W_l$ and no biases. Its hidden
            layers apply $g$ to each entry. Its input $x$ is a column, and its target $y$ is
            <<target>>.

            You are to take one step of gradient descent on one example, at rate $\eta > 0$, and to
            record the loss $\ell$ of the weights that you started with. Write
            $\delta_l = \partial\ell / \partial z_l$ and $G_l = \partial\ell / \partial W_l$.
            Whatever is computed stays stored, but **an update overwrites its matrix**.
        """,
        parts=[
            Part(
                "Put the steps in an order that works. Leave out those that do not belong.",
                Order(steps, [*look_alikes(tampered, depth), ascent], show=3),
            )
        ],
        hints=[
            "For each step, ask which symbols it uses, and which step produces each of them.",
            "Each weight matrix but the first is read twice. When is it safe to overwrite?",
            "Where two steps look alike, check their shapes and signs.",
        ],
        solution="One order that works is:\n\n"
        + "\n".join(f"1. {step.text}" for step in steps)
        + "\n\n"
        + r"Each $G_l$ may come anywhere between $\delta_l$ and the update of $W_l$. That update "
        r"must also wait until $\delta_l$ has been passed back through the old $W_l$.",
        values={"target": target},
    )
