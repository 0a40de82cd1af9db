"""Brings Unicode, LaTeX and pasted program output to one plain spelling.

Each rewrite keeps, for every character, its position in the text as typed. Only marks that carry
no value are dropped: fonts, sizing, module prefixes, and dtypes.
"""

import re
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from gradrill_graders.answers.maths.functions import FUNCTION_WORDS

Pieces = Sequence[str | int]  # new text, or the number of a group to keep

BREAK = "\u2063"  # ends a word without counting as a space
ACCENTS = {"hat": "\u0302", "tilde": "\u0303", "bar": "\u0304"}
GREEK = dict(
    pair.split(":")
    for pair in """alpha:α beta:β gamma:γ delta:δ epsilon:ε zeta:ζ eta:η theta:θ iota:ι kappa:κ
    lambda:λ mu:μ nu:ν xi:ξ pi:π rho:ρ sigma:σ tau:τ upsilon:υ phi:φ chi:χ psi:ψ omega:ω Gamma:Γ
    Delta:Δ Theta:Θ Lambda:Λ Xi:Ξ Pi:Π Sigma:Σ Phi:Φ Psi:Ψ Omega:Ω""".split()  # noqa: SIM905
)


@dataclass(frozen=True)
class Text:
    chars: str
    positions: Sequence[int] = field(hash=False)  # one for each character, and one for the end

    def cut(self, start: int, end: int) -> "Text":
        return Text(self.chars[start:end], self.positions[start : end + 1])

    def strip(self) -> "Text":
        end = len(self.chars.rstrip(" \t\n" + BREAK))
        return self.cut(min(end, len(self.chars) - len(self.chars.lstrip(" \t\n" + BREAK))), end)

    def sub(
        self, pattern: re.Pattern[str], new: Pieces | Callable[[re.Match[str]], Pieces]
    ) -> "Text":
        chars: list[str] = []
        positions: list[int] = []

        def keep(start: int, end: int) -> None:
            chars.append(self.chars[start:end])
            positions.extend(self.positions[start:end])

        done = 0
        for match in pattern.finditer(self.chars):
            keep(done, match.start())
            for piece in new(match) if callable(new) else new:
                if isinstance(piece, int):
                    keep(*match.span(piece))  # an empty span, if the group took no part
                else:
                    chars.append(piece)
                    positions.extend([self.positions[match.start()]] * len(piece))
            done = match.end()
        if not done:
            return self
        return Text("".join(chars) + self.chars[done:], [*positions, *self.positions[done:]])


def outside_brackets(chars: str, opening: str = "([{⟦⟨⌊⌈", closing: str = ")]}⟧⟩⌋⌉") -> str:
    """The text with all that is inside brackets blanked out, by #."""
    depth, kept = 0, []
    for char in chars:
        depth -= char in closing
        kept.append("#" if depth > 0 else char)
        depth += char in opening
    return "".join(kept)


def tidy(typed: str) -> Text:
    text = Text(typed, range(len(typed) + 1))
    text = text.sub(_MIXED_NUMBER, ["(", 1, "+", 2, ")"]).sub(_UNUSUAL, _unicode).strip()
    if wrapped := _DELIMITED.fullmatch(text.chars):
        text = text.cut(*wrapped.span(wrapped.lastindex or 0))
    text = text.sub(_INLINE, [1, 2])
    if _LATEX.search(text.chars):
        text = _latex(text)
    for pattern, pieces in _REWRITES:
        text = text.sub(pattern, pieces)
    return text.sub(_SUBSCRIPT, lambda match: [re.sub(f"[ {BREAK}]", "", match[0])]).strip()


# Unicode

_LOOKALIKES = {
    char: plain
    for plain, chars in {
        "-": "−–—‐‑‒―˗➖",
        "'": "’‘′ʹʼ´",
        "*": "∗⋆★",
        "·": "⋅∙•・",
        "×": "✕✖⨯",
        "/": "÷⁄∕",
        "⊙": "∘○◦⨀",
        "‖": "∥",
        "|": "∣│",
        "⟨": "〈〈",
        "⟩": "〉〉",
        "^": "ˆ",
        "Δ": "∆",
        "...": "⋯",
        "≈": "≃≅",
        "=": "≡≜≔",
        "ones": "𝟙",
        "\n": "\r\v\f\x85\u2028\u2029",
        " ": "⎡⎢⎣⎤⎥⎦⎛⎜⎝⎞⎟⎠",  # the pieces of a tall bracket, copied from a PDF
        ACCENTS["bar"]: "\u0305",
        "": "\u20d7\ufe0f",  # a vector's arrow, and the emoji selector
    }.items()
    for char in chars
}
_SCRIPTS = "".join(map(chr, [*range(0xB2, 0x2E5), *range(0x1D2C, 0x1DC0), *range(0x2070, 0x20A0)]))
_RAISED, _LOWERED = (
    "".join(char for char in _SCRIPTS + "ⱼ" if unicodedata.decomposition(char).startswith(form))
    for form in ("<super>", "<sub>")
)
_UNUSUAL = re.compile(
    rf"(?P<fraction>[¼-¾⅐-⅞]|[⁰¹²³⁴-⁹]+[⁄/][₀-₉]+)|(?P<raised>[{_RAISED}]+)"
    rf"|(?P<lowered>[{_LOWERED}]+)|\r\n|[^\t\n -~]"
)
_MIXED_NUMBER = re.compile(r"(?<![\w.^])([0-9]+)([¼-¾⅐-⅞])")


def _plain(char: str) -> str:
    if char in _LOOKALIKES:
        return _LOOKALIKES[char]
    if unicodedata.category(char) == "Cf":
        return ""
    if char.isdecimal():
        return str(unicodedata.decimal(char))
    parts = unicodedata.normalize("NFKD", char)
    if len(parts) > 3 or unicodedata.decomposition(char).startswith("<circle>"):
        return char  # a ligature of whole words, or a footnote's ①: neither is maths
    return "".join(_LOOKALIKES.get(part, part) for part in parts)


def _unicode(match: re.Match[str]) -> Pieces:
    plain = "".join(map(_plain, match[0]))
    if match["fraction"]:
        return [r"\frac{" + plain.replace("/", "}{") + "}"]
    if match["raised"]:
        # A raised T stands alone, so that A⁻¹ᵀ is the transpose of an inverse.
        return [f"^{{{part}}}" for part in re.findall(r"-?T|(?:(?!-?T).)+", plain)]
    return [f"_{{{plain}}}" if match["lowered"] else plain]


# LaTeX

_DELIMITED = re.compile(r"(?s)\\\[(.*)\\\]|`{1,3}([^`]*)`{1,3}")
_LATEX = re.compile(r"(?<![ )])\\|\\(?! )")  # any backslash but that of MATLAB's A \ b
_INLINE = re.compile(r"\$+([^$]*)\$+|\\\(((?:[^\\]|\\[^()])*+)\\\)")
_COMMANDS = {
    **{word: BREAK + word for word in FUNCTION_WORDS},
    **GREEK,
    **{f"var{name}": GREEK[name] for name in ("epsilon", "theta", "phi", "rho", "sigma")},
    **{
        name: plain
        for plain, names in {
            "": "left right big Big bigg Bigg bigl bigr Bigl Bigr biggl biggr Biggl Biggr limits "
            "nolimits displaystyle textstyle ! rm bf sf it",
            " ": ", ; : > quad qquad",
            "\\frac": "frac dfrac tfrac cfrac nicefrac",
            "\\binom": "binom dbinom tbinom",
            "⊙": "odot circ",
            "⊤": "top intercal",
            "‖": "| Vert lVert rVert",
            "|": "vert lvert rvert mid",
            "←": "leftarrow gets",
            "→": "to rightarrow longrightarrow mapsto",
            "⇒": "Rightarrow Longrightarrow implies iff Leftrightarrow therefore",
            "=": "equiv coloneqq triangleq",
            "≈": "approx simeq",
            "≤": "le leq",
            "≥": "ge geq",
            "!=": "ne neq",
            "...": "dots ldots cdots",
            " choose ": "choose",
            ";": "\\ cr",
        }.items()
        for name in names.split()
    },
    **dict(
        pair.split(":")
        for pair in """cdot:· times:× div:/ ast:* star:* otimes:⊗ sum:∑ prod:∏ sqrt:√ nabla:∇ ell:l
        partial:∂ infty:∞ prime:' int:∫ forall:∀ propto:∝ lfloor:⌊ rfloor:⌋ lceil:⌈ rceil:⌉ langle:⟨
        rangle:⟩ lbrack:[ rbrack:] {:{ }:} %:% _:_ pm:± in:∈ dagger:† oslash:./""".split()  # noqa: SIM905
    ),
    " ": " ",
}
_FONT = (
    r"\\(?:math(?:bf|rm|sf|it|cal|bb|tt)|boldsymbol|bm|pmb|vec|boxed|mbox"
    r"|text(?:bf|rm|sf|it)?|operatorname\*?)(?![a-zA-Z]) *"
)
_ENVIRONMENT = re.compile(
    r"\\(begin|end) *\{([pbBv]?(?:small)?matrix|array)\*?\}(?:(?<=array\}) *\{[lcr| ]*\})?"
)
_LINES = re.compile(r"\\(?:begin|end) *\{(?:align|aligned|equation|gather)\*?\}|& *(?==)")
_WORDS = re.compile(r"\\(?:text|textrm|mbox) *\{((?=[^{}]* )[^{}\\]*)\}")
_ROW_SPACING = re.compile(r"(\\\\)\[[\d.]+(?:pt|mm|em|ex)\]")
_COMMAND = re.compile(r"\\([a-zA-Z]+|.)")
_BOLD_ONE = re.compile(r"\\(?:mathbf|mathbb|boldsymbol|bm) *(?:\{1\}|1)")
_NAME = r"[\w\u0302-\u0304⊤]+"
_FONTED = re.compile(rf"{_FONT}(?:\{{ *{BREAK}?({_NAME}) *\}}|([^\W_]))")
_ACCENTED = re.compile(
    rf"\\(?:wide)?(hat|tilde|bar|overline) *(?:\{{ *({_NAME}) *\}}|(?<![a-zA-Z])(\w)|([^\W -~]))"
)
_BARE_FONT = re.compile(_FONT)
_DIGIT_ARGUMENTS = re.compile(r"(\\frac|\\binom) *(\d)(?: *(\d))?")


def _latex(text: Text) -> Text:
    def environment(match: re.Match[str]) -> Pieces:
        opening, closing = ("det(⟦", "⟧)") if match[2] == "vmatrix" else ("⟦", "⟧")
        return [opening if match[1] == "begin" else closing]

    def word(match: re.Match[str], *pieces: str | int) -> Pieces:
        """Keeps a word whose braces are removed apart from the letters on either side."""
        before, after = match.string[: match.start()][-1:], match.string[match.end() :][:1]
        return [BREAK * before.isalnum(), *pieces, BREAK * after.isalnum()]

    def accented(match: re.Match[str]) -> Pieces:
        return word(match, match.lastindex or 0, ACCENTS.get(match[1], ACCENTS["bar"]))

    text = text.sub(_WORDS, [" ", 1, " "]).sub(_LINES, [" "])
    text = (
        text.sub(_ROW_SPACING, [1]).sub(_ENVIRONMENT, environment).sub(_BOLD_ONE, [BREAK, "ones"])
    )
    text = text.sub(_COMMAND, lambda match: [_COMMANDS.get(match[1], 0)])
    for _ in range(2):  # either may be inside the other
        text = text.sub(_FONTED, lambda match: word(match, 1, 2)).sub(_ACCENTED, accented)
    return text.sub(_BARE_FONT, [BREAK]).sub(
        _DIGIT_ARGUMENTS, lambda match: [1, "{", 2, "}{" if match[3] else "", 3, "}"]
    )


# Pasted output, and spellings that have a simpler twin

_MODULES = "np|numpy|jnp|torch|math|scipy|sympy|sp|linalg|LA|special|nn|functional"
_WRAPPERS = r"(?:as)?array|[tT]ensor|[mM]atrix|Size|TensorShape|u?int\d+|float\d*"
_SCRIPT = r"(?:\{[^{}]*\}|\d+|[i-n]{2}|\w)"
_SERIES = r"([∑∏ΣΠ]|\b[sS]um|\b[pP]rod(?:uct)?)"
_REWRITTEN: dict[str, Pieces] = {
    r",\s*(?:dtype|device|grad_fn|requires_grad)\s*=\s*"
    r"(?:<\w+>|'[\w:]+'|\"[\w:]+\"|[a-zA-Z][\w.]*)(?=\s*[,)])": [],
    rf"(?<![a-zA-Z_])(?:(?:{_MODULES})\.)+(?=[a-zA-Z])(?!T\b)": [BREAK],
    rf"(?<![a-zA-Z_])(?:{_WRAPPERS})(?=\()|\.item\(\)": [],
    r"\[:, ?None\]|\.reshape\(-1, ?1\)": [],  # a vector is a column already
    r"\[None, ?:\]|\.reshape\(1, ?-1\)": ["⊤"],
    r"(?<=,) *(?:ord|p) *=": [],
    r"['\"]fro['\"]": ["fro"],
    r"lambda_(?![\w{(])": ["lambda"],
    r"\^(?:\{'\}|')": ["'"],
    r"\^(?:\{[+†]\}|†)": ["†"],
    rf"\^\{{(\(\d\)) *{BREAK}?[T⊤]\}}": ["^{", 1, "}⊤"],
    r"\{,\}": [","],
    r"I_\{(\w+) *[×x] *\1\}": ["I_{", 1, "}"],
    r"(?<=\bconst)\.": [],
    r"(?<![\w.,^])0·(?=\d)": ["0."],  # the raised point of British print; nobody multiplies by 0
    r"(\.\d*?)((\d)\3\3) ?\.\.\.(?!\d)": [1, *[2] * 4],  # a recurring decimal
    r"(\.0*+\d{4,}+) ?\.\.\.": [1],  # with fewer figures, what follows matters
    r"(?<=\d) ?per ?cent\b": ["%"],
    r"(?<![\w.^])(\d+)C(\d+)\b|\^\{?(\d+)\}?C_\{?(\d+)\}?": ["binom(", 1, 3, ", ", 2, 4, ")"],
    # The range of a sum, without LaTeX's braces. A sum over part of a range is refused later.
    rf"{_SERIES}(?:_| ?(?:over|from|for) | ?(?=[{{(]?[a-z] ?=))[{{(]?([a-z]) ?= ?(\d)"
    r"(?: ?(?:to|,? ?\.{2,3},?|:) ?(\w)\b)[})]?(?: of\b)?": [1, "_{", 2, "=", 3, "}^{", 4, "}"],
    rf"{_SERIES}[_ ]?([a-z]) ?= ?(\d)(?=\^| )": [1, "_{", 2, "=", 3, "}"],
    rf"{_SERIES} ?over (?:all )?([a-z])\b(?: of\b)?": [1, "_", 2],
    rf"{_SERIES}\(\[?([^\n]{{1,200}}?) for ([a-z]) in range\((\w)\)\]?\)": (
        ["(", 1, "_{", 3, "}^{", 4, "} (", 2, "))"]
    ),
    r"(?<![-=<])<(?![-=]| \d+ ?,.* > )([^<>=]+,[^<>=]+)(?<!-)>(?!=)": ["⟨", 1, "⟩"],
    r"_\{(\d), ?([a-z](?:,? ?[a-z])?)\}": ["_{", 1, "}_{", 2, "}"],  # W_{2,ij} is (W_2)_ij
    r"√ *\[([^\[\]]*)\]": ["√_{", 1, "}"],
    r"∛": ["√_{3}"],
    r"\+/-|\A\+-|(?<= )\+-(?= )": ["±"],
    rf"∇[ {BREAK}]+": ["∇"],
    # A subscript belongs to its name or its sum, even when it is written after the power.
    rf"(\^(?:\{{(?!\(\d\))[^{{}}]*\}}|-?\d+|[T⊤])|'|(?<=[∑∏ΣΠ])\^\w)(_{_SCRIPT})": [2, 1],
    r"(?<!\.)\.\Z|;\Z": [],
}
_REWRITES = [(re.compile(pattern), pieces) for pattern, pieces in _REWRITTEN.items()]
_SUBSCRIPT = re.compile(rf"_\{{[^{{}} {BREAK}]*+[ {BREAK}][^{{}}]*\}}")
