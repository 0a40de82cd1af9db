"""A problem with a written part, and a marker who works through the API."""

from tests.classroom import begin, ok, sitting, write
from tests.support import edited, submit

# It is worth 10, as a question of `Classroom` is. Its key is in the statement.
WRITTEN = """\
from gradrill_graders.answers import Number, Point, Prose
from gradrill_graders.authoring import Part, Problem, Question

problem = Problem("Ridge", topic="foundations", minutes=3)


@problem.draw
def draw(rng):
    return {"n": int(rng.integers(1000, 10**6))}


@problem.ask
def ask(n):
    scheme = [
        Point("It shrinks the weights.", 3),
        Point("The variance over <<n>> points falls.", 2),
        Point("The bias rises.", 1),
    ]
    model = "MODEL: with <<n>> points it trades variance for bias."
    return Question(
        "There are <<n>> points.",
        [Part("How many?", Number(n), marks=4), Part("Why use ridge?", Prose(model, scheme), 6)],
        solution="There are $<<n>>$.",
    )
"""
# A problem must vary to be published, so this one does in a last part that is worth nothing.
SAME_FOR_ALL = edited(
    WRITTEN,
    *('{"n": int', '{"n": 5000, "m": int', "def ask(n)", "def ask(n, m)"),
    *("scheme), 6)]", 'scheme), 6), Part("Type <<m>>.", Number(m), 0)]'),
)
DERIVED = edited(
    WRITTEN,
    *("Point, Prose", "Point, Prose, Working"),
    '"How many?", Number(n)',
    """"Differentiate $L = (w - 1)^2$.", Working(
        find="dL/dw", key="2 w - 2", symbols={"w": "real"}, where={"L": "(w - 1)^2"},
        model="dL/dw = 2 (w - 1)\\n= 2 w - 2")""",
)


def sit(student, exam, b, a="0"):
    """Hands in an exam of one question, and gives the address of that submission."""
    (attempt,) = begin(student, exam)
    ok(write(student, attempt, {"a": a, "b": b}))
    sitting(student, exam, "/finish", 60)
    sent = ok(student.get(f"/api/v1/attempts/{attempt}/submissions"))[0]
    ok(student.get(f"/api/v1/submissions/{sent['id']}?wait=60"))
    return f"/api/v1/submissions/{sent['id']}"


def hand_in(student, homework, b, a="5000"):
    (attempt,) = begin(student, homework)
    return ok(submit(student, attempt, {"a": a, "b": b}))


def part_b(student, sent):
    return ok(student.get(f"/api/v1/submissions/{sent['id']}/parts/b"))


def again(marker, sheet):
    return ok(marker.get(f"/api/v1/sheets/{sheet['id']}"))


def piles_in(marker, assignment):
    return {pile["part"]: pile for pile in ok(marker.get(f"{assignment}/piles"))}


def take(marker, assignment, part="b", after=None):
    pile = piles_in(marker, assignment)[part]["id"]
    return ok(marker.post(f"/api/v1/piles/{pile}/next", json={"after": after and after["id"]}))


def give(marker, sheet, *ticked, **more):
    body = {"revision": sheet["revision"], "ticked": list(map(str, ticked)), **more}
    return marker.put(f"/api/v1/sheets/{sheet['id']}/mark", json=body)
