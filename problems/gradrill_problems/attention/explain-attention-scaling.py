from gradrill_graders.answers import Point, Prose
from gradrill_graders.authoring import Generator, Parameters, Part, Problem, Question

problem = Problem(
    "Explain: why attention scores are scaled",
    topic="attention",
    summary="Say what wide keys do to a softmax, and to the gradients through it.",
    minutes=7,
    kind="concept",
    source="Extends the CS189 midterm review, part B",
    related=["attention-by-hand", "code-attention"],
)


@problem.draw
def draw(rng: Generator) -> Parameters:
    return {"root": rng.choice([8, 10, 12, 16, 20, 32]), "keys": rng.choice([10, 20, 25, 40, 50])}


@problem.ask
def ask(root: int, keys: int) -> Question:
    statement = r"""
        An attention head compares a query $q$ with <<keys>> keys $k_j$, each of length $<<d>>$.
        At the start of training, all their entries are independent, with mean 0 and variance 1.
        The attention weights are the softmax of the scores $q^\top k_j / c$.
    """
    model = r"""
        The product $q^\top k_j$ is a sum of <<d>> independent terms, each with mean 0 and variance
        1. Its variance is therefore <<d>>, and its standard deviation is <<root>>.

        With $c = 1$, scores typically differ by many units, so the softmax gives nearly all the
        weight to one key, picked by chance. Its derivatives are
        $\alpha_i (\delta_{ij} - \alpha_j)$, which are all near 0 when each weight is near 0 or 1.
        Little gradient then reaches the queries and keys, and they learn slowly.

        Taking $c = \sqrt{<<d>>} = <<root>>$ gives the scores variance 1, whatever the width. With
        $c = <<d>>$ their standard deviation would be $1/<<root>>$. Every weight would start close
        to $1/<<keys>>$, and the head would only average the values.
    """
    scheme = [
        Point(r"$q^\top k_j$ has variance <<d>>, as a sum of that many independent terms."),
        Point("With $c = 1$ the softmax saturates, and one key takes nearly all the weight."),
        Point("A saturated softmax has tiny derivatives, so the queries and keys learn slowly."),
        Point("Chooses $c = <<root>>$, because the scores then have variance 1."),
        Point("With $c = <<d>>$ the weights start nearly uniform, at about $1/<<keys>>$."),
    ]
    prompt = """
        Explain what goes wrong in training if $c = 1$. What value should $c$ have, and why not
        $<<d>>$?
    """
    return Question(
        statement,
        [Part(prompt, Prose(model, scheme), marks=5)],
        hints=[
            r"Find the variance of $q^\top k_j$, one term at a time.",
            "What does a softmax do when its inputs are far apart? How steep is it there?",
        ],
        solution="""
            One term has variance $E[q_i^2] E[k_i^2] = 1$, and independent variances add. Dividing
            a score by $c$ divides its variance by $c^2$.

            **Where marks are lost.** Overflow is not the reason, since subtracting the largest
            score prevents that. Nor does $c$ make the weights sum to 1: the softmax does.
        """,
        values={"d": root**2},
    )
