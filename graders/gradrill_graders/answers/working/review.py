"""Goes through a working that has been read, and says what it found of each line."""

from dataclasses import replace

from gradrill_graders.answers.maths import algebra, printing
from gradrill_graders.answers.maths.tree import Node
from gradrill_graders.answers.working import agreement, forms, slips
from gradrill_graders.answers.working.ending import Ending
from gradrill_graders.answers.working.judging import Judge
from gradrill_graders.answers.working.links import CITED, Link
from gradrill_graders.answers.working.method import Method
from gradrill_graders.answers.working.reading import EQUALITIES, Reading
from gradrill_graders.answers.working.scenes import Scenes
from gradrill_graders.answers.working.worlds import Undecided
from gradrill_graders.reports import LineStatus, WorkedLine
from gradrill_graders.verdicts import Diagnosis

_WORST_FIRST = ("false", "undecided", "follows", "aside", "true")


class Review:
    def __init__(self, reading: Reading, in_terms_of: set[str] | None):
        self.reading = reading
        self.scenes = Scenes(reading.task, reading.glossary.definitions)
        self.judge, self.ending = Judge(self.scenes), Ending(self.scenes, in_terms_of)
        self.links: list[Link] = []
        for claim in reading.claims:
            links = list(self.judge.links(claim))
            self.ending.note(claim, links)
            self.judge.asides.finished = self.ending.reached
            self.links += links
        self.method = Method(self.ending, self.links)
        self.links.sort(key=lambda link: link.line)
        self.undecided = [link for link in self.links if link.finding == "undecided"]
        self.first_false = next((link for link in self.links if link.finding == "false"), None)
        self.slip: Diagnosis | None = None
        if self.first_false:
            self._follow_through(self.first_false)
        elif turned := self._transposed_end():
            self.slip = slips.TRANSPOSED_END
            self.first_false = replace(turned, finding="false", message=self.slip.message)
            self.links[self.links.index(turned)] = self.first_false

    def _transposed_end(self) -> Link | None:
        """A derivative may be laid out either way until it is given as the answer."""
        ending, free, key = self.ending, self.scenes.free, self.reading.task.key
        if ending.reached or ending.unwanted or not ending.offers:
            return None
        end = ending.offers[-1]
        link = next((k for k in self.links if any(node is end for node in k.nodes)), None)
        if not link or link.finding != "true" or end.misfit:
            return None
        slopes = (side.node for side in link.claim.sides if forms.is_derivative(side.node))
        claimed = any(agreement.same(free, slope, key) for slope in slopes)  # not its transpose
        return link if claimed and agreement.same(free, algebra.transpose(end), key) else None

    def _follow_through(self, first: Link) -> None:
        """Only the first slip is pointed at."""
        task, scenes = self.reading.task, self.scenes
        solved = task.solution and first.before is not first.after and self._is_solving(first)
        if first.relation in EQUALITIES or first.before is first.after:
            scene = scenes.solved if solved else scenes.free
            self.slip = slips.slip(scene, first.before.node, first.after.node)
        answer = self._own_answer()
        false = {first.claim: first}
        for place, link in enumerate(self.links):
            if link is first:
                unequal = "The two sides are not equal" + " at the solution" * bool(solved) + "."
                said = unequal if link.relation in EQUALITIES else "This does not hold."
                link = replace(link, message=self.slip.message if self.slip else said)
            elif link.finding == "true" and link.claim in false and link.line > first.line:
                link = replace(link, finding="follows")
            elif link.finding == "false":
                if self._follows(link, list(false.values())[-4:], answer):
                    link = replace(link, finding="follows")
                else:
                    link = link.aside(f"This is not judged until line {first.line} is right.")
                false.setdefault(link.claim, link)
            self.links[place] = link

    def _is_solving(self, link: Link) -> bool:
        self.judge.asides.finished = False
        try:
            return self.judge.may_be_solved(link)
        except Undecided:
            return False

    def _follows(self, link: Link, false: list[Link], answer: Node | None) -> bool:
        """Whether it holds if the false lines are believed, or at the student's own answer."""
        beliefs = {}
        for claim in (each.claim for each in false):
            given = (side.node for side in reversed(claim.sides) if side.line < link.line)
            value = next((node for node in given if not agreement.is_zero(node)), claim.head)
            alike = value.extent == claim.head.extent and not value.misfit
            if alike and value.indices.keys() <= claim.head.indices.keys():
                beliefs[printing.plain(claim.head)] = value

        def believed(node: Node) -> Node | None:
            named = node.op in ("name", "pick", "derivative")
            return beliefs.get(printing.plain(node)) if named else None

        scenes = self.scenes
        before, after = (forms.rewritten(node, believed) for node in link.nodes)
        try:
            own = [scenes.given(scenes.free, scenes.task.variable, answer)] if answer else []
            return any(agreement.equal(scene, before, after) for scene in (scenes.free, *own))
        except Undecided:
            return False

    def _own_answer(self) -> Node | None:
        task = self.reading.task
        if not task.solution or task.find.op != "name":
            return None
        usable = (end for end in reversed(self.ending.offers) if not (end.misfit or end.indices))
        return next((end for end in usable if end.extent == task.find.extent), None)

    def lines(
        self, *, undecided: LineStatus = "unchecked", judged: bool = True
    ) -> tuple[WorkedLine, ...]:
        """Unless they are `judged`, they tell no more than a preview, and what is undecided."""
        worst: dict[int, Link] = {}
        for link in sorted(
            self.links, key=lambda k: (_WORST_FIRST.index(k.finding), not k.message)
        ):
            worst.setdefault(link.line, link)
        statuses: dict[str, LineStatus] = {"true": "true", "false": "false", "follows": "follows"}
        statuses |= {"aside": "unchecked", "undecided": undecided}
        lines: list[WorkedLine] = []
        for line in self.reading.lines():
            found = worst.get(line.number)
            if line.status == "unreadable" and found and found.finding == "false":
                line = replace(line, message=f"{line.message} What can be read of it is false.")
            elif line.status != "read" or not (judged or (found and found.finding == "undecided")):
                pass
            elif found and (found.finding != "true" or line.number not in self.reading.passed_over):
                line = replace(line, status=statuses[found.finding], message=found.message)
            elif line.number in self.reading.passed_over:
                line = replace(line, status="unchecked", message=CITED)
            elif not line.latex and lines and lines[-1].status != "true":
                line = replace(line, status="unchecked")  # it carries on the line above
            else:
                line = replace(line, status="true")  # a definition
            lines.append(line)
        return tuple(lines)
