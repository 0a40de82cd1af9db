"""Reads each chain as a claim, learning the student's names on the way. It uses no values."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from gradrill_graders.answers.maths import algebra, calculus, printing
from gradrill_graders.answers.maths.indices import as_array
from gradrill_graders.answers.maths.names import Vocabulary
from gradrill_graders.answers.maths.text import BREAK
from gradrill_graders.answers.maths.tokens import names_in
from gradrill_graders.answers.maths.tree import Node
from gradrill_graders.answers.notations import NUMPY
from gradrill_graders.answers.statements import definitions, showing
from gradrill_graders.answers.working import lines, notation
from gradrill_graders.answers.working.glossary import Glossary, Label, label_in
from gradrill_graders.answers.working.lines import Chain, Piece
from gradrill_graders.answers.working.sides import Side, Style, read_side
from gradrill_graders.answers.working.task import Task
from gradrill_graders.reports import WorkedLine
from gradrill_graders.verdicts import Unreadable

EQUALITIES = ("=", ":=")
_EINSTEIN = re.compile(r"(?i)einstein|summation convention|repeated ind")
_AT = re.compile(r"(?s)(.*?)[ \u2063.]*\|_\{[^{}=]*=([^=]+)\}|(\w+'{0,2})\((.+)\)")
_DUMMY = re.compile(r"(?:∂|[^\W\d]'?)\((-?)([^\W\d_])\)")


@dataclass(eq=False)
class Claim:
    """A chain, with those of its sides that could be read."""

    chain: Chain
    vocabulary: Vocabulary
    sides: list[Side] = field(default_factory=list)
    errors: list[tuple[Piece, Unreadable]] = field(default_factory=list)
    label: Label | None = None  # the new name that it starts with
    named: Node | None = None  # that name, once it is defined
    at: Node | None = None  # the value of the variable, as in L'(0)
    general: bool = False  # it starts with nothing that the question defines, so may be any rule


class Reading:
    def __init__(self, typed: str, task: Task):
        self.task, self.glossary = task, Glossary(task)
        self.script = lines.split(typed, task.vocabulary)
        self.style = Style(
            bool(NUMPY.search(typed)), self._has_differentials(), bool(_EINSTEIN.search(typed))
        )
        self.unreadable: dict[int, Unreadable] = {}
        self.passed_over: set[int] = set()  # lines that cite a rule in symbols of its own
        self._formulas: dict[int, dict[tuple[int, int], str]] = {}

        chains, claims = self.script.chains, {}
        for place, chain in enumerate(chains):
            for later in _serving(chains, place):
                claim = None if later in claims else self._claim(later, chains[later])
                if claim and claim.label and not claim.errors:
                    claims[later] = self._accept(claim)
            if place not in claims:
                claims[place] = self._accept(self._claim(place, chain))
        self.claims = [claim for _, claim in sorted(claims.items()) if claim.sides]

    def lines(self) -> tuple[WorkedLine, ...]:
        """How each line was read."""
        shown = []
        for passage in self.script.passages:
            formulas = self._formulas.get(passage.lines[0].number)
            for line in passage.lines:
                worked = WorkedLine(line.number, "read" if formulas else "words", line.typed)
                if error := self.unreadable.get(line.number):
                    at = min(max((error.position or 0) - line.start, 0), len(line.typed))
                    worked = replace(
                        worked, status="unreadable", message=error.message, position=at
                    )
                elif formulas and line is passage.lines[0]:
                    worked = replace(worked, latex=showing.typeset(passage.text.chars, formulas))
                shown.append(worked)
        return tuple(shown)

    def _has_differentials(self) -> bool:
        """Whether there is a side such as dL or d(xᵀx)."""
        objective = re.escape(self.task.objective or "L")
        pattern = re.compile(rf"d[ {BREAK}]?{objective}|d{BREAK}?{notation.GROUP}")
        heads = (chain.pieces[0].text.chars for chain in self.script.chains)
        return bool(self.task.variable) and any(map(pattern.fullmatch, heads))

    # One chain

    def _claim(self, place: int, chain: Chain) -> Claim:
        claim = self._attempt(place, chain, self.glossary)
        if claim.errors or (claim.label and claim.label.arguments):
            head = notation.spelt(chain.pieces[0].text, claim.vocabulary).chars
            found = (match[2] for match in _DUMMY.finditer(head))
            known = claim.vocabulary
            if letter := next(
                (c for c in found if known.spellings.get(c) not in known.extents), ""
            ):
                other = self._attempt(place, chain, self.glossary.with_dummy(letter))
                return claim if other.errors else other
        return claim

    def _attempt(self, place: int, chain: Chain, glossary: Glossary) -> Claim:
        vocabulary, (head, *rest) = glossary.vocabulary, chain.pieces
        claim = Claim(chain, vocabulary)
        claim.general = not names_in(head.text, vocabulary) & vocabulary.derived
        first = self._first(claim, head)
        ranges = first.node.indices if first else None
        for piece in rest:
            try:
                claim.sides.append(read_side(piece, vocabulary, self.style, ranges))
            except Unreadable as error:
                claim.errors.append((piece, error))
        label = None if chain.headless or claim.at else label_in(head.text)
        relation = rest[0].relation if rest else ""
        if label and relation in EQUALITIES and self._is_new(label, first, claim):
            claim.label, claim.errors = label, [e for e in claim.errors if e[0] is not head]
            self._imply(claim, label, place)
        elif first:
            claim.sides.insert(0, first)
            if chain.headless and (not self.task.solution or chain.mood == "guessed"):
                self._head_with_find(claim)
        return claim

    def _first(self, claim: Claim, head: Piece) -> Side | None:
        vocabulary, task = claim.vocabulary, self.task
        at = _AT.fullmatch(head.text.chars) if task.objective else None
        if at and (at[1] or vocabulary.spellings.get(at[3].rstrip("'")) == task.objective):
            called = at[3] and (at[3] in vocabulary.spellings and vocabulary.spellings[at[3]])
            parts = (head.text.cut(*at.span(n)) for n in ((1, 2) if at[1] else (3, 4)))
            try:
                side, value = (
                    read_side(replace(head, text=part), vocabulary, self.style) for part in parts
                )
            except Unreadable:
                pass
            else:
                fits = value.node.extent == vocabulary.extents[task.variable]
                elsewhere = task.variable not in calculus.names(value.node)
                if called not in vocabulary.functions and (at[1] or (fits and elsewhere)):
                    claim.at = value.node if fits and elsewhere else None
                    return side
        try:
            return read_side(head, vocabulary, self.style)
        except Unreadable as error:
            claim.errors.append((head, error))
            return None

    def _is_new(self, label: Label, first: Side | None, claim: Claim) -> bool:
        """Whether the first side gives a name to the others, rather than making a claim."""
        vocabulary, stated = claim.vocabulary, claim.chain.mood in ("let", "where")
        if first is None:
            return vocabulary.spellings.get(label.stem) not in vocabulary.functions
        node, name = first.node, calculus.name_in(first.node)
        known = label.whole in vocabulary.spellings or label.stem in vocabulary.spellings
        if not known:  # it has been read as a product or a constant, as dz or e would be
            usual = not self.style.differentials and self.glossary.usual_meaning(label)
            simple = not any(part.op in calculus.DERIVATIVES for part in calculus.within(node))
            greek = node.op == "constant" or node.op == "filled"
            numbered = node.op == "pick" and not node.indices and _differs(node, claim.sides)
            return simple and bool(usual or greek or numbered or (stated and node.op == "pick"))
        if self.glossary.is_own(name):  # a program gives one name to several things in turn
            again = any(name in calculus.names(side.node) for side in claim.sides[:1])
            redefined = claim.chain.mood == "let" or (again and self.style.numpy)
            return redefined and not any(algebra.whole_number(s.node) == 0 for s in claim.sides)
        if name in vocabulary.sizes or label.stem in vocabulary.rows:
            return stated or (name in vocabulary.sizes and _differs(node, claim.sides))
        return (
            claim.chain.mood == "let" and name != self.task.variable and _differs(node, claim.sides)
        )

    def _imply(self, claim: Claim, label: Label, place: int) -> None:
        """Heads the claim with what its label usually means, unless that is plainly not so."""
        usual = self.glossary.usual_meaning(label)
        if not usual or not claim.sides or claim.chain.mood in ("let", "where"):
            return
        later = (piece for chain in self.script.chains[place + 1 :] for piece in chain.pieces[1:])
        if label.stem == "H" and any("H" in piece.text.chars for piece in later):
            return
        value = claim.sides[0].node
        entry = set(label.places) == value.indices.keys() and as_array(value, label.places)
        fits = entry and entry.extent in (usual.extent, usual.extent.transposed)
        if fits or value.misfit or algebra.whole_number(value) == 0:
            implied = replace(claim.chain.pieces[0], span=(0, 0))
            claim.sides.insert(0, Side(implied, usual))

    def _head_with_find(self, claim: Claim) -> None:
        """A formula that is given for nothing in particular is given for the answer."""
        first, find = claim.sides[0], self.task.find
        bare = first.node.op in ("name", "number") or first.node.extent != find.extent
        if claim.chain.mood == "guessed" and bare:
            claim.sides.clear()
            return
        first.piece = replace(first.piece, relation="=")
        claim.sides.insert(0, Side(replace(first.piece, span=(0, 0)), find))

    # What it leaves behind

    def _accept(self, claim: Claim) -> Claim:
        chain = claim.chain
        if claim.label and claim.sides:
            try:
                self._define(claim, claim.label)
            except Unreadable as error:
                claim.errors.append((chain.pieces[0], error))
        for piece, problem in claim.errors:
            if self._names_the_value(claim, piece):
                self._show(piece, showing.written(piece.text.chars))
            elif chain.mood == "guessed" or (len(chain.pieces) == 1 and piece.relation == ""):
                self._blame_if_related(piece, problem)
            elif self._is_excused(claim, piece):
                self.passed_over.add(piece.line)
                self._show(piece, showing.written(piece.text.chars, grey=True))
            else:
                self.unreadable.setdefault(self._line_of(piece, problem), problem)
        for side in claim.sides:
            latex = printing.latex(side.node, claim.vocabulary)
            if claim.at and side is claim.sides[0]:
                latex = rf"\left.{latex}\right|_{{{printing.latex(claim.at, claim.vocabulary)}}}"
            self._show(side.piece, latex + r" + \mathrm{const}" * side.constant)
        return claim

    def _define(self, claim: Claim, label: Label) -> None:
        glossary, head = self.glossary, claim.chain.pieces[0]
        self._show(head, showing.written(head.text.chars))
        if claim.vocabulary is not glossary.vocabulary:  # its argument is a dummy
            body = claim.sides[0]
            definition = definitions.Definition(label.whole, parameter=label.arguments)
            glossary.vocabulary = definitions.with_function(
                glossary.vocabulary, definition, body.piece.text, body.node
            )
            return
        worked = (s for s in claim.sides if not calculus.has_derivative(s.node))
        value = next((s for s in worked if algebra.whole_number(s.node) != 0), claim.sides[0])
        claim.named = glossary.define(label, value.node)

    def _names_the_value(self, claim: Claim, piece: Piece) -> bool:
        """Whether this is a title at either end of a chain, as E[f(x)] is in … = Fᵀp = E[f(x)]."""
        label, pieces = label_in(piece.text), claim.chain.pieces
        if not label or not claim.sides:
            return False
        if piece is pieces[0]:  # as in p(w|D) ∝ …
            return claim.vocabulary.spellings.get(label.stem) not in claim.vocabulary.functions
        if piece is not pieces[-1] or len(claim.sides) < 2:
            return False
        titled = re.search(r"[(\[]", piece.text.chars) and not re.match("[a-z]{3}", label.stem)
        if not titled and not re.fullmatch(r"[^\W\d](?:_.*)?", label.whole):
            return False
        try:
            self.glossary.define(label, claim.sides[-1].node)
        except Unreadable:
            return False
        return True

    def _is_excused(self, claim: Claim, piece: Piece) -> bool:
        pieces = claim.chain.pieces
        if not any(each.relation in (*EQUALITIES, "∝") for each in pieces):
            return True
        aside = claim.chain.mood in ("cited", "supposed") or (claim.chain.worded and piece.hedged)
        return aside and claim.general and piece.passage == pieces[0].passage

    def _blame_if_related(self, piece: Piece, error: Unreadable) -> None:
        """An unclosed bracket can hide the relation that makes a line an equation."""
        if "=" in piece.text.chars:
            self.unreadable.setdefault(piece.line, error)

    def _line_of(self, piece: Piece, error: Unreadable) -> int:
        [passage] = (p for p in self.script.passages if p.lines[0].number == piece.passage)
        begun = (line.number for line in passage.lines if line.start <= (error.position or 0))
        return max(begun, default=piece.line)

    def _show(self, piece: Piece, latex: str) -> None:
        if piece.span != (0, 0):
            self._formulas.setdefault(piece.passage, {})[piece.span] = latex


def _serving(chains: Sequence[Chain], place: int) -> Iterator[int]:
    """The places of the "where" chains that come with this one. Each is offered twice, as it may
    use one that comes before or after it."""
    if chains[place].mood == "where":
        return
    end, passage = place + 1, chains[place].pieces[-1].passage
    while (
        end < len(chains)
        and chains[end].mood != "where"
        and chains[end].pieces[0].passage <= passage
    ):
        end += 1
    start = end
    while end < len(chains) and chains[end].mood == "where":
        end += 1
    if start < place + 4:
        yield from [*reversed(range(start, end)), *range(start, end)]


def _differs(node: Node, sides: Sequence[Side]) -> bool:
    return bool(sides) and not sides[0].node.misfit and sides[0].node.extent != node.extent
