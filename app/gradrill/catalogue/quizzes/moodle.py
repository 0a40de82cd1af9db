"""Moodle XML."""

import html
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from difflib import SequenceMatcher
from functools import partial
from urllib.parse import unquote
from xml.etree.ElementTree import Element

from gradrill.catalogue import outlines as o
from gradrill.catalogue.quizzes import answers, cloze, datasets
from gradrill.catalogue.quizzes.calculated import Table, calculated
from gradrill.catalogue.quizzes.documents import contents, text_at
from gradrill.catalogue.quizzes.entries import Body, Entry, last_folder
from gradrill.catalogue.quizzes.omissions import ONLY_TEXT, LeftOut, number_in
from gradrill.catalogue.quizzes.scanning import words_of
from gradrill.catalogue.quizzes.sources import Fetch, decoded
from gradrill.catalogue.quizzes.text import Format, Texts, format_named

_VERDICTS = ("correctfeedback", "partiallycorrectfeedback", "incorrectfeedback")


def entries(quiz: Element, fetch: Fetch) -> Iterator[Entry]:
    topic = ""
    for question in quiz.iter("question"):
        if question.get("type") == "category":
            topic = last_folder(html.unescape(text_at(question, "category/text")))
        else:
            name = words_of(text_at(question, "name/text") or text_at(question, "name"))
            yield Entry(name, topic, partial(_read, question, fetch), fetch)


def _read(question: Element, fetch: Fetch, texts: Texts) -> Body:
    kind = question.get("type", "").lower()
    if kind == "description":
        raise LeftOut(ONLY_TEXT)
    if kind.startswith("calculated") and kind in _KINDS:

        def read(table: Table) -> Body:
            return _Question(question, fetch, texts, table).body(kind)

        return calculated(datasets.rows_of(question), texts, read)
    if kind not in _KINDS:
        raise LeftOut(f"Gradrill has nothing like Moodle's “{kind[:40]}” questions.")
    return _Question(question, fetch, texts).body(kind)


class _Question:
    def __init__(
        self, element: Element, fetch: Fetch, texts: Texts, table: Table | None = None
    ) -> None:
        self._element, self._fetch, self._texts, self._table = element, fetch, texts, table
        self._stem = element.find("questiontext")
        self._format = format_named(
            self._stem.get("format", "") if self._stem is not None else "", "html"
        )
        self._answers = element.findall("answer")
        self._marks = answers.marks(number_in(text_at(element, "defaultgrade") or "1"))

    def body(self, kind: str) -> Body:
        answer = _KINDS[kind](self)
        hints = list(filter(None, map(self._markdown, self._element.findall("hint"))))
        solution = answers.solution(self._field("generalfeedback"), *self._verdicts())
        if isinstance(answer, o.Blanks):
            is_cloze = _KINDS[kind] is _Question.cloze
            return Body(
                "", answer, cloze.weight_of(answer) if is_cloze else self._marks, solution, hints
            )
        statement = "\n\n".join(
            filter(None, [self._markdown(self._stem), self._old_picture(), self._unit()])
        )
        is_model = isinstance(answer, o.Prose) and answer.model == solution
        return Body(statement, answer, self._marks, "" if is_model else solution, hints)

    def choice(self) -> o.Choice:
        many = not self._flag("single", default=self._element.get("type") in _SINGLE_BY_DEFAULT)
        options = (
            o.Option(self._markdown(answer), _credit(answer), self._feedback(answer))
            for answer in self._answers
        )
        return answers.choice(
            options, many=many, shuffle=self._flag("shuffleanswers", default=True)
        )

    def true_or_false(self) -> o.TrueFalse:
        # Moodle goes by their places if they are called anything else.
        names = [words_of(text_at(answer, "text")).lower() for answer in self._answers]
        truths = [
            name == "true" if name in ("true", "false") else not n for n, name in enumerate(names)
        ]
        right = [n for n, answer in enumerate(self._answers) if _credit(answer) > 0]
        if len(right) != 1:
            raise LeftOut("It does not mark just one of true and false as right.")
        wrong = (self._feedback(a) for n, a in enumerate(self._answers) if n != right[0])
        return o.TrueFalse(
            truths[right[0]], self._feedback(self._answers[right[0]]), next(wrong, "")
        )

    def text(self) -> o.Text:
        def typed(answer: Element) -> str:
            text = contents(answer.find("text"))
            return words_of(text) if re.fullmatch(r"\s*<p\b.*</p>\s*", text, re.DOTALL) else text

        wordings = (o.Wording(typed(a), _credit(a), self._feedback(a)) for a in self._answers)
        return answers.text(wordings, case=self._flag("usecase"), wildcards=True)

    def number(self) -> o.Number:
        values, otherwise = [], ""
        for answer in self._answers:
            key = words_of(text_at(answer, "text") or answer.text or "")
            credit, feedback = _credit(answer), self._feedback(answer)
            tolerance = abs(number_in(text_at(answer, "tolerance") or "0"))
            if key == "*":
                otherwise = answers.any_other(credit, feedback)
            elif key and self._table:
                found = datasets.values_of(
                    key, tolerance, text_at(answer, "tolerancetype"), self._table
                )
                values += [replace(value, credit=credit, feedback=feedback) for value in found]
            elif key:
                values.append(o.Value(number_in(key), tolerance, credit=credit, feedback=feedback))
        return answers.number(values, otherwise)

    def matching(self) -> o.Matching:
        def match(answer: Element | None) -> str:
            is_rich = answer is not None and "format" in answer.attrib
            return self._markdown(answer, None if is_rich else "auto")

        pairs = self._element.findall("subquestion")
        return answers.matching(o.Pair(self._markdown(p), match(p.find("answer"))) for p in pairs)

    def essay(self) -> o.Prose:
        model = self._field("graderinfo") or self._field("generalfeedback")
        return answers.essay(model, self._marks, self._texts)

    def order(self) -> o.Order:
        places = sorted(self._answers, key=lambda answer: number_in(answer.get("fraction") or "0"))
        return answers.order(list(map(self._markdown, places)))

    def cloze(self) -> o.Blanks:
        return cloze.read(self._raw(self._stem), self._format, self._texts, self._files(self._stem))

    def missing_words(self) -> o.Blanks:
        """[[2]] is a gap for the second word, among the others of its group."""
        words = [*self._element.findall("selectoption"), *self._element.findall("dragbox")]
        labels = [self._markdown(word, "auto") for word in words]
        groups = [text_at(word, "group") for word in words]

        def lifted(gap: re.Match[str]) -> str:
            if not 0 <= (right := int(gap[1]) - 1) < len(words):
                raise LeftOut(f"It has no word for the gap {gap[0]}.")
            among = [n for n, group in enumerate(groups) if group == groups[right]]
            options = (o.Option(labels[n], n == right) for n in among)
            shuffle = self._flag("shuffleanswers", default=True)
            return self._texts.lift(o.Gap(answers.choice(options, shuffle=shuffle)))

        text, count = re.subn(r"\[\[([0-9]{1,4})\]\]", lifted, self._raw(self._stem))
        if not count:
            raise LeftOut("It has no gaps.")
        return self._texts.blanks(self._texts.markdown(text, self._format, self._files(self._stem)))

    def _verdicts(self) -> list[str]:
        """Moodle fills in “Your answer is correct.” and the like, in the author's language."""
        right, partly, wrong = found = [self._field(name) for name in _VERDICTS]
        is_stock = max(map(len, found)) < 60 and SequenceMatcher(None, right, wrong).ratio() > 0.7
        return [] if is_stock and right != wrong else [right, partly, wrong]

    def _unit(self) -> str:
        for unit in self._element.iterfind("units/unit"):
            name = text_at(unit, "unit_name")
            if name and number_in(text_at(unit, "multiplier") or "1") == 1:
                return self._texts.markdown(
                    f"Give your answer in {name}, as a number alone.", "plain"
                )
        return ""

    def _old_picture(self) -> str:
        """Moodle 1.9 kept one apart from the text."""
        if not (address := text_at(self._element, "image")):
            return ""
        content = decoded(text_at(self._element, "image_base64")) or None
        return self._texts.markdown(
            f'<img src="{html.escape(address)}">', "html", lambda _: content
        )

    def _flag(self, name: str, *, default: bool = False) -> bool:
        given = text_at(self._element, name).lower()
        return given in ("true", "1") if given else default

    def _field(self, name: str) -> str:
        return self._markdown(self._element.find(name))

    def _feedback(self, answer: Element) -> str:
        return self._markdown(answer.find("feedback"))

    def _markdown(self, field: Element | None, default: Format | None = None) -> str:
        if field is None:
            return ""
        text = self._raw(field)
        if self._table:
            text = datasets.with_values(text, field, self._table)
        format = format_named(field.get("format", ""), default or self._format)
        return self._texts.markdown(text, format, self._files(field))

    def _raw(self, field: Element | None) -> str:
        if field is None:
            return ""
        return contents(field.find("text")) if len(field) else field.text or ""

    def _files(self, field: Element | None) -> Fetch:
        """A field's own files, and then those of the rest of the question."""

        def fetch(address: str) -> bytes | None:
            path = unquote(address.partition("?")[0]).removeprefix("@@PLUGINFILE@@").strip("/")
            own = [] if field is None else field.findall("file")
            files = [(f, f.get("name", "")) for f in (*own, *self._element.iter("file"))]
            whole = (f for f, name in files if f"{f.get('path', '/')}{name}".strip("/") == path)
            named = (f for f, name in files if name == path.rpartition("/")[2])
            found = next(whole, next(named, None))
            return self._fetch(address) if found is None else decoded(found.text or "")

        return fetch


def _credit(answer: Element) -> float:
    """Early versions gave it as an element, out of 1."""
    if "fraction" in answer.attrib:
        return number_in(answer.get("fraction") or "0") / 100
    return number_in(text_at(answer, "fraction") or "0")


_SINGLE_BY_DEFAULT = ("multichoice", "calculatedmulti")
_KINDS: dict[str, Callable[[_Question], o.Answer]] = {
    **dict.fromkeys([*_SINGLE_BY_DEFAULT, "multichoiceset", "oumultiresponse"], _Question.choice),
    **dict.fromkeys(["numerical", "calculated", "calculatedsimple"], _Question.number),
    **dict.fromkeys(["matching", "match", "ddmatch"], _Question.matching),
    **dict.fromkeys(["cloze", "multianswer"], _Question.cloze),
    **dict.fromkeys(["gapselect", "ddwtos"], _Question.missing_words),
    "truefalse": _Question.true_or_false,
    "shortanswer": _Question.text,
    "essay": _Question.essay,
    "ordering": _Question.order,
}
