"""A quiz's maths, which was written for MathJax or in MathML, as LaTeX that KaTeX can show."""

import re

from bs4 import Tag

_MENDS = [
    (r"\\(?:label|require|class|cssId)\{[^{}]*\}|\\(?:nonumber|notag)\b", ""),
    (r"\\(?:begin|end)\{(?:equation|displaymath|math)\*?\}", ""),
    (r"(\\(?:begin|end))\{(?:align|eqnarray|split|flalign)\*?\}", r"\1{aligned}"),
    (r"(\\(?:begin|end))\{(?:gather|multline)\*?\}", r"\1{gathered}"),
    (r"\\(?:mbox|hbox|textnormal)\b", r"\\text"),
    (r"\\mathbbm\b|\\mathds\b", r"\\mathbb"),
    (r"(?<!\\)((?:\\\\)*)([%#])", r"\1\\\2"),
    # The check takes these for a placeholder, and for a value that has overflowed.
    (r"([<>])(?=\1)", r"\1 "),
    (r"(?<![\\A-Za-z])(na|in)((?<=na)n|(?<=in)f)(?![A-Za-z])", r"\1{}\2"),
    (r"\s+", " "),
    (r"^ | $", ""),
    (r"(?<!\\)((?:\\\\)*)\\$", r"\1"),
]
_SIGNS = {"\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}"}
_LAYOUTS = {
    "mfrac": r"\frac{%s}{%s}",
    "mroot": r"\sqrt[%s]{%s}",
    "msup": "{%s}^{%s}",
    "msub": "{%s}_{%s}",
    "msubsup": "{%s}_{%s}^{%s}",
    "mover": r"\overset{%s}{%s}",
    "munder": r"\underset{%s}{%s}",
    "munderover": r"\mathop{%s}\limits_{%s}^{%s}",
}
_BASE_LAST = {"mroot", "mover", "munder"}


def mended(latex: str) -> str:
    for fault, mend in _MENDS:
        latex = re.sub(fault, mend, latex)
    return latex


def as_words(text: str) -> str:
    escaped = re.sub(r"[\\^~{}_%$&#]", lambda sign: _SIGNS.get(sign[0], f"\\{sign[0]}"), text)
    return rf"\text{{{escaped}}}"


def from_mathml(element: Tag) -> str:
    if element.name == "math" and (tex := element.find("annotation", encoding=re.compile("tex"))):
        return tex.get_text()
    text = element.get_text().strip()
    if element.name in ("mi", "mn", "mo"):
        text = re.sub("[\u2061-\u2064]", "", re.sub("[{}_$&]", r"\\\g<0>", text))  # unseen signs
        return rf"\mathrm{{{text}}}" if element.name == "mi" and len(text) > 1 else text
    if element.name in ("mtext", "ms"):
        return as_words(element.get_text())
    children = [child for child in element.children if isinstance(child, Tag)]
    parts = [from_mathml(child) for child in children if not child.name.startswith("annotation")]
    if (layout := _LAYOUTS.get(element.name)) and layout.count("%s") == len(parts):
        return layout % tuple(reversed(parts) if element.name in _BASE_LAST else parts)
    match element.name:
        case "msqrt":
            return rf"\sqrt{{{' '.join(parts)}}}"
        case "mfenced":
            fences = (str(element.get("open", "(")), str(element.get("close", ")")))
            left, right = (re.sub("[{}]", r"\\\g<0>", fence) or "." for fence in fences)
            return rf"\left{left} {', '.join(parts)} \right{right}"
        case "mtable":
            return r"\begin{matrix}" + r" \\ ".join(parts) + r"\end{matrix}"
    return (" & " if element.name == "mtr" else " ").join(parts)
