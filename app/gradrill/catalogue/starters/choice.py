from gradrill_graders.answers import Choice, false, true
from gradrill_graders.authoring import Part, Problem, Question

problem = Problem("Facts about variance", topic="foundations", minutes=1, kind="concept")

STATEMENTS = [
    true("Adding 1 to every point leaves the variance as it is.", "The mean moves with them."),
    true("Negating every point leaves the variance as it is.", "Deviations are squared."),
    true("The variance is zero only if all the points are equal.", "It is a mean of squares."),
    true("One distant point can make the variance large.", "Its deviation is squared."),
    false("Doubling every point doubles the variance.", "It is multiplied by 4."),
    false("The variance is negative if the mean is.", "It is a mean of squares."),
    false("The variance has the same units as the data.", "Its square root has."),
]


@problem.ask
def ask() -> Question:
    part = Part("Which of these are true?", Choice(STATEMENTS, many=True, show=4))
    return Question("A sample of real numbers has a mean and a variance.", [part])
