"""Writes an outline as an ordinary problem file. Its text appears only in strings and comments."""

import re
from collections.abc import Sequence

from gradrill.catalogue import outlines as o
from gradrill.catalogue.literals import Call, Name, Passage, comment, functions_in, statement

_AUTHORING = {"Generator", "Parameters", "Part", "Problem", "Question"}
_DRAW = """@problem.draw
def draw(rng: Generator) -> Parameters:
    return VARIANTS[rng.integers(len(VARIANTS))]"""


def source_of(outline: o.Outline) -> str:
    problem = Call(
        "Problem",
        outline.title,
        topic=outline.topic,
        minutes=outline.minutes,
        kind=None if outline.kind == "by-hand" else outline.kind,
        difficulty=None if outline.difficulty == "medium" else outline.difficulty,
        source=outline.source or None,
    )
    answers = [_answer(part.answer) for part in outline.parts]
    names = ["answer"] if len(answers) == 1 else [f"answer_{n + 1}" for n in range(len(answers))]
    parts = [
        Call("Part", Passage(part.prompt), Name(name), marks=_unless(1, part.marks))
        for part, name in zip(outline.parts, names, strict=True)
    ]
    question = Call(
        "Question",
        Passage(outline.statement),
        parts,
        hints=list(map(Passage, outline.hints)) or None,
        solution=Passage(outline.solution) or None,
    )
    head = [statement("problem = ", problem)]
    blocks = []
    if outline.variants:
        remarks = map(comment, outline.remarks)
        head.append("\n".join([*remarks, statement("VARIANTS = ", outline.variants)]))
        blocks.append(_DRAW)
    body = [statement(f"{name} = ", answer, 1) for name, answer in zip(names, answers, strict=True)]
    ask = f"@problem.ask\ndef ask({'**drawn' * bool(outline.variants)}) -> Question:"
    blocks.append("\n".join([ask, *body, statement("return ", question, 1)]))
    authoring = _AUTHORING - (set() if outline.variants else {"Generator", "Parameters"})
    imports = [_import("answers", set(functions_in(answers))), _import("authoring", authoring)]
    return "\n\n\n".join(["\n\n".join(["\n".join(imports), *head]), *blocks]) + "\n"


def without_placeholders(markdown: str) -> str:
    """So that `<<x>>` is shown as it is. A word joiner shows as nothing, in prose and in code."""
    pieces = re.split(r"(`+[^`]*`+|\\.)|(\$\$[^$]+\$\$|\$[^$]+\$)", markdown)
    return "".join(
        re.sub("<(?=<)", "< ", re.sub(">(?=>)", "> ", piece))
        if place % 3 == 2
        else re.sub(r"<(?=<)|>(?=>)", "\\g<0>\N{WORD JOINER}", piece)
        for place, piece in enumerate(pieces)
        if piece
    )


def _import(module: str, names: set[str]) -> str:
    ordered = [Name(name) for name in sorted(names)]
    lead = f"from gradrill_graders.{module} import "
    written = statement(lead, Call("", *ordered))
    return written if "\n" in written else written.replace("(", "").replace(")", "")


def _answer(answer: o.Answer) -> Call:
    match answer:
        case o.Choice():
            return _choice(answer)
        case o.TrueFalse():
            return Call(
                "TrueFalse", answer.holds, right=answer.right or None, wrong=answer.wrong or None
            )
        case o.Number():
            return _any_of([(_number(value), value) for value in answer.values], answer.otherwise)
        case o.Text():
            return _text(answer)
        case o.Matching():
            pairs = [Call("Pair", p.item, p.answer, *_given(p.feedback)) for p in answer.pairs]
            return Call("Matching", pairs, distractors=answer.distractors or None)
        case o.Blanks():
            return Call("Blanks", [p if isinstance(p, str) else _gap(p) for p in answer.pieces])
        case o.Order():
            return Call("Order", [Call("Step", step) for step in answer.steps])
        case o.Expression():
            return Call("Expression", answer.key, answer.symbols)
        case o.Prose():
            points = [Call("Point", p.text, marks=_unless(1, p.marks)) for p in answer.points]
            return Call("Prose", Passage(answer.model), points)


def _choice(choice: o.Choice) -> Call:
    several_right = sum(option.credit >= 1 for option in choice.options) > 1

    def written(option: o.Option) -> Call:
        if choice.many:
            holds, has_share = option.credit > 0, choice.weighted and option.credit != 0
        else:
            holds = option.credit >= 1
            has_share = several_right if holds else option.credit > 0
        return Call(
            "true" if holds else "false",
            option.text,
            *_given(option.feedback),
            share=option.credit if has_share else None,
            last=option.last or None,
        )

    return Call(
        "Choice",
        list(map(written, choice.options)),
        many=choice.many or None,
        none=False if choice.many else None,
        shuffle=_unless(True, choice.shuffle),
    )


def _number(value: o.Value) -> Call:
    if value.up_to is not None:
        return Call("Number.between", value.number, value.up_to)
    if not (value.absolute or value.relative) and 0 in (value.absolute, value.relative):
        return Call("Number", _figure(value.number), exact=True)
    absolute = _figure(value.absolute) if value.absolute else None
    return Call(
        "Number", _figure(value.number), absolute=absolute, tolerance=value.relative or None
    )


def _figure(number: float | o.Drawn) -> float | Name:
    return Name(statement("drawn", [number.name])) if isinstance(number, o.Drawn) else number


def _text(text: o.Text) -> Call:
    def written(*wordings: o.Wording) -> Call:
        texts = (wording.text for wording in wordings)
        return Call("Text", *texts, case=text.case or None, wildcards=text.wildcards or None)

    if not text.otherwise and all(w.credit == 1 and not w.feedback for w in text.wordings):
        return written(*text.wordings)
    return _any_of([(written(wording), wording) for wording in text.wordings], text.otherwise)


def _any_of(answers: Sequence[tuple[Call, o.Value | o.Wording]], otherwise: str) -> Call:
    if len(answers) == 1 and not (otherwise or answers[0][1].feedback):
        return answers[0][0]
    alternatives = [
        Call("Alternative", key, share=_unless(1, its.credit), explanation=its.feedback or None)
        for key, its in answers
    ]
    return Call("AnyOf", alternatives, otherwise=otherwise or None)


def _gap(gap: o.Gap) -> Call:
    answer = _answer(gap.answer)
    return answer if gap.weight == 1 else Call("Gap", answer, weight=gap.weight)


def _unless(default: float, value: float) -> float | None:
    return None if value == default else value


def _given(text: str) -> list[str]:
    return [text] if text else []
