"""Names the mistake behind a function's wrong results.

A wrong diagnosis is worse than none, so a mistake is named only if it accounts for every case that
was run. The problem's own mistakes are tried first, by running each wrong solution on the same
cases. Then come general slips, each found by a repair that would make every result right.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import permutations

import numpy as np

from gradrill_graders.code.calls import Call, Failure, stopped_the_program
from gradrill_graders.code.comparison import (
    TOLERANCE,
    Malformed,
    arrays_of,
    as_expected,
    close,
    fault_in_arrays,
    is_finite,
)
from gradrill_graders.code.execution import RunStudent
from gradrill_graders.code.programs import Program
from gradrill_graders.code.task import Bug, Code
from gradrill_graders.code.values import Plain
from gradrill_graders.verdicts import Diagnosis

Arrays = list[np.ndarray]
Repair = Callable[[Arrays], Arrays]
Change = Callable[[np.ndarray], np.ndarray]

_NUDGE = 1e-10


@dataclass(frozen=True)
class Evidence:
    call: Call
    result: Plain | Failure
    passed: bool


@dataclass(frozen=True)
class _Result:
    """One program's arrays for a call, which may be compared with many others'."""

    code: Code
    call: Call
    arrays: Arrays

    def is_like(self, other: "_Result") -> bool:
        if [array.shape for array in self.arrays] != [array.shape for array in other.arrays]:
            return False
        return all(map(_same, self._canonical, other._canonical))

    @cached_property
    def _canonical(self) -> Sequence[np.ndarray]:
        if not self.code.canonical:
            return self.arrays
        result = as_expected(self.call, self.arrays)
        return list(self.code.canonical(result, *self.call.fresh_arguments()))


@dataclass(frozen=True)
class _Observed:
    call: Call
    result: _Result | Failure
    passed: bool

    @cached_property
    def nudged(self) -> Call:
        """The call, with its inputs changed by no more than rounding."""
        rng = np.random.default_rng(0)
        arguments = [
            value + _NUDGE * np.abs(value).max() * rng.normal(size=value.shape)
            if isinstance(value, np.ndarray) and value.dtype.kind == "f"
            else value
            for value in self.call.arguments
        ]
        return self.call.with_arguments(arguments)


def diagnose(code: Code, evidence: Sequence[Evidence], run: RunStudent) -> Diagnosis | None:
    """`evidence` is of one function, and at least one case has failed."""
    name = evidence[0].call.name
    if all(case.result is None for case in evidence if not case.passed):
        sometimes = " on some paths" * any(case.passed for case in evidence)
        return Diagnosis(
            "no-return", f"`{name}` returns nothing{sometimes}. Is a `return` missing?"
        )
    if wrong_count := _wrong_count(evidence):
        return wrong_count
    observed = [
        _Observed(case.call, _read(code, case.call, case.result), case.passed) for case in evidence
    ]
    # The smallest failure rules out most mistakes at the least cost.
    observed.sort(key=lambda case: (case.passed, case.call.size))
    for bug in code.bugs:
        if _explains(code, bug, observed, run):
            return bug.diagnosis
    return _general_slip(code, observed)


def gives_the_same(
    code: Code, evidence: Sequence[Evidence], program: Program, results: Sequence[Plain | Failure]
) -> bool:
    """Does a program that gave these `results` behave as the student's does?"""
    observed = [_Observed(c.call, _read(code, c.call, c.result), c.passed) for c in evidence]
    return _behaves_like(code, program, observed, results)


def same_results(code: Code, call: Call, first: Plain, second: Plain) -> bool:
    """Malformed results count as the same, having no values to differ in."""
    ours, theirs = _read(code, call, first), _read(code, call, second)
    return isinstance(ours, Failure) or isinstance(theirs, Failure) or ours.is_like(theirs)


def _read(code: Code, call: Call, result: Plain | Failure) -> _Result | Failure:
    if isinstance(result, Failure):
        return result
    try:
        return _Result(code, call, arrays_of(call, result))
    except Malformed as error:
        return Failure("exception", str(error))


def _wrong_count(evidence: Sequence[Evidence]) -> Diagnosis | None:
    call = evidence[0].call
    returned = [case for case in evidence if isinstance(case.result, tuple | np.ndarray)]
    counts = {len(case.result) if isinstance(case.result, tuple) else 1 for case in returned}
    if any(case.passed for case in returned):
        return None
    if not call.has_fields or len(counts) != 1 or len(call.outputs) in counts:
        return None
    wanted = f"{len(call.outputs)} results, `({', '.join(call.outputs)})`"
    return Diagnosis("result-count", f"`{call.name}` must return {wanted}, not {counts.pop()}.")


def _explains(code: Code, bug: Bug, observed: list[_Observed], run: RunStudent) -> bool:
    if hard := bug.only_when:
        failures = [case for case in observed if not case.passed]
        return all(
            not stopped_the_program(case.result) and hard(*case.call.fresh_arguments())
            for case in failures
        )
    if fits := bug.fits:
        return all(_fits(fits, case) for case in observed)
    if any(stopped_the_program(case.result) for case in observed):
        return False
    programs, calls = [Program(code, text, run) for text in bug.sources], [c.call for c in observed]
    return any(_behaves_like(code, one, observed, one.results(calls)) for one in programs)


def _fits(fits: Callable[..., bool], case: _Observed) -> bool:
    call, result = case.call, case.result
    if isinstance(result, Failure):
        return fits(result, call.expected, *call.fresh_arguments())
    if [a.shape for a in result.arrays] != [a.shape for a in call.outputs.values()]:
        return False
    return fits(as_expected(call, result.arrays), call.expected, *call.fresh_arguments())


def _behaves_like(
    code: Code, program: Program, observed: list[_Observed], results: Iterable[Plain | Failure]
) -> bool:
    same_wrong_values = False
    for case, result in zip(observed, results, strict=True):
        if stopped_the_program(result):
            return False
        modelled = _read(code, case.call, result)
        if isinstance(modelled, Failure):
            if case.passed:
                return False
            continue
        if isinstance(case.result, Failure):
            # Where one program divides by zero and raises, its twin may return NaN.
            fits = not all(map(is_finite, modelled.arrays))
        else:
            fits = case.result.is_like(modelled)
            same_wrong_values |= fits and not case.passed
        if not fits and not _is_free(code, program, case, modelled):
            return False
    # Any two programs can fail on the same cases. Agreeing on a wrong answer means something.
    return same_wrong_values


def _is_free(code: Code, program: Program, case: _Observed, modelled: _Result) -> bool:
    """Does the mistake leave this case's result open, as a repeated eigenvalue does?

    If so, a nudge to the inputs sends the wrong solution elsewhere.
    """
    if not code.canonical:
        return False
    again = _read(code, case.call, *program.results([case.nudged]))
    return not isinstance(again, Failure) and not again.is_like(modelled)


def _same(ours: np.ndarray, theirs: np.ndarray) -> bool:
    if is_finite(theirs := np.asarray(theirs)):
        return close(np.asarray(ours), theirs, 2 * TOLERANCE)
    finite = np.isfinite(theirs)
    return np.array_equal(np.isfinite(ours), finite) and close(
        ours[finite], theirs[finite], 2 * TOLERANCE
    )


def _general_slip(code: Code, observed: list[_Observed]) -> Diagnosis | None:
    results = [(c.call, c.result.arrays) for c in observed if isinstance(c.result, _Result)]
    if len(results) < len(observed):
        return None
    if all(_only_squeezed(code, call, arrays) for call, arrays in results):
        return Diagnosis(
            "axis-squeezed", "The values are right, but an axis of length 1 was dropped."
        )
    for diagnosis, repair in _repairs(results[0][0]):
        if all(_is_mended(code, call, repair(arrays)) for call, arrays in results):
            return diagnosis
    return next(_slips_of_value(code, results), None)


def _is_mended(code: Code, call: Call, arrays: Arrays) -> bool:
    return not fault_in_arrays(call, arrays, code.compare)


def _only_squeezed(code: Code, call: Call, arrays: Arrays) -> bool:
    pairs = list(zip(arrays, call.outputs.values(), strict=True))
    for a, b in pairs:
        if a.shape != b.shape and (a.ndim >= b.ndim or a.squeeze().shape != b.squeeze().shape):
            return False
    return not fault_in_arrays(call, [a.reshape(b.shape) for a, b in pairs], code.compare)


def _repairs(call: Call) -> Iterator[tuple[Diagnosis, Repair]]:
    """Of the form in which the results were returned."""
    names = list(call.outputs)
    for order in permutations(range(len(names))):
        message = f"The results are right but out of order. Return `({', '.join(names)})`."
        yield Diagnosis("results-out-of-order", message), _reordering(order)
    for index, name in enumerate(names):
        yield _right_except(call, name, "transposed", "is transposed"), _one(index, np.transpose)
        extra = _right_except(call, name, "extra-axis", "has an extra axis of length 1")
        yield from ((extra, _one(index, _dropping(axis))) for axis in (0, -1))


def _slips_of_value(code: Code, results: list[tuple[Call, Arrays]]) -> Iterator[Diagnosis]:
    """A comparison may pass far more than the reference's own result, as a target for a loss does.

    So a change must give that very result, and be borne out by more than one number.
    """
    call, wrong = results[0]
    for index, (name, expected) in enumerate(call.outputs.items()):
        if sum(arrays[index].size for _, arrays in results) < 2:
            continue
        for id, what, change in _changes(wrong[index], expected):
            mended = ((case, _one(index, change)(arrays)) for case, arrays in results)
            if all(
                close(arrays[index], case.outputs[name]) and _is_mended(code, case, arrays)
                for case, arrays in mended
            ):
                yield _right_except(call, name, id, what)


def _right_except(call: Call, name: str, id: str, what: str) -> Diagnosis:
    subject = f"`{name}`" if call.has_fields else f"The result of `{call.name}`"
    return Diagnosis(id, f"{subject} is right, except that it {what}.")


def _changes(wrong: np.ndarray, expected: np.ndarray) -> Iterator[tuple[str, str, Change]]:
    if wrong.ndim:
        yield (
            "reversed",
            "is in reverse order",
            lambda array: np.flip(array, 0) if array.ndim else array,
        )
    yield "wrong-sign", "has the wrong sign", np.negative
    if wrong.shape == expected.shape and wrong.any() and expected.any():
        factor = np.linalg.norm(wrong) / np.linalg.norm(expected)
        offset = np.mean(wrong - expected)
        yield "constant-factor", f"is multiplied by {factor:.4g}", lambda array: array / factor
        yield "constant-offset", f"is always off by {offset:+.4g}", lambda array: array - offset


def _reordering(order: Sequence[int]) -> Repair:
    return lambda arrays: [arrays[index] for index in order]


def _one(index: int, change: Change) -> Repair:
    return lambda arrays: [*arrays[:index], change(arrays[index]), *arrays[index + 1 :]]


def _dropping(axis: int) -> Change:
    return lambda array: array.squeeze(axis) if array.ndim and array.shape[axis] == 1 else array
