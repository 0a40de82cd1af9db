"""Lists the wrong solutions that a problem can do without, as they are explained anyway.

python -m benchmarks.covered_mistakes [--lines] [SLUG...]

Each wrong solution is handed in to its problem with every listed mistake switched off. It is then

- `free` if the mistake is named from the model solution, which works in any student's style;
- `line` if it is only pointed to, which needs the student's code to allow a small repair too;
- `keep` if it gets neither, or if its mistake has `fits` or `only_when`.

The search for lines is slow, and is made only with `--lines`.
A wrong solution is known by its mistake's id and its place among that mistake's edits.
"""

import sys
from collections import Counter
from difflib import ndiff

from gradrill_graders.authoring import Code
from gradrill_graders.judging.grader import Grader
from gradrill_graders.judging.judge import load_afresh
from gradrill_problems import built_in

SEED = 0
_SWITCHED_OFF = """
from gradrill_graders.authoring import Code as _Code
_Code.bugs = property(lambda self: [], lambda self, bugs: None)
"""


def cover(grader: Grader, slug: str, *, pointing: bool) -> Counter[str]:
    source, counts = built_in()[slug].read_text("utf-8"), Counter[str]()
    bare, variant = _SWITCHED_OFF + source, grader.draw(source, SEED)
    for id, part in load_afresh(source).question(variant.parameters).parts.items():
        for bug in part.answer.bugs if isinstance(part.answer, Code) else ():
            for place, wrong in enumerate(bug.sources, 1):
                status, told = "keep", ""
                if not bug.fits and not bug.only_when:
                    grade = grader.mark(bare, variant, {id: wrong}, SEED)
                    if grade.mistakes:
                        status, told = "free", grade.mistakes[0].id
                    elif pointing:
                        grade = grader.mark(bare, variant, {id: wrong}, SEED, pointing=True)
                        ids = [pointer.id for done in grade.parts for pointer in done.pointers]
                        status, told = ("line", ids[0]) if ids else ("keep", "")
                changes = ndiff(variant.keys[id].splitlines(), wrong.splitlines())
                new = next((line[1:].strip() for line in changes if line.startswith("+")), "")
                print(f"{slug}\t{bug.diagnosis.id}\t{place}\t{status}\t{told}\t{new}", flush=True)
                counts[status] += 1
    return counts


def main() -> None:
    slugs = [word for word in sys.argv[1:] if word != "--lines"]
    everything = (slug for slug, file in built_in().items() if "Code(" in file.read_text("utf-8"))
    total = Counter[str]()
    with Grader() as grader:
        for slug in slugs or everything:
            total += cover(grader, slug, pointing="--lines" in sys.argv)
    print(", ".join(f"{count} {status}" for status, count in total.most_common()))


if __name__ == "__main__":
    main()
