from gradrill_graders.answers import Choice, false, true
from gradrill_graders.authoring import Generator, Parameters, Part, Problem, Question

problem = Problem(
    "Generative or discriminative?",
    topic="classification",
    summary="Sort classifiers by what they model, and say what follows from the difference.",
    minutes=4,
    difficulty="easy",
    source="CS189 midterm review, part A",
    kind="concept",
    related=["bayes-posterior", "code-gda", "logistic-by-hand"],
)

# Each model, what it fits, and the id under which it is reported if it is put in the other family.
MODELS = {
    "generative": [
        (
            "Linear discriminant analysis.",
            "Despite its name, it fits a Gaussian to each class, with one shared covariance.",
            "discriminant-called-discriminative",
        ),
        (
            "Quadratic discriminant analysis.",
            "Despite its name, it fits a Gaussian to each class, each with its own covariance.",
            "discriminant-called-discriminative",
        ),
        (
            "A naive Bayes spam filter.",
            "It models the words within each class, taking them to be independent there.",
            "families-confused",
        ),
        (
            "A digit reader with a mixture of Gaussians for each digit.",
            "Each mixture is a density over the images of one class.",
            "families-confused",
        ),
        (
            "A speech recogniser with a hidden Markov model for each word.",
            "Each model is a distribution over the sounds of one word.",
            "families-confused",
        ),
        (
            "A language detector that compares the likelihoods of letter-pair models.",
            "Each model is a distribution over the texts of one language.",
            "families-confused",
        ),
    ],
    "discriminative": [
        (
            "Logistic regression.",
            r"It gives probabilities, but only $p(y \mid x)$. It has no model of the inputs.",
            "logistic-called-generative",
        ),
        (
            "Softmax regression with a Gaussian prior on its weights.",
            "The prior is over the weights. The inputs still have no distribution.",
            "logistic-called-generative",
        ),
        (
            "A support vector machine with a Gaussian kernel.",
            "It fits a boundary. The kernel measures similarity, and is no class's density.",
            "families-confused",
        ),
        (
            "A digit reader that is a convolutional network trained by cross-entropy.",
            r"Its outputs estimate $p(y \mid x)$ directly.",
            "families-confused",
        ),
        (
            "A decision tree that reports the share of each class in a leaf.",
            r"Those shares estimate $p(y \mid x)$ directly.",
            "families-confused",
        ),
        (
            "A perceptron that filters spam.",
            "It adjusts a boundary, and models no distribution at all.",
            "families-confused",
        ),
    ],
}
CLAIMS = [
    true(
        "A fitted generative classifier gives a way to draw new inputs of a chosen class.",
        r"Sample from that class's density, $p(x \mid y)$.",
    ),
    true(
        "A generative classifier's model still gives a posterior when a feature is missing.",
        "Integrate that feature out of each class's density, then apply Bayes' rule.",
    ),
    true(
        "If class densities share no parameters, a class can be added without refitting them.",
        "Each is fitted to its own class. Fit one more, and update the priors.",
    ),
    true(
        "Two Gaussian classes with one covariance always give log odds that are affine in $x$.",
        "The quadratic terms cancel, so the posterior is a sigmoid of an affine function.",
    ),
    true(
        "A discriminative model is fitted without any model of how the inputs are distributed.",
        r"It treats the inputs as given, and fits $p(y \mid x)$ or a boundary.",
    ),
    true(
        "The region in which a Gaussian class is the most probable can come in two pieces.",
        "In one dimension, a wide class beats a narrow one far out on both sides.",
    ),
    true(
        "The maximum-likelihood estimate of a class's prior is its share of the training set.",
        r"The labels are categorical draws, so $\hat\pi_k = n_k / n$.",
    ),
    false(
        "A classifier that reports probabilities, and not just a label, is a generative one.",
        "Both families can report a posterior. They differ in how they reach it.",
        "logistic-called-generative",
    ),
    false(
        "The class whose density is highest at $x$ is the most probable class for $x$.",
        "The densities must be weighted by the priors. A common class can win with a lower one.",
        "prior-ignored",
    ),
    false(
        "Logistic regression and linear discriminant analysis fit the same boundary to given data.",
        "Both boundaries are linear, but they maximise different likelihoods.",
        "same-boundary",
    ),
    false(
        "Naive Bayes assumes that the features are independent over the data set as a whole.",
        "It assumes that within each class. Mixing the classes can make them dependent.",
        "conditional-independence",
    ),
    false(
        "Logistic regression can flag an unusual input by the low density that it assigns to it.",
        "It assigns inputs no density, and can be very confident far from the data.",
        "logistic-called-generative",
    ),
    false(
        "With enough data, a generative classifier is optimal even with the wrong densities.",
        "More data do not cure a wrong family of densities. The boundary can stay biased.",
        "assumptions-ignored",
    ),
    false(
        "A discriminative classifier can always recover $p(x)$ from its posteriors.",
        r"The same $p(y \mid x)$ can go with any distribution of the inputs.",
        "families-confused",
    ),
    false(
        "At a given $x$, the densities of the classes add up to 1.",
        "Each density integrates to 1 over $x$. It is the posteriors that add up to 1.",
        "unnormalised",
    ),
]


@problem.draw
def draw(rng: Generator) -> Parameters:
    return {"sought": rng.choice(list(MODELS))}


@problem.ask
def ask(sought: str) -> Question:
    models = [
        (true if family == sought else false)(name, f"This is {family}. {why}", mistake)
        for family, members in MODELS.items()
        for name, why, mistake in members
    ]
    return Question(
        statement="""
            A classifier is trained on labelled examples to predict a class $y$ from an input $x$.
            Classifiers fall into two families, **generative** and **discriminative**, according to
            what they model.
        """,
        parts=[
            Part("Which of these are <<sought>>?", Choice(models, many=True, show=5)),
            Part("Which of these are true in general?", Choice(CLAIMS, many=True, show=5)),
        ],
        hints=[
            "Ask whether the fitted model says how likely an input is, or only what its label is.",
            r"Write down Bayes' rule for $p(y \mid x)$. Which of its factors does each model fit?",
        ],
        solution=r"""
            A **generative** classifier fits a density $p(x \mid y)$ and a prior $p(y)$ for each
            class, and then applies Bayes' rule:

            $$p(y \mid x) = \frac{p(x \mid y)\,p(y)}{\sum_k p(x \mid k)\,p(k)}.$$

            Discriminant analysis and naive Bayes are of this kind. Having a model of the inputs,
            it can sample them, notice odd ones and integrate out missing features. The price is
            that wrong assumptions about the inputs bias its boundary.

            A **discriminative** classifier fits $p(y \mid x)$, or just the boundary, directly.
            Logistic regression, neural classifiers, trees and support vector machines do so. Two
            models from different families can share a form of boundary and still fit different
            ones, because they optimise different objectives.
        """,
    )
