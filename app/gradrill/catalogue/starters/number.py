from gradrill_graders.answers import Mistake, Number
from gradrill_graders.authoring import Generator, Parameters, Part, Problem, Question

problem = Problem("One step of gradient descent", topic="classification", minutes=2)


@problem.draw
def draw(rng: Generator) -> Parameters:
    return {"a": rng.integers(2, 10), "x": rng.integers(1, 10), "rate": rng.choice([0.01, 0.1])}


@problem.ask
def ask(a: int, x: int, rate: float) -> Question:
    gradient = 2 * a * x
    after = x - rate * gradient
    part = Part(
        "Where is $x$ after one step?",
        Number(after),
        mistakes=[Mistake("ascent", x + rate * gradient, "That step goes uphill.")],
    )
    return Question(
        r"We minimise $f(x) = <<a>>x^2$ from $x = <<x>>$, with step size $\eta = <<rate>>$.",
        [part],
        hints=["Find $f'(x)$ first."],
        solution=r"$f'(<<x>>) = <<gradient>>$, so $x - \eta f'(x) = <<after>>$.",
        values={"gradient": gradient, "after": after},
    )
