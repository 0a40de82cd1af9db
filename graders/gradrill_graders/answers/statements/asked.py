"""Tells the quantity that a question asks for from the others that an answer gives values to.

The question's author says what it is called. That is no secret, as the question says so too.
"""

import re
from collections.abc import Sequence
from dataclasses import replace

from gradrill_graders.answers.maths.text import BREAK, GREEK, tidy
from gradrill_graders.answers.statements import words
from gradrill_graders.answers.statements.grammar import Chain, Step
from gradrill_graders.verdicts import Unreadable

Called = str | Sequence[str]  # the names of what is asked for

_ANY_ANSWER = ("answer", "ans", "finalanswer", "result")
_FRACTION = re.compile(r"\\frac *\{(.+)\} *\{(.+)\}")
_GREEK = re.compile(rf"(?<![A-Za-z])(?:{'|'.join(GREEK)})(?=hat|(?![a-z]))")
# What does not change which quantity is meant. A bracket before a power does, as in E[Z]^2.
_IDLE = re.compile(
    r"\A(?:[Tt]he|[Mm]y) |\u0302|hat(?![a-z])|\^?\{?\*|[_^]\{?(?i:new|mle?|map)\b"
    r"|'\Z|\^[{(]+[a-zτ] ?\+ ?1[)}]+"
    rf"|[\s{BREAK}_(\[{{}}]|[)\]](?!\^)"
)
_OPERATION = re.compile(r"\A-?(?:ln(?!L))?|\^2\Z")  # L may be a likelihood or its logarithm
_NAME = re.compile(r"(?![\d^])[\w∇|,^]+(?:/d\w+)?")
_SYMBOL = re.compile(rf"(?!.*[a-z]{{3}}){_NAME.pattern}")
_LIST = re.compile(r"[;\n\[]|, |\(.*,")


def names(called: Called) -> tuple[str, ...]:
    return tuple(
        _plain(tidy(name).chars) for name in ([called] if isinstance(called, str) else called)
    )


def _plain(label: str) -> str:
    label = _GREEK.sub(lambda name: GREEK[name[0]], _FRACTION.sub(r"\1/\2", label))
    label = _IDLE.sub("", label).replace("∂", "d").replace("log", "ln")
    return re.sub(r"\A[A-Z](?=[a-z]{2})", lambda capital: capital[0].lower(), label)


def labels(chain: Chain) -> set[str]:
    """Whatever stands before its last side, which may be working as well."""
    return {_plain(side.written.chars) for side in chain.sides[:-1]}


def is_asked(chain: Chain, called: Sequence[str]) -> bool:
    return not labels(chain).isdisjoint([*called, *_ANY_ANSWER])


def check_label(chain: Chain, called: Sequence[str]) -> None:
    """Refuses σ where σ² is asked for, or p for ln p: either the label or the value is a slip."""
    if not called or len(chain.sides) < 2 or is_asked(chain, called):
        return
    label = chain.sides[0].written
    if _OPERATION.sub("", _plain(label.chars)) in {_OPERATION.sub("", name) for name in called}:
        cause = "This is not the quantity that is asked for. Check its label."
        raise Unreadable(cause, position=label.positions[0])


def focused(steps: Sequence[Step], called: Sequence[str], *, lists: bool) -> Sequence[Step]:
    """Ends at what is asked for, if all that is beside it or after it has another name. After
    it that must be a symbol, as words may carry it on: "q = (2, 1), so unit vector = …"."""

    def wanted(chain: Chain) -> bool:
        last = chain.sides[-1]
        whole = not lists or _LIST.search(last.formula.chars)  # x_2 = 1.07 is only an entry
        return bool(whole) and not chain.aside and last.relation != "∝" and is_asked(chain, called)

    chains = [chain for step in steps for chain in step.chains]
    if len(chains) < 2 or not (found := [n for n, chain in enumerate(chains) if wanted(chain)]):
        return steps
    place = max(n for n, step in enumerate(steps) if chains[found[-1]] in step.chains)
    step, later, after = steps[place], steps[place + 1 :], chains[found[-1] + 1 :]
    if any(each.joint != "so" for each in later) or not all(
        _is_named(chain, _SYMBOL) or (chain.aside and chain in step.chains) for chain in after
    ):
        return steps
    for side in (side for chain in after for side in chain.sides):
        words.check_label(side.written)
    kept = (
        replace(c, aside=True) if _is_named(c, _NAME) and not wanted(c) else c for c in step.chains
    )
    return [*steps[:place], replace(step, chains=tuple(kept))]


def _is_named(chain: Chain, name: re.Pattern[str]) -> bool:
    return len(chain.sides) > 1 and bool(name.fullmatch(_plain(chain.sides[0].written.chars)))
