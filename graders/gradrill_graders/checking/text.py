"""Will a variant's text render?"""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import groupby
from pathlib import Path

from gradrill_graders.answers import Answer
from gradrill_graders.authoring import Question
from gradrill_graders.flaws import Flaw
from gradrill_graders.markdown import parser

_MARKDOWN = parser().disable("text_join")  # which keeps an escaped dollar apart from a stray one
_MARKDOWN.parse("[warm](up) &amp; $x$")  # whatever it imports late, a judge could not

_PLACEHOLDER = re.compile(r"<<[^<>\n]{1,40}>>?|<\+?\w+>>")
# What Python makes of \alpha, \beta, \frac, \rho, \theta and \vec in a string that is not raw.
_ESCAPES = {"\a": "a", "\b": "b", "\f": "f", "\r": "r", "\t": "t", "\v": "v", "\0": "0"}
_LOST_BACKSLASH = re.compile(r"[\0\a\b\f\r\v]\w*|\t[a-z]+|\n(?:abla|eq?|u|ot(?:in)?)\b(?=[^$]*\$)")
_GROUPING = re.compile(r"\\(?:begin|end)\{[^{}]*\}|\\[A-Za-z]+|\\.|[{}]")
# Written when the package is built. The last three mean nothing alone.
_COMMANDS = {*Path(__file__).with_name("katex-commands.txt").read_text("ascii").split()}
_COMMANDS |= {r"\cr", r"\limits", r"\nolimits"}
_SCRIPT = r"(?:\{[^{}]*\}|\\[A-Za-z]+|[^\\{}\s])\s*"
_CLOSERS = {"{": "}", r"\left": r"\right"}


def flaws(question: Question) -> Iterator[Flaw]:
    for template, line, has_values in texts(question):
        if lost := _LOST_BACKSLASH.search(template):
            command = f"\\{_ESCAPES.get(lost[0][0], 'n')}{lost[0][1:]}"
            message = f'Python has read {command} as an escape. Make the string raw: r"...".'
            yield Flaw("text", message, line, command)
        elif braced := _braced(template) & question.values.keys():
            name = min(braced)
            yield Flaw(
                "text", f"Write <<{name}>> for a value, not {{{name}}}.", line, f"{{{name}}}"
            )
        elif found := fault_in(question.text(template) if has_values else template):
            cause, excerpt = found
            quotes = [excerpt, excerpt[:15], excerpt[-15:]] * (len(excerpt) > 2)
            quotes += template.strip().split("\n")[:1]
            yield Flaw("text", f"{cause}: {excerpt}", line, *quotes)


def texts(question: Question) -> Iterator[tuple[str, int | None, bool]]:
    """Each text, the line near which it is, and whether its placeholders are filled."""
    for text in (question.statement, *question.hints, question.solution):
        yield text, question.line, True
    for part in question.parts.values():
        yield from ((text, part.line, True) for text in (part.prompt, *part.hints, part.solution))
        yield from ((mistake.message, mistake.line, True) for mistake in part.mistakes)
        if isinstance(part.answer, Answer):
            yield from ((text, part.line, True) for text in part.answer.texts())
        else:
            yield from ((bug.diagnosis.message, bug.line, False) for bug in part.answer.bugs)


@lru_cache(maxsize=1024)
def fault_in(text: str) -> tuple[str, str] | None:
    """The cause, and the words at fault."""
    for content, is_maths in _passages(text):
        if placeholder := _PLACEHOLDER.search(content):
            return "This placeholder is not filled", placeholder[0]
        if "$" in re.sub(r"\\.|\\text\w*\{[^{}]*\}", "", content):
            advice = r'Write a real dollar as \$, and start no line of maths with "+ " or "- "'
            return f"A $ has no partner. {advice}", content[:80]
        if is_maths and (cause := _unbalanced(content) or _unknown(content)):
            return cause, content[:80]
        if is_maths and re.search(r"(?<![\\A-Za-z])(nan|inf)(?![A-Za-z])", content):
            return "A value is not a finite number", content[:80]
        if not is_maths and re.search(r"\\[A-Za-z]{2}", content):
            return "This LaTeX is not between dollar signs", content[:80]
    return None


@lru_cache(maxsize=1024)
def _braced(text: str) -> set[str]:
    prose = " ".join(content for content, is_maths in _passages(text) if not is_maths)
    return set(re.findall(r"\{(\w+)\}", prose))


def _passages(text: str) -> Iterator[tuple[str, bool]]:
    """The prose, as it was typed, and the maths. Code is neither."""
    tokens = (token for block in _MARKDOWN.parse(text) for token in block.children or [block])
    for is_prose, run in groupby(tokens, lambda token: token.type.startswith("text")):
        if is_prose:
            yield "".join(token.markup or token.content for token in run).strip(), False
        else:
            yield from ((t.content.strip(), True) for t in run if t.type.startswith("math"))


def _unknown(maths: str) -> str | None:
    used = [token for token in re.findall(r"\\[A-Za-z]+|\\.", maths) if token[1].isalpha()]
    unknown = [command for command in used if command not in _COMMANDS]
    if unknown and not {r"\def", r"\newcommand"}.intersection(used):
        return f"KaTeX has no command {unknown[0]}"
    if re.search(rf"\^{_SCRIPT}[\^']|(?<!\\)_{_SCRIPT}_", maths):
        return "A symbol has two superscripts or two subscripts"
    if re.search(r"(?<!\\)%", maths):
        return r"A % hides the rest of this maths (write \%)"
    return None


def _unbalanced(maths: str) -> str | None:
    awaited: list[str] = []
    for token in _GROUPING.findall(maths):
        if token in _CLOSERS or token.startswith(r"\begin{"):
            awaited.append(_CLOSERS.get(token) or token.replace("begin", "end", 1))
        elif awaited[-1:] == [token]:
            awaited.pop()
        elif token in _CLOSERS.values() or token.startswith(r"\end{"):
            return f"This maths has a stray {token}"
    return f"This maths lacks a {awaited[-1]}" if awaited else None
