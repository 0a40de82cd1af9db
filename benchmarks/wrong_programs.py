"""Runs every wrong program on 30 seeds, to show that none passes by luck.

python -m benchmarks.wrong_programs [FOLDER]

The programs are those of the bank's named mistakes and extra solutions, and each
FOLDER/SLUG/wrong_*.py. It exits with 1 unless all of them fail on every seed, and the bank's right
solutions pass.
"""

import re
import sys
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import msgspec

from benchmarks.extra_solutions import declaring_extras
from gradrill_graders.checking.report import Inspection
from gradrill_graders.jobs import Inspect
from gradrill_graders.judging.grader import Grader
from gradrill_graders.reports import Variant
from gradrill_problems import built_in

SEEDS = range(30)


@dataclass
class Tally:
    """`lapses` gives the seeds for each thing that happened in place of a plain failure."""

    programs: int
    lapses: dict[str, list[int]] = field(default_factory=lambda: defaultdict(list))


def code_parts(variant: Variant) -> list[str]:
    return [part.id for part in variant.parts if part.kind == "code"]


def of_problem(grader: Grader, file: Path) -> Tally:
    """The publishing check stops each wrong program at its first failing case."""
    source, tally = declaring_extras(file.stem, wrong=True), Tally(0)
    for seed in SEEDS if code_parts(grader.draw(source, 0)) else ():
        # A new text gets a new judge. An old one would skip a program that once ran out of time.
        step = Inspect(f"{source}# {seed}\n", "variant", seed)
        inspection = msgspec.json.decode(grader.backend.do(step), type=Inspection)
        tally.programs = max(tally.programs, inspection.wrong_solutions)
        for finding in inspection.findings:
            tally.lapses[f"{file.stem}: {finding.message}"].append(seed)
    return tally


def of_file(grader: Grader, file: Path) -> Tally:
    slug, program, tally = file.parent.name, file.read_text("utf-8"), Tally(1)
    source = built_in()[slug].read_text("utf-8")
    stamp = re.search(r"# gradrill variant (\d+)", program)
    variant = grader.draw(source, int(stamp[1]) if stamp else 0)
    for seed in SEEDS:
        grade = grader.verdict(source, variant, dict.fromkeys(code_parts(variant), program), seed)
        verdict = next((p.verdict for p in grade.parts if p.id in code_parts(variant)), "fault")
        if verdict not in ("incorrect", "partial"):
            tally.lapses[f"{slug}/{file.name}: {verdict}"].append(seed)
    return tally


def report(name: str, run: Callable[[Path], Tally], files: list[Path]) -> bool:
    with ThreadPoolExecutor(2) as threads:
        tallies = list(threads.map(run, files))
    programs = sum(tally.programs for tally in tallies)
    lapses = {what: seeds for tally in tallies for what, seeds in tally.lapses.items()}
    failed = programs - len(lapses)
    print(f"{name}: {failed} of {programs} failed on {len(SEEDS)} seeds of {len(SEEDS)}")
    for what, seeds in lapses.items():
        print(f"  {what} (seeds {', '.join(map(str, seeds))})")
    return programs > 0 and not lapses


def main() -> None:
    with Grader() as grader:
        sound = report("The bank", partial(of_problem, grader), list(built_in().values()))
        for folder in sys.argv[1:]:
            files = sorted(Path(folder).glob("*/wrong_*.py"))
            sound &= report(folder, partial(of_file, grader), files)
    sys.exit(not sound)


if __name__ == "__main__":
    main()
