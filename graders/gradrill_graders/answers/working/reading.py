"""Reads each chain as a claim, learning the student's names on the way. It uses no values."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice

from gradrill_graders.answers.maths import algebra, calculus, printing
from gradrill_graders.answers.maths.indices import as_array
from gradrill_graders.answers.maths.names import Vocabulary
from gradrill_graders.answers.maths.text import BREAK
from gradrill_graders.answers.maths.tokens import names_in
from gradrill_graders.answers.maths.tree import Length, Node
from gradrill_graders.answers.notations import NUMPY
from gradrill_graders.answers.statements import definitions, showing
from gradrill_graders.answers.working import notation, prose
from gradrill_graders.answers.working.chains import Chain, Piece, split
from gradrill_graders.answers.working.glossary import Glossary, Label, label_in
from gradrill_graders.answers.working.sides import Side, Style, read_side
from gradrill_graders.answers.working.task import DIRECTION, DUMMY, Task
from gradrill_graders.reports import WorkedLine
from gradrill_graders.verdicts import Unreadable

EQUALITIES = ("=", ":=")
_EINSTEIN = re.compile(r"(?i)einstein|summation convention|repeated ind")
_ARGUMENT = re.compile(r"(?:∂|[^\W\d]'?)\(-?([^\W\d_])\)")
_PROBABILITY = re.compile(r"(?<![a-z])(?:[pPN]|Pr)(?:_\w)?\((?:[^()|;]|\([^()]*\))+[|;][^|]*?\)")
_DENSITY = re.compile(r"(?<![a-z])p\(")
_ANY_VECTOR = "vuhaδε"


@dataclass(eq=False)
class Claim:
    """A chain, with those of its sides that could be read."""

    chain: Chain
    vocabulary: Vocabulary
    sides: list[Side] = field(default_factory=list)
    errors: list[tuple[Piece, Unreadable]] = field(default_factory=list)
    label: Label | None = None  # the new name that it starts with
    named: Node | None = None  # that name, once it is defined
    general: bool = False  # it starts with nothing that the question defines, so may be any rule

    @property
    def head(self) -> Node:
        return self.sides[0].node


class Reading:
    def __init__(self, typed: str, task: Task):
        self.task, self.glossary = task, Glossary(task)
        self.script = split(typed, task.vocabulary)
        self.style = Style(
            bool(NUMPY.search(typed)), self._has_differentials(), bool(_EINSTEIN.search(typed))
        )
        self.unreadable: dict[int, Unreadable] = {}
        self.passed_over: set[int] = set()  # lines in symbols that the question lacks
        self._formulas: dict[int, dict[tuple[int, int], str]] = {}

        self._claims: dict[int, Claim] = {}
        chains = self.script.chains
        for place, chain in enumerate(chains):
            self._define_early(_serving(chains, place))
            if place not in self._claims:
                claim = self._claim(place, chain)
                # A name may be defined just after it is used, even without a "where".
                if claim.errors and self._define_early(range(len(chains))[place + 1 : place + 3]):
                    claim = self._claim(place, chain)
                self._claims[place] = self._accept(claim)
        claims = (claim for _, claim in sorted(self._claims.items()))
        self.claims = [claim for claim in claims if len(claim.sides) > 1 or claim.named]

    def _define_early(self, places: Iterable[int]) -> bool:
        """Takes those of these chains that define a name and can be read already."""
        known = len(self._claims)
        for place in (place for place in places if place not in self._claims):
            chain = self.script.chains[place]
            claim = self._claim(place, chain) if label_in(chain.pieces[0].text) else None
            if claim and claim.label and not claim.errors:
                self._claims[place] = self._accept(claim)
        return len(self._claims) > known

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
            for letter, dummy in islice(self._dummies(claim), 2):
                other = self._attempt(place, chain, self.glossary.with_dummy(letter, dummy))
                fits = not (other.errors or any(side.node.misfit for side in other.sides))
                if fits and (dummy == DUMMY or not other.label):
                    return other
        return claim

    def _dummies(self, claim: Claim) -> Iterator[tuple[str, str]]:
        """Letters that may stand for anything: u in d/du ln u, or v on both sides of vᵀHv = …"""
        known, (head, *rest) = claim.vocabulary, (piece.text for piece in claim.chain.pieces)
        found = [(letter, DUMMY) for letter in _ARGUMENT.findall(notation.spelt(head, known).chars)]
        for letter in _ANY_VECTOR if self.task.variable else "":
            alone = re.compile(rf"(?<![a-z]){letter}(?![a-z])")
            if alone.search(head.chars) and any(alone.search(text.chars) for text in rest):
                found.append((letter, DIRECTION))
        return (each for each in found if known.spellings.get(each[0]) not in known.extents)

    def _attempt(self, place: int, chain: Chain, glossary: Glossary) -> Claim:
        vocabulary, (head, *rest) = glossary.vocabulary, chain.pieces
        claim = Claim(chain, vocabulary)
        claim.general = not names_in(head.text, vocabulary) & vocabulary.derived
        first = self._side(claim, head, None)
        ranges = first.node.indices if first else None
        loosest = ""  # of the relations since the last side that was read
        for piece in rest:
            loosest = loosest if piece.relation in EQUALITIES else piece.relation
            if side := self._side(claim, piece, ranges):
                side.piece, loosest = replace(piece, relation=loosest or piece.relation), ""
                claim.sides.append(side)
        label = None if chain.headless else label_in(head.text)
        relation = rest[0].relation if rest else ""
        if label and relation in EQUALITIES and self._is_new(label, first, claim):
            claim.label, claim.errors = label, [e for e in claim.errors if e[0] is not head]
            self._imply(claim, label, place)
        elif first:
            claim.sides.insert(0, first)
            if chain.headless and (not self.task.solution or chain.mood == "guessed"):
                self._head_with_find(claim)
        return claim

    def _side(self, claim: Claim, piece: Piece, ranges: Mapping[str, Length] | None) -> Side | None:
        try:
            return read_side(piece, claim.vocabulary, self.style, ranges)
        except Unreadable as error:
            claim.errors.append((piece, error))
            return None

    def _is_new(self, label: Label, first: Side | None, claim: Claim) -> bool:
        """Whether the first side gives a name to the others, rather than making a claim."""
        vocabulary, stated = claim.vocabulary, claim.chain.mood in ("let", "where")
        if first is None:
            return vocabulary.spellings.get(label.stem) not in vocabulary.functions
        if vocabulary.spellings.get(label.whole) in self.task.usual:
            return not any(algebra.whole_number(side.node) == 0 for side in claim.sides)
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
        if len(claim.sides) == 1 and not (claim.named or claim.label or claim.errors):
            self.passed_over.add(claim.sides[0].line)  # as in "the first term = w"
        for side in claim.sides:
            latex = printing.latex(side.node, claim.vocabulary)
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
        if (
            piece is pieces[-1]
            and len(claim.sides) > 1
            and prose.is_worded(piece.text.chars, claim.vocabulary)
        ):
            return True  # as in "= variance + bias²"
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
        density = "p" not in claim.vocabulary.spellings and _DENSITY.search(piece.text.chars)
        if density or _PROBABILITY.search(piece.text.chars):
            return True  # the question gives its terms no values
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
