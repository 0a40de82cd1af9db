"""Will a variant's text render?"""

import re
from collections.abc import Iterator
from functools import lru_cache

from gradrill_graders.answers.selection import Selection
from gradrill_graders.authoring import Code, Question
from gradrill_graders.flaws import Flaw
from gradrill_graders.markdown import parser

_MARKDOWN = parser().disable("text_join")  # which keeps an escaped dollar apart from a stray one
_MARKDOWN.parse("[warm](up) &amp; $x$")  # whatever it imports late, a judge could not

_PLACEHOLDER = re.compile(r"<<[^<>\n]{1,40}>>?|<\+?\w+>>")
# What Python makes of \alpha, \beta, \frac, \rho, \theta and \vec in a string that is not raw.
_ESCAPES = {"\a": "a", "\b": "b", "\f": "f", "\r": "r", "\t": "t", "\v": "v", "\0": "0"}
_LOST_BACKSLASH = re.compile(r"[\0\a\b\f\r\v]\w*|\t[a-z]+|\n(?:abla|eq?|u|ot(?:in)?)\b(?=[^$]*\$)")
_GROUPING = re.compile(r"\\(?:begin|end)\{[^{}]*\}|\\[A-Za-z]+|\\.|[{}]")
_CLOSERS = {"{": "}", r"\left": r"\right"}


def flaws(question: Question) -> Iterator[Flaw]:
    for template, line, has_values in _texts(question):
        if lost := _LOST_BACKSLASH.search(template):
            command = f"\\{_ESCAPES.get(lost[0][0], 'n')}{lost[0][1:]}"
            message = f'Python has read {command} as an escape. Make the string raw: r"...".'
            yield Flaw("text", message, line, command)
        elif found := _fault(question.text(template) if has_values else template):
            cause, excerpt = found
            quotes = [excerpt, excerpt[:15], excerpt[-15:], *template.strip().split("\n")[:1]]
            yield Flaw("text", f"{cause}: {excerpt}", line, *quotes)


def _texts(question: Question) -> Iterator[tuple[str, int | None, bool]]:
    """Each text, the line near which it is, and whether its placeholders are filled."""
    for text in (question.statement, *question.hints, question.solution):
        yield text, question.line, True
    for part in question.parts.values():
        yield part.prompt, part.line, True
        yield from ((mistake.message, mistake.line, True) for mistake in part.mistakes)
        if isinstance(part.answer, Selection):
            for option in part.answer.options.values():
                yield from ((text, part.line, True) for text in (option.text, option.explanation))
        elif isinstance(part.answer, Code):
            yield from ((bug.diagnosis.message, bug.line, False) for bug in part.answer.bugs)


@lru_cache(maxsize=1024)
def _fault(text: str) -> tuple[str, str] | None:
    """The cause, and the words at fault."""
    for token in (t for block in _MARKDOWN.parse(text) for t in block.children or [block]):
        is_maths = token.type.startswith("math")
        if token.type != "text" and not is_maths:
            continue
        content = token.content.strip()
        if placeholder := _PLACEHOLDER.search(content):
            return "This placeholder is not filled", placeholder[0]
        if "$" in re.sub(r"\\.|\\text\w*\{[^{}]*\}", "", content):
            return r"A $ has no partner (a real dollar is written \$)", content[:80]
        if is_maths and (cause := _unbalanced(content)):
            return cause, content[:80]
        if is_maths and re.search(r"(?<![\\A-Za-z])(nan|inf)(?![A-Za-z])", content):
            return "A value is not a finite number", content[:80]
        if not is_maths and re.search(r"\\[A-Za-z]{2}", content):
            return "This LaTeX is not between dollar signs", content[:80]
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
