"""Reads a whole quiz file into problems, or refuses it. It changes nothing."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from textwrap import shorten

from gradrill.base.errors import TooLarge
from gradrill.base.sizes import MB
from gradrill.catalogue import outlines as o
from gradrill.catalogue.quizzes.archives import MAX_UNPACKED_BYTES
from gradrill.catalogue.quizzes.entries import Body, Entry
from gradrill.catalogue.quizzes.listing import listing_of
from gradrill.catalogue.quizzes.omissions import LeftOut
from gradrill.catalogue.quizzes.scanning import plain
from gradrill.catalogue.quizzes.schemas import Omission
from gradrill.catalogue.quizzes.slugs import slug_of
from gradrill.catalogue.quizzes.text import Texts
from gradrill.catalogue.writing import source_of
from gradrill_graders.files.pinning import MAX_FILES, MAX_SOURCE_CHARACTERS
from gradrill_graders.markdown import parser
from gradrill_graders.reports import ProblemInfo

MAX_BYTES = 50 * MB
TOO_LARGE = f"A quiz file can be up to {MAX_BYTES // MB} MB. Export fewer questions at a time."
DEFAULT_TOPIC = "Imported"

# Such as "Question 3" or "Q1", which tell nobody what is asked.
_NO_NAME = re.compile(
    r"(q|question|unnamed question|untitled|frage|pregunta|quest[aã]o|domanda|vraag)?[\W\d_]*", re.I
)
_MARKDOWN = parser()


@dataclass(frozen=True)
class Problem:
    """`number` is its place among the file's questions, from 1. `slug` may be taken already."""

    number: int
    slug: str
    info: ProblemInfo
    source: str
    pictures: Mapping[str, bytes]
    notes: list[str]


@dataclass(frozen=True)
class Quiz:
    problems: list[Problem]
    left_out: list[Omission]
    notes: list[str]


def read_quiz(data: bytes, topic: str = "") -> Quiz:
    """With no `topic`, each problem has that of its category or its quiz."""
    if len(data) > MAX_BYTES:
        raise TooLarge(TOO_LARGE)
    listing = listing_of(data)
    quiz, size = Quiz([], [], listing.notes), 0
    first: dict[str, int] = {}
    for number, entry in enumerate(listing.entries, 1):
        try:
            outline, texts = _outline(entry, topic)
            if (twin := first.setdefault(_essence(outline), number)) != number:
                raise LeftOut(f"It is the same as question {twin}.")
            quiz.problems.append(problem := _problem(number, outline, texts))
        except LeftOut as reason:
            quiz.left_out.append(Omission(number, entry.name[:100], plain(str(reason)), entry.line))
            continue
        size += len(problem.source) + sum(map(len, problem.pictures.values()))
        if size > MAX_UNPACKED_BYTES:
            limit = MAX_UNPACKED_BYTES // MB
            raise TooLarge(
                f"The problems and their pictures come to over {limit} MB. Export fewer at a time."
            )
    return quiz


def _outline(entry: Entry, topic: str) -> tuple[o.Outline, Texts]:
    texts = Texts(entry.fetch)
    try:
        body = entry.read(texts)
    except RecursionError:
        raise LeftOut("Its text or a formula is nested too deeply.") from None
    has_name = not _NO_NAME.fullmatch(entry.name)
    statement = body.statement
    if not statement and not isinstance(body.answer, o.Blanks):
        if not has_name and not isinstance(body.answer, o.Choice | o.Matching | o.Order):
            raise LeftOut("It has no text.")
        statement = texts.markdown(entry.name, "plain") if has_name else ""
    title = entry.name if has_name else _opening_words(body) or entry.name or "Question"
    outline = o.Outline(
        _cut(title, 100),
        _cut(plain(topic) or plain(entry.topic) or DEFAULT_TOPIC, 100),
        statement,
        [o.Part("", body.answer, body.marks)],
        minutes=10 if isinstance(body.answer, o.Prose) else 2,
        hints=body.hints,
        solution=body.solution,
        variants=body.variants,
        remarks=body.remarks,
    )
    return outline, texts


def _opening_words(body: Body) -> str:
    pieces = body.answer.pieces if isinstance(body.answer, o.Blanks) else [body.statement]
    text = "".join(piece if isinstance(piece, str) else "…" for piece in pieces)[:2000]
    tokens = (t for block in _MARKDOWN.parse(text) for t in [*(block.children or ()), None])
    words = "".join(
        t.content if t and t.content and t.type != "image" else " " * (not t or "break" in t.type)
        for t in tokens
    )
    return _cut(plain(re.sub(r"<<(\w+)>>|\\([A-Za-z]+)|[{}]", r"\1\2", words)), 70)


def _cut(text: str, length: int) -> str:
    short = shorten(text, length, placeholder="…")
    return short if len(short) > 1 or len(text) <= 1 else f"{text[: length - 1]}…"


def _essence(outline: o.Outline) -> str:
    """What is left when the quiz's own settings are taken away."""
    parts = [replace(part, marks=1) for part in outline.parts]
    return re.sub(r"shuffle=\w+|marks=[\d.]+", "", repr(replace(outline, topic="", parts=parts)))


def _problem(number: int, outline: o.Outline, texts: Texts) -> Problem:
    source = source_of(outline)
    if len(source) > MAX_SOURCE_CHARACTERS:
        raise LeftOut(f"Its problem file would have over {MAX_SOURCE_CHARACTERS:,} characters.")
    pictures = {name: content for name, content in texts.pictures.items() if name in source}
    if len(pictures) > MAX_FILES:
        raise LeftOut(f"It has over {MAX_FILES} pictures.")
    slug = slug_of(outline.title) or slug_of(f"{outline.topic[:30]} question {number}")
    return Problem(number, slug, outline.info, source, pictures, texts.notes)
