"""What the templates need to show blanks and matching."""

import re
from collections.abc import Callable, Sequence

from markupsafe import Markup

from gradrill.web.markup import markdown
from gradrill_graders import gaps
from gradrill_graders.reports import ShownGap, ShownOption, ShownPart
from gradrill_graders.verdicts import Unreadable

letter = gaps.letter

# A word, so that Markdown and the highlighter leave it whole wherever it is.
_WORD = re.compile(r"gradrillgap(\d+)x")
_PIECES = re.compile(r'(<(?:span|div) class="math[^>]*>[^<]*</\w+>|<[^>]*>)')
_NOT_PLAIN = re.compile(r"<(?!/?(?:em|strong|code)>)")


def in_sentence(part: ShownPart, caller: Callable[[ShownGap], str]) -> Markup:
    """The sentence, with what `caller` gives for each gap in its place.

    Maths cannot hold a field, so it has a numbered box, and the field follows it.
    """
    waiting = {gap.id: gap for gap in part.gaps}

    def field(id: str) -> str:
        return caller(waiting.pop(id)).strip() if id in waiting else ""

    html = []
    for piece in _PIECES.split(str(markdown(gaps.MARKER.sub(r"gradrillgap\1x", part.sentence)))):
        if not piece.startswith("<"):
            html.append(_WORD.sub(lambda word: field(word[1]), piece))
        elif "</" in piece[1:]:
            html += [_WORD.sub(r"{\\square_{\1}}", piece)]
            html += [f" {field(id)}" for id in _WORD.findall(piece)]
        else:
            html.append(_WORD.sub("…", piece))
    return Markup("".join([*html, *map(field, list(waiting))]))


def given(part: ShownPart, text: str) -> dict[str, str] | None:
    """What is in each gap, or None if the text does not say."""
    try:
        return gaps.split(text, [gap.id for gap in part.gaps])
    except Unreadable:
        return None


def are_plain(options: Sequence[ShownOption]) -> bool:
    """Whether a drop-down can show them, which it cannot if they have maths or pictures."""
    return not any(
        "\n" in o.text or _NOT_PLAIN.search(markdown(o.text, inline=True)) for o in options
    )
