"""Compares the plan with random and in-order practice, on simulated students.

These students do not follow FSRS. Their model is of the ACT-R kind: each practice leaves a trace
that fades by a power law, and fades faster if the problem was still fresh (the spacing effect).
Practice also helps a little with the rest of its topic. Students start stronger in some topics
than in others, and problems differ in difficulty.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from datetime import date, timedelta
from itertools import cycle

import numpy as np

from gradrill.reports.planner.memory import Memory, Outcome, remember
from gradrill.reports.planner.planning import Candidate, plan
from gradrill_graders.judging.judge import load
from gradrill_problems import TOPICS, built_in

START = date(2030, 1, 1)
STUDENTS = range(1000, 1100)  # their seeds, which are not those on which the plan was tuned
SCENARIOS = [(7, 60), (21, 30), (21, 60), (21, 120), (56, 30), (56, 60)]  # days, and minutes a day

DECAY, SPACING = 0.35, 0.25  # a trace fades as days ** -(DECAY + SPACING * the strength it met)
TRANSFER = 0.04  # of a trace, to each other problem of its topic
GAIN = 3.0  # in log odds, for each unit of log(1 + strength)
RETRY = 1.0  # in log odds, from the feedback on a wrong try


class Student:
    def __init__(self, bank: Sequence[Candidate], seed: int) -> None:
        self.rng = rng = np.random.default_rng(seed)
        ability = rng.normal(-0.7, 0.5)
        topics = {topic: ability + rng.normal(0, 1) for topic in TOPICS}
        self._start = {c: topics[c.topic] + rng.normal(0, 0.8) for c in bank}
        self._traces: dict[str, list[tuple[Candidate, int, float]]] = defaultdict(list)

    def chance(self, problem: Candidate, day: int, help: float = 0) -> float:
        odds = self._start[problem] + GAIN * math.log1p(self._strength(problem, day)) + help
        return 1 / (1 + math.exp(-odds))

    def practise(self, problem: Candidate, day: int) -> Outcome:
        """Up to three tries, each at three parts."""
        marks = [self.rng.binomial(3, self.chance(problem, day)) / 3]
        while marks[-1] < 1 and len(marks) < 3:
            left = round(3 * (1 - marks[-1]))
            gained = self.rng.binomial(left, self.chance(problem, day, RETRY * len(marks)))
            marks.append((3 - left + gained) / 3)
        decay = DECAY + SPACING * self._strength(problem, day)
        self._traces[problem.topic].append((problem, day, decay))
        return Outcome(marks[0], marks[-1], len(marks), hints=0)

    def _strength(self, problem: Candidate, day: int) -> float:
        return sum(
            (1 if other == problem else TRANSFER) * float((day - then + 1) ** -decay)
            for other, then, decay in self._traces[problem.topic]
        )


# Gives the problems for a day, and is left once the day's minutes are used.
Policy = Callable[[dict[str, Memory], int, int], Iterator[Candidate]]


def policies(bank: Sequence[Candidate], days: int, seed: int) -> dict[str, Policy]:
    by_slug, in_order = {problem.slug: problem for problem in bank}, cycle(bank)
    rng = np.random.default_rng([seed, 1])

    def planned(memories: dict[str, Memory], day: int, minutes: int) -> Iterator[Candidate]:
        picks = plan(bank, memories, START + timedelta(day), START + timedelta(days), minutes)
        return (by_slug[pick.slug] for pick in picks)

    return {
        "Plan": planned,
        "Random": lambda *_: (bank[place] for place in rng.permutation(len(bank))),
        "In order": lambda *_: in_order,
    }


def exam_mark(bank: Sequence[Candidate], days: int, minutes: int, seed: int, name: str) -> float:
    """The expected mark on a paper of the whole bank, at a mark a minute."""
    student, policy = Student(bank, seed), policies(bank, days, seed)[name]
    memories: dict[str, Memory] = {}
    left = 0  # minutes over or under are carried to the next day, so each policy gets the same
    for day in range(days):
        left += minutes
        problems = policy(memories, day, left) if left > 0 else iter(())
        while left > 0 and (problem := next(problems, None)):
            left -= problem.minutes
            if day == days - 1 and left < 0 and student.rng.random() < -left / problem.minutes:
                break  # the share of it that there is no time for
            outcome, today = student.practise(problem, day), START + timedelta(day)
            memories[problem.slug] = remember(memories.get(problem.slug), outcome, today)
    chances = [student.chance(problem, days) for problem in bank]
    return float(np.average(chances, weights=[problem.minutes for problem in bank]))


def the_bank() -> list[Candidate]:
    infos = {slug: load(file.read_text("utf-8")).info for slug, file in built_in().items()}
    bank = [Candidate(slug, info.topic, info.kind, info.minutes) for slug, info in infos.items()]
    return sorted(bank, key=lambda problem: list(TOPICS).index(problem.topic))


def main() -> None:
    bank = the_bank()
    print(f"{len(bank)} problems, {sum(problem.minutes for problem in bank)} minutes in all\n")
    print("| Days | Minutes a day | Plan | Random | In order | Lead over the better, ± 95% |")
    for days, minutes in SCENARIOS:
        ours, *others = (
            100 * np.array([exam_mark(bank, days, minutes, seed, name) for seed in STUDENTS])
            for name in ("Plan", "Random", "In order")
        )
        lead = ours - max(others, key=np.mean)
        marks = " | ".join(f"{found.mean():.1f}%" for found in (ours, *others))
        margin = 1.96 * lead.std(ddof=1) / math.sqrt(len(STUDENTS))
        print(f"| {days} | {minutes} | {marks} | {lead.mean():+.1f} ± {margin:.1f} |")


if __name__ == "__main__":
    main()
