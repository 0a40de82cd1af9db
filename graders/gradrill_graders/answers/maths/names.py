"""The names that a question declares, and the many ways to spell each one.

A name such as `W_1`, `xbar`, `h_{t-1}` or `grad_L` is taken apart into a letter, an accent, a
subscript and so on. Every usual spelling of each part is then combined.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import product
from typing import NamedTuple

from gradrill_graders.answers.maths.functions import FUNCTIONS, Function
from gradrill_graders.answers.maths.text import ACCENTS, BREAK, GREEK, tidy
from gradrill_graders.answers.maths.tree import Extent, Length, Node, Syntax

FREE_CONSTANT = "const"  # the symbol that a question gains if it frees a factor or a term
_GREEK_NAMES = {letter: name for name, letter in GREEK.items()}
_NICKNAMES = {"lambda": ("lam", "lamda", "lambd", "lmbda"), "epsilon": ("eps",)}
_ACCENT_NAMES = {mark: name for name, mark in ACCENTS.items()}
_ACCENT = r"[\u0302-\u0304]|_?(?:hat|tilde|bar)"
_PARTS = re.compile(
    rf"(?P<gradient>∇|grad_|grad(?=[A-Z]))?(?P<letter>[a-zA-Zα-ωΑ-Ω]+?)(?P<accent>{_ACCENT})?"
    r"(?:_\{(?P<braced>[a-zA-Zα-ω0-9,+-]+)\}|_(?P<bare>[a-zA-Zα-ω0-9]+)|(?P<digits>[0-9]+))?"
    rf"(?P<late_accent>{_ACCENT})?(?P<prime>')?"
)
_OTHER_NAME = re.compile(r"[a-zA-Z]\w*(?:\[[\w()]+\])?", re.ASCII)  # such as E[f]


@dataclass(frozen=True)
class Name:
    latex: str
    spellings: tuple[str, ...]
    run_together: tuple[str, ...] = ()  # such as Wr for W_r, which could also be a product
    stepped: tuple[str, ...] = ()  # such as h[t] for h_t, which could also start with a symbol


def _letter_latex(letter: str) -> str:
    name = _GREEK_NAMES.get(letter, letter)
    if name in GREEK:
        return "\\" + name
    return name if len(name) == 1 or not name.isalpha() else rf"\mathrm{{{name}}}"


def _letter_spellings(letter: str) -> list[str]:
    name = _GREEK_NAMES.get(letter, letter)
    return [name, GREEK[name], *_NICKNAMES.get(name, ())] if name in GREEK else [name]


@lru_cache(maxsize=1024)
def name_of(declared: str) -> Name:
    plain = tidy(declared).chars.replace(BREAK, "")
    parts = _PARTS.fullmatch(plain)
    if not parts:
        if not _OTHER_NAME.fullmatch(plain):
            raise ValueError(f"{declared!r} cannot be a name. Try one like w, W_1, xbar or grad_L.")
        return Name(r"\mathrm{" + plain.replace("_", r"\_") + "}", (plain,))

    latex, letters = _letter_latex(parts["letter"]), _letter_spellings(parts["letter"])
    stems = [(letter, "") for letter in letters]  # what goes before and after the subscript
    if accent := parts["accent"] or parts["late_accent"]:
        accent = _ACCENT_NAMES.get(accent, accent.lstrip("_"))
        latex = rf"\{accent}{{{latex}}}"
        marks = (ACCENTS[accent], accent, "_" + accent, *["~"] * (accent == "tilde"))
        stems = [(letter + mark, "") for letter, mark in product(letters, marks)]
        stems += [*product(letters, marks), *((f"{accent}({letter})", "") for letter in letters)]

    tails, loose, stepped = [""], [], []
    if subscript := parts["braced"] or parts["bare"] or parts["digits"]:
        latex += f"_{{{_letter_latex(subscript)}}}"
        forms = _letter_spellings(subscript)
        tails = [tail for form in forms for tail in (f"_{form}", f"_{{{form}}}", f"_({form})")]
        if not subscript.isalnum():  # h_t-1 may be h_t less 1
            tails.remove(f"_{subscript}")
        if subscript.isdigit():
            tails += [subscript, f"^{{({subscript})}}"]
        elif subscript.isalnum():
            loose = forms
        # A step of a sequence, as programs and other books write it.
        steps = dict.fromkeys([*forms, re.sub("[-+]", r" \g<0> ", subscript)])
        brackets = ("[#]", "(#)", "^(#)", "^{(#)}", "^{#}", "^<#>", "_(#)", "_#")
        stepped = [form.replace("#", step) for step in steps for form in brackets]

    def spell(tails: list[str]) -> tuple[str, ...]:
        words = [start + tail + end for (start, end), tail in product(stems, tails)]
        if parts["prime"]:
            words = [word + prime for word in words for prime in ("'", "_prime", "prime")]
        if parts["gradient"]:
            forms = ("∇#", "∇(#)", "grad#", "grad_#", "grad #", "grad(#)", "nabla#", "nabla #")
            words = [form.replace("#", word) for word in words for form in forms]
        return tuple(words)

    latex = r"\nabla " * bool(parts["gradient"]) + latex + "'" * bool(parts["prime"])
    return Name(latex, spell(tails), spell(loose), spell(stepped))


class LocalFunction(NamedTuple):
    parameter: str
    body: Syntax


@dataclass(eq=False)
class Vocabulary:
    """Everything that the reader knows about a question. All of it is public."""

    extents: dict[str, Extent] = field(default_factory=dict)  # of each symbol
    functions: dict[str, Function] = field(default_factory=dict)
    sizes: list[str] = field(default_factory=list)
    rows: dict[str, str] = field(default_factory=dict)  # x: X, when x_i is row i of X
    classes: dict[str, Length] = field(default_factory=dict)  # the range of each class label
    latex: dict[str, str] = field(default_factory=dict)
    spellings: dict[str, str] = field(default_factory=dict)
    points: int = 1  # at how many an expression is computed
    derived: set[str] = field(default_factory=set)  # the symbols that follow from others
    derivatives: dict[tuple[str, ...], str] = field(default_factory=dict)  # (L, b): grad_L
    counts: bool = False  # numbers are whole, so 1,234 can only be thousands
    # What an answer has defined for itself, which hides any symbol of the same name.
    local: dict[str, Node] = field(default_factory=dict)
    local_functions: dict[str, LocalFunction] = field(default_factory=dict)

    # Only in a working, where derivatives and means have values.
    working: bool = False
    variable: str = ""  # by which a prime or a bare ∇ differentiates
    objective: str = ""  # a name that can be applied to a value of the variable
    unlisted: frozenset[str] = frozenset()  # understood, though the question does not have them
    outcomes: Length = ()  # what E averages over
    weights: str = ""  # the distribution over them, unless it is uniform

    def copy(self) -> "Vocabulary":
        """One to which an answer can add, as the question's own is shared."""
        changed = ["extents", "functions", "rows", "latex", "spellings", "derived", "local"]
        changed.append("local_functions")
        return replace(self, **{name: getattr(self, name).copy() for name in changed})

    def learn(self, name: str, aliases: Iterable[str] = (), latex: str | None = None) -> None:
        self.latex.setdefault(name, latex or name_of(name).latex)
        for spelling in (*name_of(name).spellings, *(tidy(alias).chars for alias in aliases)):
            if self.spellings.setdefault(spelling, name) != name:
                raise ValueError(
                    f"{name} and {self.spellings[spelling]} are both typed {spelling}."
                )

    def learn_run_together(self) -> None:
        """Lets dk stand for d_k, unless it could be d times k, and likewise h[t] for h_t."""
        known = set(self.spellings)
        for name in self.latex:
            for word in name_of(name).run_together:
                if not any({word[:cut], word[cut:]} <= known for cut in range(1, len(word))):
                    self.spellings.setdefault(word, name)
            for word in name_of(name).stepped:
                if not any(word[:cut] in known for cut in range(1, len(word))):
                    self.spellings.setdefault(word, name)

    def function(self, name: str) -> Function:
        return self.functions.get(name) or FUNCTIONS[name]

    def listed(self) -> list[str]:
        """The names that a student has been told of, or has defined."""
        names = (name.partition("#")[0] for name in (*self.extents, *self.functions))
        return [name for name in dict.fromkeys(names) if name and name not in self.unlisted]

    def is_array(self, name: str) -> bool:
        return name in self.rows or (name in self.extents and not self.extents[name].is_scalar)
