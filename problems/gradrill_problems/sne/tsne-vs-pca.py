from gradrill_graders.answers import Choice, false, true
from gradrill_graders.authoring import Generator, Parameters, Part, Problem, Question

problem = Problem(
    "t-SNE or PCA?",
    topic="sne",
    summary="Match each goal to a method, and say what a t-SNE plot can and cannot show.",
    minutes=5,
    difficulty="easy",
    source="CS189 midterm review, part B",
    kind="concept",
    related=["sne-nonconvex", "tsne-q-kl", "pca-limitations", "pca-facts"],
)

# For each method, the goals that it suits: each with the reason, and the name of the other choice.
GOALS = {
    "PCA": [
        (
            "Make features for a regression model that will be run on future inputs.",
            "PCA's projection applies to any input. t-SNE places only the points it was given.",
            "tsne-features",
        ),
        (
            "Get the same picture on every run, up to reflections, without fixing a seed.",
            "PCA solves an eigenproblem. t-SNE descends a non-convex loss from a random start.",
            "tsne-repeatable",
        ),
        (
            "Store each point as a few numbers, and rebuild it approximately later.",
            "PCA's scores map back through its directions. t-SNE has no way back.",
            "tsne-invertible",
        ),
        (
            "Read off how much each original feature contributes to each axis.",
            "A principal direction is a list of such weights. t-SNE's axes have no meaning.",
            "tsne-axes",
        ),
        (
            "Keep the large-scale spread of the data, even if small neighbourhoods blur.",
            "Variance is dominated by large distances, which t-SNE's loss hardly sees.",
            "global-distances-kept",
        ),
        (
            "Reduce ten million points from 100 dimensions to 20, as cheaply as possible.",
            "PCA needs one pass to form a small covariance. t-SNE iterates over pairs of points.",
            "tsne-cheap",
        ),
    ],
    "t-SNE": [
        (
            "Keep each point beside its nearest neighbours, even if large distances distort.",
            "t-SNE's loss charges most for parting neighbours. PCA's attends to large distances.",
            "pca-local",
        ),
        (
            "Lay out points from a tightly curled surface without its layers overlapping.",
            "A linear projection lays one layer on another. t-SNE can follow the surface.",
            "pca-non-linear",
        ),
        (
            "Show thirty tight clusters, spread over many dimensions, as separate islands.",
            "Two directions cannot keep them all apart, but t-SNE can give each its own place.",
            "pca-separates-clusters",
        ),
        (
            "Draw two thin, nested spherical shells of points as two separate groups.",
            "Every projection puts the inner shell on top of the outer. Neighbours part them.",
            "pca-non-linear",
        ),
        (
            "Adapt the scale of the picture, so that dense and sparse groups both show detail.",
            "t-SNE gives every point its own width. PCA has one projection for them all.",
            "pca-local",
        ),
        (
            "Choose roughly how many neighbours of each point the picture should respect.",
            "That is t-SNE's perplexity. PCA has no notion of a neighbour.",
            "pca-local",
        ),
    ],
}

READINGS = [
    true(
        "Rotating the whole plot would leave its loss unchanged.",
        "The loss sees only the distances between map points.",
    ),
    true(
        "Another perplexity could split or merge the clusters that you see.",
        "It sets the scale at which points count as neighbours.",
    ),
    true(
        "Clumps can appear even if the data are a single Gaussian cloud.",
        "At a low perplexity, chance neighbourhoods are drawn as clusters.",
    ),
    true(
        "The plot could have been made from the pairwise distances alone.",
        "The data enter only through the affinities, which are built from distances.",
    ),
    false(
        "A cluster that is drawn wider has a greater variance in the data.",
        "Each point's width adapts to its surroundings, which evens out the clusters' densities.",
        "cluster-sizes-kept",
    ),
    false(
        "A gap that is twice as wide marks clusters twice as far apart in the data.",
        "Distant pairs have almost no affinity, so the loss says little about their distance.",
        "global-distances-kept",
    ),
    false(
        "The method can use the points' class labels to pull the classes apart.",
        "It is unsupervised. Labels only colour the plot afterwards.",
        "tsne-supervised",
    ),
    false(
        "Changing the units of one feature would leave the affinities unchanged.",
        "It changes the distances, and so which points are neighbours.",
        "scale-free",
    ),
]


@problem.draw
def draw(rng: Generator) -> Parameters:
    return {"method": rng.choice(list(GOALS))}


@problem.ask
def ask(method: str) -> Question:
    goals = [
        (true if suited == method else false)(*goal) for suited in GOALS for goal in GOALS[suited]
    ]
    return Question(
        statement="""
            You have points in many dimensions, and can reduce them by PCA or by standard t-SNE,
            with Euclidean distances and a random start.
        """,
        parts=[
            Part(
                "For which of these goals is **<<method>>** the better of the two?",
                Choice(goals, many=True, show=5),
                marks=3,
            ),
            Part("Which is true of a t-SNE plot?", Choice(READINGS, show=4)),
        ],
        hints=[
            "What does each method solve for: a function of the input, or the points' positions?",
            "Which pairs of points matter most to each method's loss: near ones or far ones?",
        ],
        solution="""
            PCA finds one linear projection, from an eigenproblem. It is cheap and repeatable, has
            axes that can be read, applies to new points and can be roughly undone. It keeps the
            large-scale variance, but cannot unfold anything.

            t-SNE moves the map points themselves until neighbours match, at a scale set by the
            perplexity. That makes good pictures of curved or clustered data. But it learns no
            function, depends on its start, and distorts the sizes of clusters and the gaps between
            them. Use it to look at data, and PCA to feed another model.
        """,
    )
