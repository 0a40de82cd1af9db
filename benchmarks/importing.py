"""How long a bank of 500 questions takes to import and to publish.

    python -m benchmarks.importing [embedded|cluster] [QUESTIONS]

A tenth of the questions are calculated, with ten sets of values each, and a tenth have a picture.
"""

import base64
import io
import sys
import time
from html import escape

from PIL import Image

from benchmarks.crowd import set_up


def main(name: str = "embedded", questions: str = "500") -> None:
    count = int(questions)
    bank = f"<quiz>{''.join(map(question, range(count)))}</quiz>"
    with set_up(name) as topology, topology.web.client("a@example.org", "instructor") as client:
        started = time.perf_counter()
        report = client.post("/api/v1/imports", content=bank).raise_for_status().json()
        imported = time.perf_counter()
        batch = {"problems": [problem["slug"] for problem in report["problems"]]}
        while (reply := client.post("/api/v1/publications?wait=60", json=batch)).status_code == 202:
            pass
        finished = time.perf_counter()
    assert len(reply.json()["published"]) == count, (report["left_out"], reply.json()["failed"])
    print(
        f"{count} questions: {imported - started:.1f} s to import and {finished - imported:.1f} s "
        f"to check and publish, {finished - started:.1f} s in all"
    )


def question(n: int) -> str:
    stem = rf"<p>Model {n} has the loss \(L(w) = \frac{{1}}{{2}} \|Xw - y\|^2 + {n}\).</p>"
    options = answer(f"It is convex in model {n}.") + "".join(
        answer(f"It has <b>{minima}</b> local minima.", 0) for minima in (2, 3, 4)
    )
    pairs = "".join(field("subquestion", f"x{k}", field("answer", f"y{k}")) for k in range(4))
    kind, text, rest = [
        *[("multichoice", "<p>Which holds?</p>", options)] * 3,
        ("multichoice", f'<img alt="Its plot" src="data:image/png;base64,{plot(n)}">', options),
        ("truefalse", "It is convex.", answer("true") + answer("false", 0)),
        ("shortanswer", "Name it.", answer("least squares") + answer("squared error")),
        ("numerical", "What is its least value?", answer(str(n))),
        ("matching", "Match these.", pairs),
        ("cloze", f"Its {{1:MC:=minimum~maximum}} is {{1:NM:={n}:0.1}}.", ""),
        ("calculated", "Find it for a residual of {r}.", answer(f"pow({{r}}, 2)/2 + {n}") + VALUES),
    ][n % 10]
    about = field("name", f"Model {n}") + field("generalfeedback", "<p>It is a quadratic.</p>")
    return f'<question type="{kind}">{about}{field("questiontext", stem + text)}{rest}</question>'


def field(tag: str, text: str, more: str = "") -> str:
    return f"<{tag}><text>{escape(text)}</text>{more}</{tag}>"


def answer(text: str, fraction: int = 100) -> str:
    more = field("feedback", "<p>Look at the Hessian.</p>") + "<tolerance>0.001</tolerance>"
    return field("answer", text, more).replace("<answer>", f'<answer fraction="{fraction}">')


def plot(n: int) -> str:
    Image.effect_mandelbrot((320, 240), (-2, -1, 1, 1 + n / 1000), 50).save(
        png := io.BytesIO(), "PNG"
    )
    return base64.b64encode(png.getvalue()).decode()


_ITEMS = (
    f"<dataset_item><number>{k}</number><value>{k}.5</value></dataset_item>" for k in range(10)
)
VALUES = f"<dataset_definition>{field('name', 'r')}{''.join(_ITEMS)}</dataset_definition>"

if __name__ == "__main__":
    main(*sys.argv[1:])
