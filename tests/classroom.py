"""A course, driven through the API as its people would."""

import csv
import io
from datetime import UTC, datetime, timedelta

from gradrill.catalogue import starters
from tests.support import edited

# Its key is 2ax, which the statement gives away, so that tests need no access to the database.
SLOPE = edited(
    starters.source("number"),
    *("Number(after)", "Number(gradient)", "x + rate * gradient", "-gradient"),
    *('"Where is $x$ after one step?"', '"The slope is <<gradient>>."', "x - \\eta", "SECRET"),
)
MISKEYED = edited(SLOPE, "Number(gradient)", "Number(gradient + 1000)")
# Its keys are as good as 1, 2 and 3, for a quarter, a quarter and a half of the marks.
THREE_PARTS = """
from gradrill_graders.answers import Number
from gradrill_graders.authoring import Part, Problem, Question

problem = Problem("Sums", topic="pca", minutes=4, summary="Three sums.")

@problem.draw
def draw(rng):
    return {"n": rng.integers(10**6)}

@problem.ask
def ask(n):
    parts = [
        Part("And?", Number(key + n / 1e10), marks, hints=[f"HINT-{id}"], solution=f"SOLUTION-{id}")
        for id, key, marks in [("a", 1, 1), ("b", 2, 1), ("c", 3, 2)]
    ]
    return Question("Variant <<n>>.", parts, hints=["Count."], solution="Count them.")
"""


def ok(response):
    assert response.status_code < 300, response.text
    return response.json() if response.content else None


def from_now(**delta):
    return (datetime.now(UTC) + timedelta(**delta)).isoformat()


def rows_of(text):
    return list(csv.DictReader(io.StringIO(text, newline="")))


def slope(client, attempt):
    prompt = ok(client.get(f"/api/v1/attempts/{attempt}"))["parts"][0]["prompt"]
    return prompt.removeprefix("The slope is ").rstrip(".")


class Classroom:
    def __init__(self, teacher, client_for, zone="Europe/London"):
        teacher.headers["Confirm"] = "true"  # to whatever shows answers early or lowers marks
        self.teacher, self.client_for = teacher, client_for
        self.id = ok(teacher.post("/api/v1/courses", json={"title": "ML", "time_zone": zone}))["id"]
        self.url = f"/api/v1/courses/{self.id}"

    def upload(self, text, **options):
        content = text if isinstance(text, bytes) else text.encode()
        return self.teacher.put(f"{self.url}/roster", content=content, params=options)

    def roster(self):
        return [m for m in ok(self.teacher.get(f"{self.url}/roster")) if m["role"] == "student"]

    def claim(self, place, email=None, role="student"):
        client = self.client_for(email or place["email"], role)
        ok(client.post("/api/v1/join", json={"link": place["invitation"]}))
        client.member = place["id"]
        return client

    def enrol(self, name, role="student"):
        given = {"name": name, "email": f"{name}@example.org", "role": role}
        return self.claim(ok(self.teacher.post(f"{self.url}/members", json=given)))

    def adjust(self, student, **changes):
        return ok(self.teacher.patch(f"{self.url}/members/{student.member}", json=changes))

    def setting(self, *questions, **rules):
        pools = [{"problems": question.split(), "marks": 10} for question in questions]
        kind = "exam" if "time_limit_seconds" in rules else "homework"
        usual = {"kind": kind, "title": kind, "questions": pools, "closes_at": from_now(days=1)}
        return self.teacher.post(f"{self.url}/assignments", json=usual | rules)

    def set(self, *questions, **rules):
        """The assignment's address."""
        return f"/api/v1/assignments/{ok(self.setting(*questions, **rules))['id']}"

    def change(self, assignment, **rules):
        return ok(self.teacher.patch(assignment, json=rules))

    def export(self, format="csv"):
        response = self.teacher.get(f"{self.url}/gradebook", params={"format": format})
        assert response.headers["content-type"].startswith("text/csv"), response.text
        return response.text

    def marks(self):
        book = ok(self.teacher.get(f"{self.url}/gradebook"))
        return {r["member"]["name"]: [m["points"] for m in r["marks"]] for r in book["students"]}


def begin(student, assignment):
    """The ids of their attempts."""
    return [
        question["attempt"] for question in ok(student.post(f"{assignment}/start"))["questions"]
    ]


def write(student, attempt, answer):
    answers = answer if isinstance(answer, dict) else {"a": answer}
    return student.put(f"/api/v1/attempts/{attempt}/draft", json={"answers": answers})


def sitting(student, assignment, action="", wait=0):
    url = f"/api/v1/exams/{ok(student.get(f'{assignment}/work'))['exam']}{action}?wait={wait}"
    return ok(student.post(url) if action else student.get(url))
