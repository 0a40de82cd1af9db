"""How the wrong solutions that the problems do not list are explained.

python -m benchmarks.unlisted_mistakes [SLUG...]

They are those of `extra_solutions`, each known by its mistake's id and its place. Each is then

- `named` if its mistake is listed, with some other wrong solution, and is named;
- `free` if a mistake is named that no problem lists, which works in any student's style;
- `line` if it is only pointed to, on a line that its edit changed;
- `misnamed` if it is taken for another listed mistake, and `lost` if it gets none of these.
"""

import sys
from collections import Counter
from difflib import SequenceMatcher

from benchmarks.extra_solutions import extra_solutions
from gradrill_graders.authoring import Code
from gradrill_graders.judging.grader import Grader
from gradrill_graders.judging.judge import load_afresh
from gradrill_problems import built_in

SEED = 0


def changed_lines(right: str, wrong: str) -> set[int]:
    changes = SequenceMatcher(None, right.split("\n"), wrong.split("\n")).get_opcodes()
    spans = ((first, last) for what, _, _, first, last in changes if what != "equal")
    return {line + 1 for first, last in spans for line in range(first, max(last, first + 1))}


def explain(grader: Grader, slug: str) -> Counter[str]:
    source, counts = built_in()[slug].read_text("utf-8"), Counter[str]()
    variant = grader.draw(source, SEED)
    code = load_afresh(source).question(variant.parameters).parts["a"].answer
    assert isinstance(code, Code)
    listed = {bug.diagnosis for bug in code.bugs}
    for id, edits in extra_solutions(slug).wrong.items():
        code.mistake(id, "", *edits)
        for place, wrong in enumerate(code.bugs[-1].sources, 1):
            job = source, variant, {"a": wrong}, SEED
            if mistakes := grader.mark(*job).mistakes:
                told = {mistake.id for mistake in listed.intersection(mistakes)}
                status = "named" if id in told else "misnamed" if told else "free"
            else:
                lines = grader.mark(*job, pointing=True).pointed_lines
                status = "line" if changed_lines(code.solution, wrong) & set(lines) else "lost"
            print(slug, id, place, status, *(m.id for m in mistakes), sep="\t", flush=True)
            counts[status] += 1
    return counts


def main() -> None:
    total = Counter[str]()
    with Grader() as grader:
        for slug in sys.argv[1:] or built_in():
            if extra_solutions(slug).wrong:
                total += explain(grader, slug)
    print(", ".join(f"{count} {status}" for status, count in total.most_common()))


if __name__ == "__main__":
    main()
