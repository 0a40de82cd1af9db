"""How often a wrong program is explained, how often the line is the right one, and how soon.

python -m benchmarks.pointing [tuned] [held-back] [FOLDER...] [--only TEXT] [--verbose]

`tuned` and `held-back` are the two halves of slips.toml. A FOLDER has programs at SLUG/NAME.py,
and their faulty lines in lines.json. Those with "two" in their names have two bugs.
"""

import argparse
import json
import re
import time
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from gradrill_graders.judging.grader import Grader
from gradrill_graders.reports import Grade
from gradrill_problems import built_in

SEED = 7
HALVES = {"tuned": False, "held-back": True}


@dataclass(frozen=True)
class Wrong:
    name: str
    problem: str
    source: str
    faulty: set[int]
    bugs: int
    right: str = ""  # the same program without them, if there is one


@dataclass(frozen=True)
class Measured:
    wrong: Wrong
    grade: Grade
    verdict_seconds: float
    right_seconds: float
    explanation_seconds: float

    @property
    def is_on_target(self) -> bool:
        return not self.wrong.faulty.isdisjoint(self.grade.pointed_lines)


def with_slips(held_back: bool) -> Iterator[Wrong]:
    """Each slip alone, and then the first two together."""
    programs = tomllib.loads(Path(__file__).with_name("slips.toml").read_text("utf-8"))["program"]
    for number, program in enumerate(programs):
        for chosen in ([0], [1], [2], [0, 1]) if program["held_back"] == held_back else ():
            source = program["source"]
            for old, new in (program["slips"][index] for index in chosen):
                source = source.replace(old, f"\0{new}", 1)
            faulty = {n for n, line in enumerate(source.split("\n"), 1) if "\0" in line}
            name = f"{program['problem']}/{number}-{'+'.join(map(str, chosen))}"
            source, right = source.replace("\0", ""), program["source"]
            yield Wrong(name, program["problem"], source, faulty, len(chosen), right)


def in_folder(folder: Path) -> Iterator[Wrong]:
    for name, lines in json.loads((folder / "lines.json").read_text()).items():
        source = (folder / name).read_text("utf-8")
        yield Wrong(name, name.partition("/")[0], source, set(lines), 1 + ("_two_" in name))


def measure(grader: Grader, wrong: Wrong) -> Measured:
    source = built_in()[wrong.problem].read_text("utf-8")
    stamp = re.search(r"# gradrill variant (\d+)", wrong.source)
    variant = grader.draw(source, int(stamp[1]) if stamp else 0)
    part = next(part.id for part in variant.parts if part.kind == "code")
    answers, seconds = {part: wrong.source}, []
    right = {part: wrong.right or variant.keys[part]}
    for given in (right, right, answers):  # the first draws the cases
        time.sleep(0.05)  # for the next process to be made ready
        started = time.perf_counter()
        grade = grader.verdict(source, variant, given, SEED)
        seconds.append(time.perf_counter() - started)
        assert given is answers or not grade.can_be_explained, wrong.name
    started = time.perf_counter()
    why = grader.explain(source, variant, answers, SEED, grade, background=False)
    return Measured(
        wrong, grade.explained(why), seconds[2], seconds[1], time.perf_counter() - started
    )


def describe(one: Measured) -> str:
    pointers = [f"{p.line} {p.id}" for part in one.grade.parts for p in part.pointers]
    mark = "WRONG LINE" if pointers and not one.is_on_target else ""
    named = [mistake.id for mistake in one.grade.mistakes]
    return (
        f"  {one.wrong.name} {sorted(one.wrong.faulty)}: {one.grade.verdict} {named} {pointers} "
        f"{one.explanation_seconds:.1f} s {mark}"
    )


def report(name: str, everything: list[Measured]) -> None:
    def share(some: list[bool]) -> str:
        return f"{sum(some)} of {len(some)} ({sum(some) / max(len(some), 1):.0%})"

    failed = [one for one in everything if one.grade.can_be_explained]
    print(f"{name}: {len(failed)} of {len(everything)} programs failed a test")
    for bugs in (1, 2):
        grades = [one.grade for one in failed if one.wrong.bugs == bugs]
        told = share([bool(grade.mistakes or grade.pointed_lines) for grade in grades])
        pointed = share([bool(grade.pointed_lines) for grade in grades])
        print(f"  With {bugs} bug{'s' * (bugs - 1)}: a mistake or a line {told}, a line {pointed}")
    on_target = [one.is_on_target for one in failed if one.grade.pointed_lines]
    print(f"  Pointers that include a faulty line: {share(on_target)}")
    waits = [one.explanation_seconds for one in failed]
    ratio = median(one.verdict_seconds / one.right_seconds for one in failed)
    print(f"  Verdict: {ratio:.2f} times as long as a right answer's, at the median")
    print(f"  Explanation: {median(waits):.2f} s at the median, and {max(waits):.2f} s at worst")


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("sets", nargs="*", default=list(HALVES))
    parser.add_argument("--only", default="", help="a pattern that the programs' names must match")
    parser.add_argument("--verbose", action="store_true")
    options = parser.parse_args()
    with Grader() as grader:
        for name in options.sets:
            measured = []
            for wrong in with_slips(HALVES[name]) if name in HALVES else in_folder(Path(name)):
                if re.search(options.only, wrong.name):
                    measured.append(measure(grader, wrong))
                    if options.verbose:
                        print(describe(measured[-1]), flush=True)
            if measured:
                report(name, measured)


if __name__ == "__main__":
    main()
