"""Does each picture and link in a variant's text lead to a file that students may see?"""

from collections.abc import Iterator, Sequence
from functools import lru_cache

from markdown_it.token import Token

from gradrill_graders.authoring import Question
from gradrill_graders.checking.text import texts
from gradrill_graders.files import pictures
from gradrill_graders.files.naming import is_name, name_in
from gradrill_graders.files.pinning import File
from gradrill_graders.files.verifying import missing
from gradrill_graders.flaws import Flaw
from gradrill_graders.markdown import alternative_text, parser

_MARKDOWN = parser()
_MARKDOWN.validateLink = lambda url: True  # type: ignore[method-assign]  # to see those too
_MARKDOWN.parse("![warm](é%20.png) [up](https://é.example)")  # a judge can import nothing late


def flaws(question: Question, files: Sequence[File]) -> Iterator[Flaw]:
    known = {file.name: file for file in files}
    known |= {pictures.address(f.content.digest): f for f in files if f.name in question.addresses}
    for template, line, has_values in texts(question):
        for token in _links(question.text(template) if has_values else template):
            target = name_in(str(token.attrs.get("src", token.attrs.get("href"))))
            file = known.get(target)
            if cause := _fault(token, target, file):
                name = file.name if file else target
                yield Flaw("text", cause, line, f"]({name}", name, "![")


@lru_cache(maxsize=1024)
def _links(text: str) -> list[Token]:
    blocks = _MARKDOWN.parse(text) if "](" in text or "]:" in text else []
    return [t for block in blocks for t in block.children or () if t.type in ("image", "link_open")]


def _fault(token: Token, target: str, file: File | None) -> str | None:
    is_picture = token.type == "image"
    if not file:
        if is_picture and not is_name(target):
            return f"Save this picture as one of the problem's files, and name that: {target[:80]}"
        if is_picture:
            advice = "If its name comes from a placeholder, list it in `pictures`."
            return f"{missing(target)} {pictures.RULE} {advice}"
        return f"{missing(target)} List it in `given`." if _is_file(target) else None
    if file.role == "kept":
        return f"{file.name} is kept for the judge, so the text cannot show it or link to it."
    if is_picture and not file.content.picture:
        return f"{file.name} cannot be shown. {pictures.RULE}"
    if target == file.name:
        if file.role == "unused":
            return f"List {file.name} in `{'pictures' if is_picture else 'given'}`."
        return f"Write it as [...]({file.name}), and not in the message of a mistake in code."
    if is_picture and not alternative_text(token):
        example = f"![What it shows]({file.name})"
        return f"The picture {file.name} has no alternative text. Describe it, as in {example}."
    return None


def _is_file(target: str) -> bool:
    return is_name(target) and target.rpartition(".")[2].isalpha() and "." in target
