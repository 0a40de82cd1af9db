"""Names mistakes that no wrong solution of the problem's shows by itself.

These are free mistakes, which are edits of the model solution; two mistakes in one program; and a
mistake in one result, where another result is wrong for some other reason.
"""

import ast
from collections import defaultdict
from collections.abc import Collection, Hashable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, islice

import numpy as np

from gradrill_graders.code.bench import Bench, Budget, Finding, decoded
from gradrill_graders.code.calls import Call, stopped_the_program
from gradrill_graders.code.comparison import close, is_finite
from gradrill_graders.code.diagnosis import Evidence, gives_the_same
from gradrill_graders.code.edits import (
    BASIC,
    COMMON,
    PLAUSIBLE,
    RARE,
    Edit,
    classics_of,
    difference,
    edits_of,
    hazards_of,
    kinds,
)
from gradrill_graders.code.edits.sites import Scope
from gradrill_graders.code.listing import imports_of
from gradrill_graders.code.nearness import Gauge, arrays_in, right_outputs
from gradrill_graders.code.programs import Program
from gradrill_graders.code.task import Code
from gradrill_graders.verdicts import Diagnosis

_MAX_PAIRS = 1500
_MAX_CONFIRMED = 6  # programs that match on the first case, and are then run on the rest
_SECONDS_A_CASE = 0.05
_SECONDS_FOR_ALL = 0.5
_GRACE = 0.1  # of the budget
# There are very many ways to add to a right program, and students seldom do.
_ADDED = kinds.MISSING_TERM, kinds.MISSING_STEP


@dataclass(frozen=True)
class _Suspect:
    mistakes: tuple[Diagnosis, ...]
    source: str
    edit: Edit | None = None


class Lookalikes:
    """`evidence` is of one function, and `probe` is a case of it that failed."""

    def __init__(self, code: Code, evidence: list[Evidence], probe: Call, budget: Budget) -> None:
        self._code, self._evidence, self._probe, self._budget = code, evidence, probe, budget
        self._bench = Bench(code, [(code.solution, 1)], imports_of(code.solution), budget)
        self._gauge = Gauge(code)
        self._theirs = {case.call: arrays_in(case.call, case.result) for case in evidence}
        self._prints = self._gauge.prints(self._theirs[probe])
        self._seen: dict[_Suspect, list[Hashable]] = {}
        # Many slips turn a result into nothing but NaN, or never end, so that tells none apart.
        results = dict(zip(probe.outputs, self._theirs[probe] or (), strict=False))
        wrong = results.keys() - right_outputs(probe, self._theirs[probe]) or results
        self._is_telling = any(np.isfinite(results[name]).any() for name in wrong) and not any(
            stopped_the_program(case.result) for case in evidence
        )

    @cached_property
    def _listed(self) -> list[_Suspect]:
        """The author's wrong solutions, and then the classic ones."""
        code = self._code
        own = [
            _Suspect((bug.diagnosis,), source, difference(code.solution, source, bug.diagnosis))
            for bug in code.bugs
            for source in bug.sources
            if not bug.fits and not bug.only_when
        ]
        return own + self._classic

    @cached_property
    def _classic(self) -> list[_Suspect]:
        return self._unlisted(classics_of(self._code.solution))

    def _unlisted(self, edits: list[Edit]) -> list[_Suspect]:
        """An author who lists a mistake has the last word on it."""
        solution, listed = self._code.solution, {bug.diagnosis.id for bug in self._code.bugs}
        edits = [edit for edit in edits if edit.kind.id not in listed]
        return [_Suspect((edit.kind,), edit.made_to(solution) or "", edit) for edit in edits]

    def known(self, named: Collection[Diagnosis], until: float) -> dict[Hashable, float]:
        """The prints of results that are one slip from right, by how much it says to reach one."""
        self._screen(self._listed, until)
        weights: dict[Hashable, float] = {
            tuple(prints): 0.08 for s, prints in self._seen.items() if len(s.mistakes) == 1
        }
        for suspect in sorted(self._listed, key=lambda suspect: suspect.mistakes[0] in named):
            weights[tuple(self._seen.get(suspect, ()))] = (
                0.5 if suspect.mistakes[0] in named else 0.2
            )
        return weights

    def free(self, until: float) -> tuple[Diagnosis, ...]:
        """The kind of slip in the model solution that would give these very results."""
        if self._is_telling and (classic := next(self._matching(self._classic, until), None)):
            return classic.mistakes
        if hazards := self._out_of_range(until + _GRACE):
            return hazards
        edits = self._edits(PLAUSIBLE, until)
        common = [edit for edit in edits if edit.rank <= COMMON]
        rest = [edit for edit in edits if edit.rank > COMMON and edit.kind not in _ADDED]
        return self._slip(common, until) or self._slip(rest, until)

    def _out_of_range(self, until: float) -> tuple[Diagnosis, ...]:
        """Hazards that leave no finite result on any case that failed, if others have passed."""
        failed = {case.call for case in self._evidence if not case.passed}
        if len(failed) == len(self._evidence) or any(
            stopped_the_program(case.result) for case in self._evidence
        ):
            return ()
        broken: dict[Diagnosis, set[Call]] = defaultdict(set)
        suspects = self._unlisted(hazards_of(self._code.solution))
        for suspect, found in self._on_every_case(suspects, until):
            for call in failed:
                if not all(map(is_finite, self._gauge.arrays(call, found) or ())):
                    broken[suspect.mistakes[0]].add(call)
        alone = [hazard for hazard, calls in broken.items() if calls == failed]
        return tuple(alone[:1] or broken) if set().union(*broken.values()) == failed else ()

    def far_fetched(self, until: float) -> tuple[Diagnosis, ...]:
        """As `free`, from the edits that it leaves out."""
        edits = self._edits(RARE, until)
        return self._slip([e for e in edits if e.rank == RARE or e.kind in _ADDED], until)

    def _edits(self, rank: int, until: float) -> list[Edit]:
        if not self._is_telling or not self._budget.left_of(until):
            return []
        solution = self._code.solution
        traces = self._bench.run(
            [{0: solution}], [self._probe], _SECONDS_FOR_ALL, until, traced=True
        )
        edits = edits_of(solution, next(traces, Finding()).sorts, rank)
        # Zeros come about in too many ways for a zeroed value to be taken for their cause.
        return [edit for edit in edits if not edit.splices[0][2].startswith("(0 * ")]

    def _slip(self, edits: list[Edit], until: float) -> tuple[Diagnosis, ...]:
        solution = self._code.solution
        suspects = [
            _Suspect((kinds.made_by(edit.kind),), edit.made_to(solution) or "", edit)
            for edit in edits
        ]
        suspects.sort(key=lambda suspect: kinds.strangeness(suspect.mistakes[0]))
        slips = list(self._matching(suspects, until))
        for slip in slips:
            if ignored := sorted(self._used(solution) - self._used(slip.source)):
                lead = "Your results are those of a right solution that makes no use of"
                return (Diagnosis("argument-ignored", f"{lead} `{ignored[0]}`."),)
        found = list(dict.fromkeys(slip.mistakes[0] for slip in slips))
        advice = " ".join(kind.message for kind in found[:2])  # results cannot tell them apart
        lead = "A right solution with one slip gives the same results as yours."
        return tuple(Diagnosis(kind.id, f"{lead} {advice}") for kind in found[:1])

    def _used(self, source: str) -> set[str]:
        """The arguments of the failing function that this solution reads."""
        for node in ast.parse(source).body:
            if isinstance(node, ast.FunctionDef) and node.name == self._probe.name:
                reads = Scope(node).reads
                return {name for name in self._probe.parameters if reads[name]}
        return set()

    def pair(self, until: float) -> tuple[Diagnosis, ...]:
        if not self._is_telling:
            return ()
        self._screen(self._listed, until)
        pairs = list(islice(self._pairs(), _MAX_PAIRS))
        return next((suspect.mistakes for suspect in self._matching(pairs, until)), ())

    def in_part(self, until: float) -> tuple[Diagnosis, ...]:
        """Listed mistakes that account for every result that they would make wrong."""
        if not self._is_telling or not self._probe.has_fields:
            return ()
        self._screen(self._listed, until)
        right = self._gauge.prints(list(self._probe.outputs.values()))
        suspects = []
        for suspect in self._listed:
            triples = list(zip(self._seen.get(suspect, ()), self._prints, right, strict=False))
            wrong = [made == theirs for made, theirs, expected in triples if made != expected]
            suspects += [suspect] * (0 < len(wrong) < len(triples) and all(wrong))
        named: dict[frozenset[str], Diagnosis] = {}
        for suspect, found in self._on_every_case(suspects, until):
            if outputs := self._accounted_for(found):
                named.setdefault(outputs, suspect.mistakes[0])
        return tuple(dict.fromkeys(named.values()))

    def _accounted_for(self, found: Finding) -> frozenset[str]:
        made = {call: self._gauge.arrays(call, found) for call in self._theirs}
        wrong = {name for c in made for name in c.outputs.keys() - right_outputs(c, made[c])}
        for call, theirs in self._theirs.items():
            if not theirs or not (ours := made[call]):
                return frozenset()
            for name, a, b in zip(call.outputs, theirs, ours, strict=True):
                if name in wrong and not close(a, b):
                    return frozenset()
        return frozenset(wrong)

    def _pairs(self) -> Iterator[_Suspect]:
        """Of those that run on their own, one for each different result, the listed ones first."""
        singles: dict[Hashable, _Suspect] = {}
        left_out = [s for s in self._seen if s.mistakes == (kinds.MISSING_TERM,)]
        basic = [s for s in self._seen if s.edit and s.edit.rank == BASIC]
        for suspect in (*self._listed, *basic, *left_out):
            if prints := self._seen.get(suspect):
                right = prints == self._gauge.prints(list(self._probe.outputs.values()))
                if not right or suspect in self._listed:
                    singles.setdefault(suspect if right else tuple(prints), suspect)
        places = sorted(combinations(enumerate(singles.values()), 2), key=lambda two: two[1][0])
        for (_, first), (_, second) in places:
            assert first.edit
            assert second.edit
            source = first.edit.made_to(self._code.solution, second.edit)
            is_free = first not in self._listed  # and so is the second
            if source and (is_free or first.mistakes != second.mistakes):
                yield _Suspect(tuple(dict.fromkeys(first.mistakes + second.mistakes)), source)

    def _screen(self, suspects: list[_Suspect], until: float) -> None:
        waiting = [suspect for suspect in suspects if suspect not in self._seen]
        programs = [{0: suspect.source} for suspect in waiting]
        findings = self._bench.run(programs, [self._probe], _SECONDS_A_CASE, until)
        for suspect, found in zip(waiting, findings, strict=False):
            self._seen[suspect] = self._gauge.prints(self._gauge.arrays(self._probe, found))

    def _matching(self, suspects: list[_Suspect], until: float) -> Iterator[_Suspect]:
        self._screen(suspects, until)
        alike = [suspect for suspect in suspects if self._seen.get(suspect) == self._prints]
        for suspect, found in self._on_every_case(alike, until + _GRACE):
            results = [decoded(found.results.get(case.call)) for case in self._evidence]
            program = Program(self._code, suspect.source, self._budget.run)
            if not found.too_slow and gives_the_same(self._code, self._evidence, program, results):
                yield suspect

    def _on_every_case(
        self, suspects: list[_Suspect], until: float
    ) -> Iterator[tuple[_Suspect, Finding]]:
        programs = [{0: suspect.source} for suspect in suspects[:_MAX_CONFIRMED]]
        findings = self._bench.run(programs, list(self._theirs), _SECONDS_FOR_ALL, until)
        return zip(suspects, findings, strict=False)
