"""Finds the faulty line, by editing the student's own program until it passes.

Each edit is tried on one small failing case, which rejects nearly all. The rest meet a sample of
the cases, and then all of them and fresh ones. If no edit is enough, those that bring the results
nearest to right are each followed by a search for a second.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from gradrill_graders.code.bench import Bench, Budget, Edited, Finding, decoded
from gradrill_graders.code.calls import Call
from gradrill_graders.code.choosing import clearest_failure, sample_of
from gradrill_graders.code.edits import COMMON, PLAUSIBLE, RARE, Edit, edits_of, kinds
from gradrill_graders.code.nearness import Gauge
from gradrill_graders.code.task import Code
from gradrill_graders.code.trying import Results
from gradrill_graders.reports import MAX_POINTERS, Pointer

_LEAST_SECONDS = 0.01  # for an edit on one case
_SLOWER = 5  # times than the student's own program, beyond which an edit is taken to loop
_TRACING_SECONDS = 0.15
_MAX_CHARACTERS = 20_000_000  # of the edited programs that one search keeps
_SAMPLED = 30  # edits of each search that are looked at as first steps
# How far to search for a second edit, and after how many of the first steps.
_FOLLOWED = ((COMMON, 2), (PLAUSIBLE, 1), (COMMON, 5), (PLAUSIBLE, 3))
_VERIFIED = 6  # at a time
_SLOW_SECONDS = 0.002  # on one case, beyond which there is no time to try every edit


@dataclass(eq=False)
class _Step:
    """One edit, with the whole program that results and what is known of it so far."""

    edit: Edit
    rank: int
    lines: tuple[int, ...]
    program: Edited
    keeps_lines: bool
    found: Finding = field(default_factory=Finding)
    alike: list["_Step"] = field(default_factory=list)  # others that give the same results


class Repair:
    """`fresh` gives cases that were not marked."""

    def __init__(
        self,
        code: Code,
        results: Results,
        probe: Call,
        budget: Budget,
        fresh: Callable[[], list[Call]],
    ) -> None:
        loading, self.listing = results.execution.loading, results.execution.listing
        self.statements = [s for s in loading.seconds if s not in loading.mishaps and not s.typo]
        placed = [(statement.code, statement.first) for statement in self.statements]
        self.bench, self.budget = Bench(code, placed, loading.packages, budget), budget
        self.gauge = Gauge(code)
        self.calls = list(results.outcomes)
        self.sample = sample_of(self.calls, results.faults)
        self.passed = [call for call in self.sample if call not in results.faults]
        self.seconds_for_all = 0.3 + 2 * results.seconds
        self._fresh = fresh
        self._first = _Search(self, {}, probe)
        self._seconds: dict[_Step, _Search | None] = {}

    @cached_property
    def fresh(self) -> list[Call]:
        return self._fresh()

    def with_one_edit(self, rank: int, until: float) -> list[Pointer]:
        steps = _likeliest(self._first.repairs(rank, until), MAX_POINTERS)
        leads = ["A small change here makes every test pass.", *["Or the slip may be here."] * 2]
        return self._pointers(zip(steps, leads, strict=False))

    def with_two_edits(
        self, known: Mapping[Hashable, float], until: float, *, thoroughly: bool
    ) -> list[Pointer]:
        """`known` weighs the prints of results, on the probe, that are one slip from right."""
        firsts = self._first.promising(known, until)
        for rank, count in _FOLLOWED if thoroughly else _FOLLOWED[:2]:
            for first in firsts[:count]:
                if first not in self._seconds:
                    self._seconds[first] = self._after(first)
                search = self._seconds[first]
                seconds = search.repairs(rank, until) if search else []
                if seconds := _likeliest(seconds, MAX_POINTERS):
                    return self._both(first, seconds)
        return []

    def in_part(self, until: float) -> list[Pointer]:
        """Where an edit puts one result right on every case, and harms nothing."""
        steps = [step for step in self._first.promising({}, until) if step.rank < RARE][:3]
        calls = [*self.calls, *self.fresh] if steps else []
        programs = [{}, *(step.program for step in steps)] if steps else []
        findings = self.bench.run(programs, calls, self.seconds_for_all, until)
        before = self._right(calls, next(findings, Finding()))
        for step, found in zip(steps, findings, strict=False):
            after = self._right(calls, found)
            wrong_before, wrong_after = (
                {(call.name, name) for call in calls for name in call.outputs.keys() - right[call]}
                for right in (before, after)
            )
            if (mended := wrong_before - wrong_after) and all(before[c] <= after[c] for c in calls):
                function, name = min(mended)
                what = f"`{name if name.isidentifier() else function}`"
                lead = f"A small change here puts {what} right, but there is another mistake."
                alike = _likeliest([step, *step.alike], MAX_POINTERS)
                leads = [lead, *["Or the slip may be here."] * 2]
                return self._pointers(zip(alike, leads, strict=False))
        return []

    def _right(self, calls: list[Call], found: Finding) -> dict[Call, set[str]]:
        return {call: self.gauge.right_outputs(call, found) for call in calls}

    def _after(self, first: _Step) -> "_Search | None":
        found = first.found
        failing = [call for call in found.results if not self.gauge.passes(call, found)]
        failed = {c: decoded(found.results[c]) for c in sorted(failing, key=lambda c: c.size)}
        return _Search(self, first.program, clearest_failure(failed)) if failed else None

    def _both(self, first: _Step, seconds: list[_Step]) -> list[Pointer]:
        lead = "Two small changes make every test pass, and one of them is here."
        steps = [first, seconds[0], *seconds[1:], *first.alike]
        if first.lines == seconds[0].lines:
            lead = "Two small changes here make every test pass."
        leads = [lead, lead, *["Or one of them may be here."] * len(steps)]
        return self._pointers(zip(steps, leads, strict=False))

    def _pointers(self, told: Iterable[tuple[_Step, str]]) -> list[Pointer]:
        pointers: dict[int, Pointer] = {}
        told = list(told)
        for step, lead in told:
            kind = step.edit.kind
            for line in step.lines:
                place = self.listing.place(line)
                pointers.setdefault(line, Pointer(line, place, kind.id, f"{lead} {kind.message}"))
        for step, _ in told:
            for line in (line + step.lines[0] - step.edit.lines[0] for line in step.edit.later):
                place, message = self.listing.place(line), "Or the step may belong here."
                pointers.setdefault(line, Pointer(line, place, step.edit.kind.id, message))
        return list(pointers.values())[:MAX_POINTERS]


class _Search:
    """The edits of one program, which fails on `probe`."""

    def __init__(self, repair: Repair, program: Edited, probe: Call) -> None:
        self._repair, self._program, self._probe = repair, program, probe
        self._bench, self._gauge = repair.bench, repair.gauge
        self._own = Finding()
        self._tried: dict[tuple[tuple[int, str], ...], _Step] = {}
        self._traced: Finding | None = None
        self._reached = -1

    def repairs(self, rank: int, until: float) -> list[_Step]:
        """Tries the edits up to this rank that are yet to be tried."""
        if rank <= self._reached or not self._repair.budget.left_of(until):
            return []
        steps = {tuple(s.program.items()): s for s in reversed(self._steps(rank, until))}
        new = [step for key, step in reversed(steps.items()) if key not in self._tried]
        # A line that a passing case ran too is less suspect.
        new.sort(key=lambda s: (self._trusted.issuperset(s.lines), s.rank, s.edit.rank))
        tried = self._try(new, [self._probe], self._seconds, until)
        self._tried |= {tuple(step.program.items()): step for step in tried}
        self._reached = rank if len(tried) == len(new) else self._reached
        hopeful = self._passing(tried, [self._probe])[: 2 * _SAMPLED]
        return self._verified(self._passing(self._sampled(hopeful, 1), self._sample), 1)

    def promising(self, known: Mapping[Hashable, float], until: float) -> list[_Step]:
        """The steps that leave the program better than it was, the most promising first."""
        gauge, probe = self._gauge, self._probe
        same: dict[Hashable, list[_Step]] = defaultdict(list)
        for step in self._tried.values():
            changed = step.found.results.get(probe) != self._own.results.get(probe)
            if step.keeps_lines and changed and (arrays := gauge.arrays(probe, step.found)):
                # Those that pass the probe have been told apart by the sample already.
                is_right = gauge.passes(probe, step.found)
                same[step if is_right else tuple(gauge.prints(arrays))].append(step)
        own = tuple(gauge.prints(gauge.arrays(probe, self._own)))
        bonus = {
            steps[0]: known.get(prints, 0) - 0.06 * steps[0].rank
            for prints, steps in same.items()
            if prints != own
        }
        for first, *others in same.values():
            first.alike = [step for step in others if step.rank <= first.rank]
        best = sorted(bonus, key=lambda s: -bonus[s] - gauge.nearness([probe], s.found))
        unedited = _Step(_NO_EDIT, 0, (), self._program, True)
        passing = sum(gauge.passes(probe, step.found) for step in best)
        sampled = self._sampled([unedited, *best[: passing + _SAMPLED]], until)
        before = gauge.nearness(self._sample, unedited.found) - 0.06 * PLAUSIBLE
        merits = {
            s: gauge.nearness(self._sample, s.found) + bonus[s] for s in sampled if s in bonus
        }
        distinct: dict[Hashable, _Step] = {}
        for step in sorted(merits, key=lambda step: -merits[step]):
            prints = (tuple(gauge.prints(gauge.arrays(call, step.found))) for call in self._sample)
            first = distinct.setdefault(tuple(prints), step)
            if first is not step and step.rank <= first.rank:
                first.alike.append(step)
        return [step for step in distinct.values() if merits[step] > before]

    @cached_property
    def _trusted(self) -> set[int]:
        passed = self._repair.passed[:1]
        if self._own.seconds < _SLOW_SECONDS or not passed:
            return set()
        found = self._bench.run([self._program], passed, _TRACING_SECONDS, 1, traced=True)
        return next(found, Finding()).lines

    @cached_property
    def _sample(self) -> list[Call]:
        return list(dict.fromkeys([self._probe, *self._repair.sample]))

    @property
    def _seconds(self) -> float:
        return _LEAST_SECONDS + (0 if self._own.too_slow else _SLOWER * self._own.seconds)

    def _steps(self, rank: int, until: float) -> list[_Step]:
        trace = self._trace(until)
        if not trace.lines or self._gauge.passes(self._probe, self._own):
            return []  # it does not fail in the same way here, so nothing could be shown
        repair, steps = self._repair, []
        length = sum(len(statement.code) for statement in repair.statements)
        for place, statement in enumerate(repair.statements):
            source, above = self._program.get(place, statement.code), statement.first - 1
            ran = {line - above for line in trace.lines if above < line <= statement.last}
            if not ran or (self._own.too_slow and "while" not in source):
                continue
            edits = edits_of(source, trace.sorts, rank, lambda: bool(repair.budget.left_of(until)))
            edits = [
                edit
                for edit in edits
                if edit.kind is kinds.PLACE or not ran.isdisjoint((edit.statement, *edit.lines))
            ]
            for edit in edits[: _MAX_CHARACTERS // length]:
                text = edit.made_to(source) or ""
                lines = tuple(min(above + line, statement.last) for line in edit.lines)
                keeps_lines = _numbering(text, edit) == _numbering(source, edit)
                program = self._program | {place: text}
                steps.append(_Step(edit, max(edit.rank, COMMON), lines, program, keeps_lines))
        if self._own.too_slow:  # most edits will not end either
            steps.sort(key=lambda step: step.edit.kind is not kinds.MISSING_STEP)
        return steps

    def _trace(self, until: float) -> Finding:
        if not self._traced:
            twice = [self._program] * 2  # as tracing slows it
            found = self._bench.run(twice, [self._probe], _TRACING_SECONDS, until, traced=True)
            self._traced, self._own = next(found, Finding()), next(found, Finding())
        return self._traced

    def _try(
        self, steps: list[_Step], calls: Sequence[Call], seconds: float, until: float
    ) -> list[_Step]:
        """Those that there was time for."""
        findings = self._bench.run([step.program for step in steps], calls, seconds, until)
        tried = []
        for step, found in zip(steps, findings, strict=False):
            step.found.results |= dict.fromkeys(calls, b"") | found.results
            tried.append(step)
        return tried

    def _sampled(self, steps: list[_Step], until: float) -> list[_Step]:
        def is_done(step: _Step) -> bool:
            return all(call in step.found.results for call in self._sample)

        waiting = [step for step in steps if not is_done(step)]
        self._try(waiting, self._sample, 2 * len(self._sample) * self._seconds, until)
        return list(filter(is_done, steps))

    def _passing(self, steps: list[_Step], calls: Sequence[Call]) -> list[_Step]:
        return [s for s in steps if all(self._gauge.passes(call, s.found) for call in calls)]

    def _verified(self, steps: list[_Step], until: float) -> list[_Step]:
        """The likeliest on each line that passes everything, fresh cases too."""
        repair, verified = self._repair, list[_Step]()
        while steps and repair.budget.left_of(until):
            batch = list({step.lines: step for step in reversed(steps)}.values())
            batch = sorted(batch, key=steps.index)[:_VERIFIED]
            calls = [*repair.calls, *repair.fresh]
            verified += self._passing(self._try(batch, calls, repair.seconds_for_all, until), calls)
            settled = {step.lines for step in verified}
            steps = [step for step in steps if step not in batch and step.lines not in settled]
            if len(verified) > MAX_POINTERS + 1:
                break
        return verified


def _likeliest(repairs: list[_Step], room: int) -> list[_Step]:
    """None, if so many lines would do that the faulty one could well be left out."""
    repairs = sorted(repairs, key=lambda step: (step.rank, len(step.lines), step.edit.rank))
    alone = {step.lines[0] for step in repairs if len(step.lines) == 1}
    repairs = [step for step in repairs if len(step.lines) == 1 or alone.isdisjoint(step.lines)]
    tied = {line for step in repairs if step.rank == repairs[0].rank for line in step.lines}
    return repairs[:room] if len(tied) <= room + 1 else []


def _numbering(source: str, edit: Edit) -> object:
    """Alike for two texts whose lines are the same ones, in the same order."""
    return source.split() if edit.kind is kinds.PLACE else source.count("\n")


_NO_EDIT = Edit(kinds.PLACE, 0, (), (), 0)
