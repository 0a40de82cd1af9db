import re

import pytest

from tests.classroom import SLOPE, ok
from tests.support import publish

pytestmark = pytest.mark.database("sqlite")

# A query, and a pattern for the slug or title of what must come first.
LEADERS = {
    "pca coding": "code.*pca",
    "neural network": "backprop|mlp|cnn|network",
    "neural": "backprop|mlp|cnn|network",
    "gaussian mixture": r"mixture|\bem\b",
    "EM": r"\bem\b",
    "expectation-maximization algorithm": r"\bem\b",
    "support vector machines": "svm",
    "singular value decomposition": "svd",
    "principal components": "pca",
    "convolutional neural networks": "cnn|conv",
    "recurrent neural network": "rnn",
    "maximum a posteriori": "map",
    "MAP": "map",
    "maximum likelihood estimation": "mle|likelihood",
    "stochastic neighbor embedding": "sne",
    "gda": "gda",
    "transformers": "transformer",
    "multi head attention": "multihead",
    "back-propagation": "backprop",
    "resnet": "residual",
    "t sne": "sne",
    "k means": "kmeans",
    "regularization": "penalty|ridge",
    "Newton's method": "newton",
    "soft": "softmax",
    "atention": "attention",
    "gausian": "gaussian",
    "tripos question 3": "q3",
    "rbf kernel": "gram",
    "how to derive gradients": "gradient|backprop|jacobian",
}


def test_the_problem_that_was_meant_comes_first(student):
    first = {q: ok(student.get("/api/v1/problems", params={"q": q}))[0] for q in LEADERS}
    names = {q: f"{problem['slug']} {problem['title']}".lower() for q, problem in first.items()}
    assert {q: name for q, name in names.items() if not re.search(LEADERS[q], name)} == {}


def test_the_page_is_ranked_and_a_short_word_is_not_found_inside_others(student):
    problems = {problem["slug"]: problem for problem in ok(student.get("/api/v1/problems"))}
    listed = re.findall(r'/problems/([\w-]+)"', student.get("/problems?q=EM").text)
    assert "EM" in problems[listed[0]]["title"]
    assert {problems[slug]["topic"] for slug in listed} == {"mixtures"}


def test_it_says_when_only_some_words_are_found(student):
    page = student.get("/problems", params={"q": "softmax xylophone"}).text
    assert "No problem has all of those words" in page
    assert "/problems/code-softmax-ce" in page
    assert ok(student.get("/api/v1/problems", params={"q": "xylophone"})) == []


@pytest.mark.usefixtures("few_seeds")
def test_an_instructors_problem_is_found_by_its_title_but_not_by_its_solution(author, student):
    title = publish(author, "slope", SLOPE)["title"]
    for words, is_found in ((title, True), ("SECRET", False)):
        found = ok(student.get("/api/v1/problems", params={"q": words}))
        assert ("slope" in [problem["slug"] for problem in found]) == is_found
