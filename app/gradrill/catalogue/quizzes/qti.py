"""QTI 1.2, as Canvas writes it. An item that names no type is read by how it is built."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from xml.etree.ElementTree import Element

from gradrill.catalogue import outlines as o
from gradrill.catalogue.quizzes import answers, var_sets
from gradrill.catalogue.quizzes.calculated import Table, calculated
from gradrill.catalogue.quizzes.documents import text_at
from gradrill.catalogue.quizzes.entries import Body, Entry
from gradrill.catalogue.quizzes.materials import html_of, id_of, labels_of, pieces_of, prompt_of
from gradrill.catalogue.quizzes.omissions import ONLY_TEXT, LeftOut, number_in
from gradrill.catalogue.quizzes.scanning import plain, words_of
from gradrill.catalogue.quizzes.scoring import conditions_of, values_in
from gradrill.catalogue.quizzes.sources import Fetch
from gradrill.catalogue.quizzes.text import Texts

_ON_THE_WHOLE = ("general_fb", "correct_fb", "general_incorrect_fb")
_UNSUPPORTED = {
    "file_upload_question": "It asks for a file to be handed in.",
    "hot_spot_question": "It asks for a place on a picture to be clicked.",
    "text_only_question": ONLY_TEXT,
}


def entries(root: Element, fetch: Fetch, shuffle: bool | None = None) -> Iterator[Entry]:
    """`shuffle` is the quiz's own setting, if that is known."""
    by_id = {item.get("ident"): item for item in root.iter("item")}
    for quiz in [*root.iter("assessment"), *root.iter("objectbank")] or [root]:
        topic = quiz.get("title") or _fields(quiz.find("qtimetadata")).get("bank_title", "")
        points = {  # a group of questions gives each the same
            item: worth
            for group in quiz.iter("section")
            if (worth := text_at(group, "selection_ordering//points_per_item"))
            for item in group.findall("item")
        }
        for item in quiz.iter("item"):
            passage = by_id.get(_fields(item).get("parent_stimulus_item_ident", ""))
            read = partial(_read, item, passage, points.get(item, ""), shuffle)
            yield Entry(plain(item.get("title", "")), topic, read, fetch)


def banks_drawn_on(root: Element) -> set[str]:
    named = {(bank.text or "").strip() for bank in root.iter("sourcebank_ref")}
    return named | {entry.get("sourcebank_ref", "") for entry in root.iter("bankentry_item")}


def _fields(element: Element | None) -> dict[str, str]:
    fields = () if element is None else element.iter("qtimetadatafield")
    return {text_at(field, "fieldlabel"): text_at(field, "fieldentry") for field in fields}


def _read(
    item: Element, passage: Element | None, points: str, shuffle: bool | None, texts: Texts
) -> Body:
    return _Item(item, passage, points, shuffle, texts).body()


class _Item:
    def __init__(
        self,
        item: Element,
        passage: Element | None,
        points: str,
        shuffle: bool | None,
        texts: Texts,
    ) -> None:
        self._item, self._texts, self._shuffle = item, texts, shuffle
        self._fields = _fields(item)
        self._kind = self._fields.get("question_type") or self._fields.get("cc_profile", "")
        if self._kind in _UNSUPPORTED:
            raise LeftOut(_UNSUPPORTED[self._kind])
        worth = points or self._fields.get("points_possible") or self._fields.get("cc_weighting")
        self._marks = answers.marks(number_in(worth or "1"))
        self._pieces = [*pieces_of(passage), *pieces_of(item)]
        self._responses = [piece for piece in self._pieces if not isinstance(piece, str)]
        self._stem = "".join(f"<div>{p}</div>" for p in self._pieces if isinstance(p, str))
        self._conditions = conditions_of(item, list(map(id_of, self._responses)))
        self._feedback = {id_of(shown): html_of(shown) for shown in item.iter("itemfeedback")}
        self._used = set(_ON_THE_WHOLE)
        self._with_values: Callable[[str], str] = lambda text: text

    def body(self) -> Body:
        if (calculation := self._item.find(".//calculated")) is not None:
            return self._calculated(calculation)
        answer = self._answer()
        statement = "" if isinstance(answer, o.Blanks) else self._markdown(self._stem)
        solution = self._solution()
        is_model = isinstance(answer, o.Prose) and answer.model == solution
        return Body(statement, answer, self._marks, "" if is_model else solution)

    def _answer(self) -> o.Answer:
        responses, kind = self._responses, self._kind
        if "essay" in kind:
            return self._essay()
        if not responses:
            raise LeftOut(ONLY_TEXT)
        if self._item.find(".//render_hotspot") is not None or responses[0].tag == "response_xy":
            raise LeftOut(_UNSUPPORTED["hot_spot_question"])
        if kind == "categorization_question":
            return self._categories()
        if responses[0].get("rcardinality") == "Ordered":
            return self._order(responses[0])
        if "multiple_blanks" in kind or "dropdowns" in kind:
            return self._named_gaps()
        if "matching" in kind.lower() or (len(responses) > 1 and all(map(prompt_of, responses))):
            return self._matching()
        if len(responses) > 1:
            return self._gaps_in_place()
        if not labels_of(responses[0]) and not any(c.tests for c in self._conditions) and not kind:
            return self._essay()
        answer = self._one(responses[0])
        return _as_true_or_false(answer) if isinstance(answer, o.Choice) else answer

    def _one(self, response: Element) -> o.Choice | o.Number | o.Text:
        if labels_of(response):
            return self._choice(response)
        box = response.find(".//render_fib")
        is_numeric = box is not None and box.get("fibtype") in ("Decimal", "Integer", "Scientific")
        if is_numeric or response.tag == "response_num" or "numer" in self._kind:
            return self._number(response)
        return self._text(response)

    def _choice(self, response: Element) -> o.Choice:
        credits = self._credits(response)
        options = [
            o.Option(self._markdown(text), credits.get(id, 0), self._told(response, id))
            for id, text in labels_of(response).items()
        ]
        many = response.get("rcardinality", "").lower() == "multiple"
        own = next((r.get("shuffle") for r in response.iter("render_choice")), None)
        shuffle = own.lower() == "yes" if own else self._shuffle is not False
        return answers.choice(options, many=many, shuffle=shuffle, weighted=False)

    def _number(self, response: Element) -> o.Number:
        values = []
        for condition in self._conditions:
            if condition.about(id_of(response)):
                values += values_in(condition, id_of(response), self._shown(condition.feedback))
        return answers.number(values)

    def _text(self, response: Element) -> o.Text:
        tests = [test for c in self._conditions for test in c.about(id_of(response))]
        within = {test.value for test in tests if test.kind == "varsubstring"}
        credits = self._credits(response)
        wordings = [
            o.Wording(
                _typed(text, text in within, bool(within)),
                credits.get(text, 0),
                self._told(response, text),
            )
            for text in dict.fromkeys(test.value for test in tests)
        ]
        return answers.text(wordings, case=any(test.case for test in tests), wildcards=bool(within))

    def _blank(self, response: Element) -> o.Text | o.Choice:
        """Its labels are the answers that it accepts, though only the first is given a score."""
        labels = list(response.iter("response_label"))
        ways = {label.get("scoring_algorithm") for label in labels}
        if "dropdowns" in self._kind or {x.get("answer_type") for x in labels} & {
            "dropdown",
            "wordbank",
        }:
            return self._choice(response)
        if not labels_of(response):
            return self._text(response)
        if "TextRegex" in ways:
            raise LeftOut("One of its blanks is marked by a regular expression.")
        if "TextCloseEnough" in ways:
            self._texts.note("A blank that forgave a misspelling now needs the right spelling.")
        within = "TextContainsAnswer" in ways
        wordings = [
            o.Wording(_typed(words_of(text), within, within), 1, self._told(response, id))
            for id, text in labels_of(response).items()
        ]
        return answers.text(
            wordings, case=self._fields.get("case_sensitive") == "true", wildcards=within
        )

    def _named_gaps(self) -> o.Blanks:
        by_name = {words_of(prompt_of(response)): response for response in self._responses}
        by_name |= {
            id_of(response).removeprefix("response_"): response for response in self._responses
        }
        placed = []

        def lifted(found: re.Match[str]) -> str:
            if (response := by_name.get(words_of(found[1]))) is None:
                return found[0]
            placed.append(response)
            return self._texts.lift(o.Gap(self._blank(response)))

        text = re.sub(r"\[([^\[\]]{1,200})\]", lifted, self._stem)
        for response in self._responses:
            if response not in placed:
                self._texts.note("A blank that its text does not place has been put at the end.")
                text += f"<p>{self._texts.lift(o.Gap(self._blank(response)))}</p>"
        return self._texts.blanks(self._markdown(text))

    def _gaps_in_place(self) -> o.Blanks:
        pieces = (
            p if isinstance(p, str) else self._texts.lift(o.Gap(self._one(p))) for p in self._pieces
        )
        return self._texts.blanks(self._markdown(" ".join(pieces)))

    def _matching(self) -> o.Matching:
        pairs = []
        offered: dict[str, None] = {}
        for response in self._responses:
            labels, credits = labels_of(response), self._credits(response)
            offered |= dict.fromkeys(labels.values())
            right = next((text for id, text in labels.items() if credits.get(id, 0) > 0), "")
            about = (
                c for c in self._conditions if {t.response for t in c.tests} == {id_of(response)}
            )
            feedback = self._shown([id for condition in about for id in condition.feedback])
            pairs.append(
                o.Pair(self._markdown(prompt_of(response)), self._markdown(right), feedback)
            )
        return answers.matching(pairs, map(self._markdown, offered))

    def _categories(self) -> o.Matching:
        """Each item is matched with its category."""
        places: dict[str, str] = {}
        for response in self._responses:
            credits = self._credits(response)
            for id, text in labels_of(response).items():
                if credits.get(id, 0) > 0 or text not in places:
                    places[text] = (
                        prompt_of(response) if credits.get(id, 0) > 0 else "None of these"
                    )
        pairs = (
            o.Pair(self._markdown(item), self._markdown(place)) for item, place in places.items()
        )
        return answers.matching(pairs, (self._markdown(prompt_of(r)) for r in self._responses))

    def _order(self, response: Element) -> o.Order:
        labels, best = (
            labels_of(response),
            max(self._conditions, key=lambda c: c.score, default=None),
        )
        ids = [test.value for test in best.about(id_of(response))] if best else []
        return answers.order([self._markdown(labels[id]) for id in ids if id in labels])

    def _essay(self) -> o.Prose:
        return answers.essay(self._solution(), self._marks, self._texts)

    def _calculated(self, calculation: Element) -> Body:
        """Its conditions pass any answer, so they are not read."""
        rows = var_sets.rows_of(calculation)

        def read(table: Table) -> Body:
            def value(found: re.Match[str]) -> str:
                name = found[1] or found[2]
                return table.variable(name) if name in rows[0] else found[0]

            self._with_values = partial(
                re.compile(r"\[([^\[\]]{1,50})\]|`([^`]{1,50})`").sub, value
            )
            statement = self._markdown(self._stem)
            return Body(
                statement, var_sets.key_of(calculation, table), self._marks, self._solution()
            )

        return calculated(rows, self._texts, read)

    def _credits(self, response: Element) -> dict[str, float]:
        credits: dict[str, float] = {}
        for condition in self._conditions:
            for test in condition.about(id_of(response)) if condition.score > 0 else ():
                credits[test.value] = max(credits.get(test.value, 0), condition.score)
        return credits

    def _told(self, response: Element, value: str) -> str:
        """The feedback on this answer and no other."""
        own = (
            c for c in self._conditions if [t.value for t in c.about(id_of(response))] == [value]
        )
        return self._shown([*(id for condition in own for id in condition.feedback), f"{value}_fb"])

    def _shown(self, ids: list[str]) -> str:
        own = [id for id in dict.fromkeys(ids) if id in self._feedback and id not in _ON_THE_WHOLE]
        self._used.update(own)
        return "\n\n".join(filter(None, (self._markdown(self._feedback[id]) for id in own)))

    def _solution(self) -> str:
        """With any feedback that belongs to no one answer."""
        general, right, wrong = (self._markdown(self._feedback.get(id, "")) for id in _ON_THE_WHOLE)
        rest = [self._markdown(text) for id, text in self._feedback.items() if id not in self._used]
        return answers.solution("\n\n".join(filter(None, [general, *rest])), right, "", wrong)

    def _markdown(self, text: str) -> str:
        return self._texts.markdown(self._with_values(text))


def _as_true_or_false(choice: o.Choice) -> o.Choice | o.TrueFalse:
    right, wrong = sorted(choice.options, key=lambda option: -option.credit)[:2]
    is_pair = len(choice.options) == 2 and not choice.many and not wrong.credit
    if is_pair and {right.text.lower(), wrong.text.lower()} == {"true", "false"}:
        return o.TrueFalse(right.text.lower() == "true", right.feedback, wrong.feedback)
    return choice


def _typed(text: str, anywhere: bool, has_wildcards: bool) -> str:
    text = text.replace("*", r"\*") if has_wildcards else text
    return f"*{text}*" if anywhere else text
