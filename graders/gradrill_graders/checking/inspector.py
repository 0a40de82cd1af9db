"""A judge that does steps of the publishing check, which keeps them out of the judges that mark."""

import hashlib
import json
import re
import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache, lru_cache
from itertools import takewhile

import msgspec
import numpy as np
from msgspec.structs import replace

from gradrill_graders.answers import Working
from gradrill_graders.authoring import Code, Part, Problem, Question
from gradrill_graders.checking import links, rounding, sizes, text, written
from gradrill_graders.checking.coded import Exercise
from gradrill_graders.checking.report import MUTANT_SEEDS, Finding, Inspection
from gradrill_graders.code.execution import RunStudent
from gradrill_graders.flaws import Doubt, Flaw, as_flaw
from gradrill_graders.jobs import Inspect, Job, Prepare
from gradrill_graders.judging import judge
from gradrill_graders.reports import Parameters, ShownPart, Variant
from gradrill_graders.sandbox.wire import Channel

_MAX_FINDINGS = 50
_SURVEY_SECONDS = 0.05

_twin = cache(judge.load_afresh)
rehearse = judge.rehearse


def serve(channel: Channel) -> None:
    judge.serve(channel, _inspect)


def _inspect(job: Job | Prepare, run: RunStudent) -> Inspection:
    assert isinstance(job, Inspect)
    try:
        variant, question, exercises = _drawn(job.source, job.seed)
    except Exception as error:
        return Inspection(_findings(job, [as_flaw(error)]))
    if job.step == "mistake":
        wrong = [(e, *solution) for e in exercises for solution in e.wrong_solutions]
        flaws = (e.recognition(bug, edited, run) for e, bug, edited in wrong[job.number :][:1])
        return Inspection(_findings(job, *flaws))
    if job.step == "mutant":
        return _try_mutant(job, run)
    findings = _findings(
        job,
        _unrepeatable(job, variant, exercises),
        rounding.flaws(judge.load(job.source), question, variant),
        sizes.flaws(job.source, variant),
        text.flaws(question),
        links.flaws(question, judge.load(job.source).files),
        written.flaws(question, variant, job.seed),
        *(exercise.flaws(run) for exercise in exercises),
    )
    # Shuffling the same options makes no new question.
    parts = list(map(_words, variant.parts))
    keys = [_unordered(variant.keys[p.id]) for p in variant.parts if p.kind != "code"]
    draws = judge.load(job.source).draws(np.random.default_rng(job.seed))
    redrawn = takewhile(lambda parameters: parameters != variant.parameters, draws)
    drawn = bool(variant.parameters or judge.load(job.source).draw_line)
    return Inspection(
        findings,
        drawn=drawn,
        fixed=not drawn and not any(map(_depends_on_seed, question.parts.values())),
        forms=_forms(variant.parameters),
        redrawn=tuple(form for parameters in redrawn for form in _forms(parameters)),
        question=_digest(variant.statement, variant.figures, parts),
        keys=_digest(keys),
        cases=_digest([exercise.cases for exercise in exercises]) if exercises else "",
        written=any(part.kind in ("working", "prose") for part in variant.parts),
        seed=job.seed,
        repeats=tuple(_repeats(judge.load(job.source), job.number)) if drawn else (),
        wrong_solutions=sum(len(exercise.wrong_solutions) for exercise in exercises),
        mutants=sum(len(exercise.mutants) for exercise in exercises),
        draw_line=judge.load(job.source).draw_line or question.line,
    )


@lru_cache(maxsize=MUTANT_SEEDS + 1)
def _drawn(source: str, seed: int) -> tuple[Variant, Question, list[Exercise]]:
    problem = judge.load(source)
    variant = problem.variant(seed)
    question = problem.question(variant.parameters)
    return variant, question, _exercises(question, seed)


def _repeats(problem: Problem, seeds: int) -> Iterator[tuple[int, int]]:
    """A draw from a short table gives each variant many times, and one inspection serves for all.

    It only saves work, so it gives up on a draw that is slow or that fails.
    """

    @cache
    def is_settled(parameters: str) -> bool:
        parts = problem.question(json.loads(parameters)).parts.values()
        return not any(part.mistakes or _depends_on_seed(part) for part in parts)

    first: dict[str, int] = {}
    deadline = time.process_time() + _SURVEY_SECONDS
    with suppress(Exception):
        for seed in takewhile(lambda _: time.process_time() < deadline, range(seeds)):
            parameters = json.dumps(next(problem.draws(np.random.default_rng(seed))))
            if (earlier := first.setdefault(parameters, seed)) < seed and is_settled(parameters):
                yield seed, earlier


def _words(part: ShownPart) -> object:
    gaps = [(gap.text, sorted(o.text for o in gap.options)) for gap in part.gaps]
    return part.prompt, part.sentence, sorted(o.text for o in part.options), gaps


def _depends_on_seed(part: Part) -> bool:
    """Code meets other cases, a working other slips, and a pool shows other options."""
    return isinstance(part.answer, Code | Working) or part.answer.is_pool


def _unordered(key: str) -> list[list[str]]:
    return [sorted(re.split(r",|^\d+: ", line)) for line in key.split("\n")]


def _forms(parameters: Parameters) -> tuple[str, ...]:
    named = parameters.items()
    return tuple(f"{name}={value!r:.60}" for name, value in named if isinstance(value, str | bool))


def _exercises(question: Question, seed: int) -> list[Exercise]:
    return [
        Exercise(id, part.answer, seed, place)
        for place, (id, part) in enumerate(question.parts.items())
        if isinstance(part.answer, Code)
    ]


def _unrepeatable(job: Inspect, variant: Variant, exercises: list[Exercise]) -> Iterator[Flaw]:
    """Asks again of the problem, and of a second loading of its file."""
    advice = "Use only `rng` for chance, and keep nothing between calls."
    problem, twin = judge.load(job.source), _twin(job.source)
    if any(
        variant.parameters not in p.draws(np.random.default_rng(job.seed)) for p in (problem, twin)
    ):
        message = f"The same seed gave other parameters. {advice}"
        yield Flaw("repeatable", message, problem.draw_line)
        return
    question = twin.question(variant.parameters)
    first = _drawn(job.source, job.seed)[1]
    if any(q.variant(variant.parameters, variant.dealt) != variant for q in (first, question)):
        message = "The same parameters gave another question. Leave all chance to `draw`."
        yield Flaw("repeatable", message, problem.ask_line)
    for exercise, again in zip(exercises, _exercises(question, job.seed), strict=True):
        for group in exercise.groups_unlike(again):
            message = f"The same seed gave other cases in “{group.name}”. {advice}"
            yield Flaw("repeatable", message, group.line)


def _try_mutant(job: Inspect, run: RunStudent) -> Inspection:
    """It must be caught on each seed up to the job's, as it would be by any student's cases."""
    for seed in range(job.seed + 1):
        mutants = [(e, mutant) for e in _drawn(job.source, seed)[2] for mutant in e.mutants]
        for exercise, mutant in mutants[job.number :][:1]:
            if findings := _findings(replace(job, seed=seed), exercise.survival(mutant, run)):
                return Inspection(findings)
    return Inspection(())


def _findings(job: Inspect, *sources: Iterable[Flaw]) -> tuple[Finding, ...]:
    flaws: list[Flaw] = []
    for source in sources:
        try:
            for flaw in source:
                flaws.append(flaw)
        except Exception as error:
            flaws.append(as_flaw(error))
    return tuple(
        Finding(
            "warning" if isinstance(flaw, Doubt) else "error",
            flaw.rule,
            judge.sendable(str(flaw)),
            job.seed,
            flaw.line_in(job.source),
        )
        for flaw in flaws[:_MAX_FINDINGS]
    )


def _digest(*values: object) -> str:
    return hashlib.sha256(msgspec.json.encode(values)).hexdigest()
