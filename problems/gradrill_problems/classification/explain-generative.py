from gradrill_graders.answers import Point, Prose
from gradrill_graders.authoring import Generator, Parameters, Part, Problem, Question

problem = Problem(
    "Explain: generative and discriminative classifiers",
    topic="classification",
    summary="Contrast the two, and adapt each when a class becomes rarer.",
    minutes=8,
    kind="concept",
    source="Extends the CS189 midterm review, part A",
    related=["generative-vs-discriminative", "bayes-posterior"],
)


@problem.draw
def draw(rng: Generator) -> Parameters:
    return {
        "part": rng.choice(["weld", "bearing", "casting", "circuit board"]),
        "trained": rng.choice([1, 2, 3, 4]),
        "used": rng.choice([24, 36, 48, 60, 96]),
    }


@problem.ask
def ask(part: str, trained: int, used: int) -> Question:
    statement = """
        A classifier is to decide from measurements $x$ whether a <<part>> is faulty. In the
        training set, the ratio of faulty to sound ones is 1 to <<trained>>. In the factory it is
        1 to <<used>>, but the measurements within each class are distributed as in training. One
        engineer fits a Gaussian to each class, with a shared covariance. Another uses logistic
        regression, with a bias.
    """
    model = r"""
        The first model is generative. It learns each class's density $p(x \mid y)$ and prior
        $P(y)$, and Bayes' rule gives $P(y \mid x) \propto p(x \mid y) P(y)$. The second is
        discriminative: it fits $P(y \mid x)$ directly, and says nothing of how $x$ is distributed.

        If the classes really are Gaussian, the first needs fewer data. If they are not, the second
        is usually more accurate, since it assumes only that the log odds are linear.

        Both have learnt the training set's priors, and so will raise too many alarms. In the first,
        keep the densities and set the prior of a fault to $1/<<total>>$. The posterior odds are
        proportional to the prior odds, which are <<factor>> times smaller in the factory. So in
        the second, subtract $\ln <<factor>>$ from the bias of the log odds of a fault.
    """
    scheme = [
        Point(r"The generative model learns $p(x \mid y)$ and $P(y)$, and applies Bayes' rule."),
        Point(r"Logistic regression is discriminative: it models $P(y \mid x)$ directly."),
        Point("Gives a merit of the first, such as needing fewer data or handling missing inputs."),
        Point("Gives a merit of the second, such as doing better if the classes are not Gaussian."),
        Point("Adapts the first by setting the prior of a fault to $1/<<total>>$."),
        Point(r"Adapts the second by dividing the odds of a fault by <<factor>>, or equivalently."),
    ]
    prompt = """
        Explain what each model learns, and give one advantage of each. How should each be adapted
        to the factory, without training it again?
    """
    return Question(
        statement,
        [Part(prompt, Prose(model, scheme), marks=6)],
        hints=[
            r"Which of $p(x \mid y)$, $P(y)$ and $P(y \mid x)$ does each model fit?",
            "Write Bayes' rule for the odds of a fault. Which factor changes in the factory?",
        ],
        solution=r"""
            The posterior odds are the likelihood ratio times the prior odds. Only the prior odds
            change, from $1/<<trained>>$ to $1/<<used>>$.

            **Where marks are lost.** The priors are often left out of the generative model. It is
            also tempting to say that logistic regression has no prior to change, but its bias has
            absorbed the one that it was trained with.
        """,
        values={"total": used + 1, "factor": used // trained},
    )
