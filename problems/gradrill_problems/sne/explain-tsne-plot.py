from gradrill_graders.answers import Point, Prose
from gradrill_graders.authoring import Generator, Parameters, Part, Problem, Question

problem = Problem(
    "Explain: reading a t-SNE plot",
    topic="sne",
    summary="Say what the sizes of clusters and the gaps between them do and do not show.",
    minutes=8,
    kind="concept",
    source="Extends the CS189 midterm review, part B",
    related=["tsne-vs-pca", "sne-nonconvex", "sne-affinities"],
)


@problem.draw
def draw(rng: Generator) -> Parameters:
    return {
        "perplexity": rng.choice([10, 20, 30, 40]),
        "wider": rng.integers(2, 5),
        "further": rng.integers(3, 7),
    }


@problem.ask
def ask(perplexity: int, wider: int, further: int) -> Question:
    statement = """
        A t-SNE plot of several thousand cells, made with perplexity <<perplexity>> from a random
        start, shows three clusters. A report draws three conclusions from it.

        1. Cluster A is <<wider>> times as wide as B, so its cells are <<wider>> times as varied.
        2. C is <<further>> times as far from A as B is, so it is <<further>> times as different.
        3. A second run gave another layout, so the software has a bug.
    """
    model = r"""
        t-SNE turns distances into neighbour probabilities, $P$ in the data and $Q$ in the plot, and
        moves the plotted points to minimise $\sum P_{ij} \ln (P_{ij} / Q_{ij})$.

        1. Each point's bandwidth is set to give it about <<perplexity>> effective neighbours. That
           evens out dense and sparse regions, so a cluster's width says little about its spread.
        2. Each pair's term is weighted by $P_{ij}$, which is nearly 0 between clusters. Parting
           neighbours is costly, but once clusters are apart the size of the gap hardly matters.
           The ratio of <<further>> therefore means little.
        3. The loss is not convex, so different starts reach different local minima.

        What can be trusted is that cells which are close in the data are mostly close in the plot.
    """
    scheme = [
        Point("t-SNE matches neighbour probabilities, by minimising the KL divergence."),
        Point("Bandwidths adapt to give <<perplexity>> neighbours, so widths do not show spread."),
        Point("Distant pairs have tiny $P_{ij}$ and hardly affect the loss, so gaps mean little."),
        Point("The loss is not convex and the start is random, so runs differ with no bug."),
        Point("Says that local neighbourhoods are what the plot preserves."),
    ]
    prompt = "Assess each conclusion from how t-SNE works. What can the plot be trusted to show?"
    return Question(
        statement,
        [Part(prompt, Prose(model, scheme), marks=5)],
        hints=[
            "How is each point's bandwidth chosen? Compare a dense region with a sparse one.",
            "Write down the loss. Which pairs of points carry most of the weight in it?",
        ],
        solution="""
            All three conclusions are unsound, each for a different reason: the bandwidths, the
            weights in the loss, and its local minima. Spreads and distances should be measured in
            the original data.

            **Where marks are lost.** "t-SNE is non-linear" is true, but explains none of the three.
            A random start alone does not explain the third: a convex loss would forget its start.
        """,
    )
