from gradrill_graders.answers import Point, Prose
from gradrill_graders.authoring import Generator, Parameters, Part, Problem, Question

problem = Problem(
    "Explain: PCA and the units of the features",
    topic="pca",
    summary="Say what the first direction finds when one feature has far larger numbers.",
    minutes=7,
    kind="concept",
    source="Extends the CS189 midterm review, part B",
    related=["pca-limitations", "pca-explained-variance"],
)


@problem.draw
def draw(rng: Generator) -> Parameters:
    return {
        "mass": rng.choice([200, 300, 400, 500]),
        "wing": rng.integers(3, 7),
        "beak": rng.integers(1, 3),
    }


@problem.ask
def ask(mass: int, wing: int, beak: int) -> Question:
    statement = """
        A survey of seabirds records each bird's mass in grams, and its wing and beak lengths in
        centimetres. Their standard deviations are <<mass>>, <<wing>> and <<beak>>. An analyst
        centres the data, runs PCA, and reports: "The first direction explains over 99% of the
        variance, so that one score is all that we need to tell the species apart."
    """
    model = r"""
        The first direction is the unit vector along which the data vary most. Mass alone has
        variance $<<large>>$, against $<<small>>$ for the two lengths together, so that direction is
        almost the mass axis. This reflects the units and not the birds: in kilograms, mass would
        have variance $<<rescaled>>$, the least of the three.

        As the features have no common unit, each should be divided by its standard deviation
        first, which is PCA on the correlation matrix. Even then, PCA never sees the species. They
        may differ along a direction of small variance, such as beak length for a given size, so
        the score's worth for classifying has to be tested with the labels.
    """
    scheme = [
        Point("The first direction is the one with the greatest projected variance."),
        Point("It is almost the mass axis, as $<<large>>$ dwarfs the other variances."),
        Point("That is an accident of units: other units would give another direction."),
        Point("Proposes standardising each feature, or using the correlation matrix."),
        Point("PCA ignores the labels, so the species may differ in a direction that it drops."),
    ]
    prompt = "What has the analyst found? Criticise the conclusion, and say what you would do."
    return Question(
        statement,
        [Part(prompt, Prose(model, scheme), marks=5)],
        hints=[
            "What would PCA have found if mass had been recorded in kilograms?",
            "At which step does PCA use the species?",
        ],
        solution="""
            The first eigenvalue is at least the variance of mass, $<<large>>$, and the eigenvalues
            add up to $<<large>> + <<small>>$. So the 99% follows from the standard deviations
            alone, whatever the correlations are.

            **Where marks are lost.** There are two separate faults, the units and the labels, and
            it is easy to stop after one. Centring does not cure the first: it changes no variance.
        """,
        values={"large": mass**2, "small": wing**2 + beak**2, "rescaled": (mass / 1000) ** 2},
    )
