"""Small quiz files, and their problems as a student meets them."""

import io
import zipfile
from html import escape

from gradrill.catalogue.quizzes.reading import read_quiz
from gradrill_graders.checking import text, written
from gradrill_graders.files.pinning import Content, pin
from gradrill_graders.judging.judge import load_afresh


class Asked:
    """One variant of an imported problem, whose texts and key have passed the check's rules."""

    def __init__(self, problem, seed=0):
        self.problem, self.notes = problem, " ".join(problem.notes)
        loaded = load_afresh(problem.source)
        assert loaded.info == problem.info
        self.variant = loaded.variant(seed)
        question = loaded.question(self.variant.parameters)
        assert not [*text.flaws(question), *written.flaws(question, self.variant, seed)]
        (self.part,) = self.variant.parts
        self.statement = self.variant.statement
        self.answer = question.answer("a", self.variant.dealt)

    @property
    def options(self):
        return sorted(option.text for option in self.part.options)

    def check(self, *given):
        """Options are given by their texts, and gaps in their order."""
        offered = [*self.part.options, *(o for gap in self.part.gaps for o in gap.options)]
        ids = {option.text: option.id for option in offered}
        if self.part.gaps:
            lines = (f"{n}: {ids.get(each, each)}" for n, each in enumerate(given, 1))
            return self.answer.check("\n".join(lines))
        return self.answer.check(",".join(ids.get(each, each) for each in given))

    def score(self, *given):
        return round(float(self.check(*given).score), 3)

    def told(self, *given):
        check = self.check(*given)
        return " ".join([*check.notes, *(mistake.message for mistake in check.mistakes)])


def read(file):
    return read_quiz(file if isinstance(file, bytes) else file.encode())


def asked(file, seed=0):
    quiz = read(file)
    assert quiz.left_out == []
    (problem,) = quiz.problems
    return Asked(problem, seed)


def reason(file):
    (omission,) = read(file).left_out
    return omission.reason


def pinned(problem):
    return pin(problem.source, {n: Content.of(data) for n, data in problem.pictures.items()}.get)


def zipped(files, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(data := io.BytesIO(), "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def field(tag, text, more="", **attributes):
    written = "".join(f' {name}="{value}"' for name, value in attributes.items())
    return f"<{tag}{written}><text>{escape(text)}</text>{more}</{tag}>"


def answer(text, fraction=100, feedback="", **settings):
    more = "".join(f"<{name}>{value}</{name}>" for name, value in settings.items())
    return field("answer", text, field("feedback", feedback) + more, fraction=fraction)


def question(kind, text, *rest, name="A name", format="html", files=""):
    stem = field("questiontext", text, files, format=format)
    return f'<question type="{kind}">{field("name", name)}{stem}{"".join(rest)}</question>'


def moodle(*questions):
    return f'<?xml version="1.0" encoding="UTF-8"?>\n<quiz>{"".join(questions)}</quiz>'


def dataset(name, *values, low=1, high=9):
    items = "".join(
        f"<dataset_item><number>{number}</number><value>{value}</value></dataset_item>"
        for number, value in enumerate(values, 1)
    )
    settings = field("name", name) + field("minimum", str(low)) + field("maximum", str(high))
    return (
        f"<dataset_definitions><dataset_definition>{settings}{field('decimals', '1')}"
        f"<dataset_items>{items}</dataset_items></dataset_definition></dataset_definitions>"
    )


def material(text, kind="html"):
    return f'<material><mattext texttype="text/{kind}">{escape(text)}</mattext></material>'


def response(id, *labels, prompt="", cardinality="Single", attributes=""):
    """Each label's text is its id too."""
    if not labels:
        return f'<response_str ident="{id}"><render_fib/></response_str>'
    offered = "".join(
        f'<response_label ident="{label}" {attributes}>{material(label, "plain")}</response_label>'
        for label in labels
    )
    return (
        f'<response_lid ident="{id}" rcardinality="{cardinality}">'
        f"{prompt and material(prompt, 'plain')}<render_choice>{offered}</render_choice>"
        "</response_lid>"
    )


def equal(value, id="r", test="varequal"):
    return f'<{test} respident="{id}">{value}</{test}>'


def condition(tests, score=100, feedback=""):
    earns = f'<setvar action="Set" varname="SCORE">{score}</setvar>' * bool(score)
    shows = f'<displayfeedback linkrefid="{feedback}"/>' * bool(feedback)
    return f"<respcondition><conditionvar>{tests}</conditionvar>{earns}{shows}</respcondition>"


def item(kind, text, responses="", *conditions, more="", id="i", feedback=None, **fields):
    fields = {"question_type": f"{kind}_question" if kind else ""} | fields
    metadata = "".join(
        f"<qtimetadatafield><fieldlabel>{label}</fieldlabel><fieldentry>{entry}</fieldentry>"
        "</qtimetadatafield>"
        for label, entry in fields.items()
    )
    shown = "".join(
        f'<itemfeedback ident="{name}">{material(words)}</itemfeedback>'
        for name, words in (feedback or {}).items()
    )
    return (
        f'<item ident="{id}" title="Question"><itemmetadata><qtimetadata>{metadata}</qtimetadata>'
        f"</itemmetadata><presentation>{material(text)}{responses}</presentation>"
        f"<resprocessing>{''.join(conditions)}</resprocessing>{shown}{more}</item>"
    )


def qti(*items, within='assessment title="Week 1"'):
    return (
        '<questestinterop xmlns="http://www.imsglobal.org/xsd/ims_qtiasiv1p2">'
        f"<{within}>{''.join(items)}</{within.split()[0]}></questestinterop>"
    )


def manifest(*paths):
    resources = (f'<resource type="imsqti_xmlv1p2"><file href="{p}"/></resource>' for p in paths)
    return f"<manifest><resources>{''.join(resources)}</resources></manifest>"
