"""A question as files to work on: its statement, and starter code or an answers file."""

from collections.abc import Sequence
from pathlib import Path

from gradrill.cli.pipeline.work import ANSWERS, STATEMENT
from gradrill_graders import gaps
from gradrill_graders.code.cells import files_in
from gradrill_graders.reports import ShownOption, ShownPart

_HOW = {
    "blanks": "what goes in each blank after its number, or the letter of an option",
    "choice": "the number of an option",
    "matching": "the letter of each item's match after its number",
    "text": "a word or a short phrase",
    "order": "the numbers of the steps, in order",
    "expression": "a formula",
    "matrix": "a vector or a matrix, as in 1 2; 3 4",
    "number": "a number",
    "prose": "your answer in words, on as many lines as you like",
    "working": "your working, with one step on each line",
    "shape": "a shape, as in (2, 3)",
}


def handout(
    slug: str,
    title: str,
    statement: str,
    parts: Sequence[ShownPart],
    figures: Sequence[tuple[str, str]],
    stamp: str,
    stem: str,
) -> dict[str, str]:
    """By file name, with the one to hand in first. Each figure is its description and its SVG."""
    head = f"# gradrill {stamp}: keep this line, which says what was asked\n" * bool(stamp)
    files = {}
    if typed := [part for part in parts if part.kind != "code"]:
        lines = (
            f"\n{part.id}:\n# Give {_how(part)}{f', for {part.label}' * bool(part.label)}.\n"
            + "".join(f"  {gap.id}:\n" for gap in part.gaps)
            for part in typed
        )
        files[stem + ANSWERS] = f"{head}# Answers to {slug}.md\n{''.join(lines)}"
    if starters := [part.starter for part in parts if part.kind == "code"]:
        for name, text in files_in("\n\n".join(starters)).items():
            files[str(Path(stem).with_name(name)) if name else f"{stem}.py"] = head + text
    sections = [f"# {title}", statement]
    for number, (alt, svg) in enumerate(figures, 1):
        files[f"{slug}-{number}.svg"] = svg
        sections.append(f"![{alt.replace('[', '(').replace(']', ')')}]({slug}-{number}.svg)")
    for part in parts:
        sections += [f"## {part.label}"] * bool(part.label) + [part.prompt]
        sections += _gaps(part) if part.gaps else [_listed(part.options)]
        if symbols := ", ".join(f"`{s.text}` ({s.description})" for s in part.symbols):
            sections.append(f"Symbols: {symbols}.")
    sections.append(f"<!-- {slug} # gradrill {stamp} -->" * bool(stamp))
    return files | {slug + STATEMENT: "\n\n".join(filter(None, sections)) + "\n"}


def _how(part: ShownPart) -> str:
    how = "the numbers of all the options that apply" if part.many else _HOW[part.kind]
    is_lettered = any(option.label.isalpha() for option in part.options)
    return how.replace("number", "letter") if is_lettered else how


def _gaps(part: ShownPart) -> list[str]:
    if part.kind == "matching":
        items = "\n".join(f"{gap.id}. {gap.text}" for gap in part.gaps)
        return [items, "The matches:", _listed(part.options, lettered=True)]
    sections = [part.sentence]
    for gap in part.gaps:
        if gap.options:
            lead = f"For {gaps.marker(gap.id)}, {'all that apply' if gap.many else 'one'} of:"
            sections += [lead, _listed(gap.options, lettered=True)]
    return sections


def _listed(options: Sequence[ShownOption], *, lettered: bool = False) -> str:
    labels = (gaps.letter(n) if lettered else o.label for n, o in enumerate(options))
    return "\n".join(
        f"- {label}. {option.text}" if label else f"{number}. {option.text}"
        for number, (label, option) in enumerate(zip(labels, options, strict=True), 1)
    )
