"""The grammar of one formula.

A term is kept as a flat list of factors and operators, as its grouping depends on spacing and on
shapes; `terms` groups it. The parser is LALR, so its time is linear, and it resolves a conflict
by reading on: `2^3^2` groups to the right and `ln(x)` is a call.
"""

from collections.abc import Iterator
from typing import Any

from lark import Lark, Token, Transformer, UnexpectedToken
from lark.lexer import Lexer

from gradrill_graders.answers.maths import limits
from gradrill_graders.answers.maths.tree import Syntax
from gradrill_graders.verdicts import Unreadable

GRAMMAR = """
?start: group
group: OPEN (row (SEMICOLON row)*)? CLOSE
fence: FENCE row CLOSE
row: sum (COMMA sum)*
?sum: term (SIGN term)*
?term: SIGN* factor (OPERATOR SIGN* factor | factor)*
?factor: postfix | head | series | by

head: FUNCTION SUBSCRIPT? (POWER exponent)?
series: SERIES SUBSCRIPT? (POWER exponent)? SIGN?
by: BY group

?postfix: atom
    | postfix POWER exponent -> power
    | postfix MARK -> mark
    | postfix SUBSCRIPT -> subscript
    | postfix METHOD group -> method
?exponent: indexed
    | SIGN exponent -> term
    | indexed POWER exponent -> power
?indexed: atom
    | indexed SUBSCRIPT -> subscript

?atom: simple | fence
    | head group -> call
    | FRACTION simple simple -> fraction
?simple: NUMBER | NAME | CONSTANT | DERIVATIVE | ELLIPSIS | group

%declare NUMBER NAME CONSTANT FUNCTION SERIES FRACTION METHOD SIGN OPERATOR POWER MARK SUBSCRIPT
%declare DERIVATIVE BY ELLIPSIS OPEN FENCE CLOSE COMMA SEMICOLON
"""
_PUNCTUATION = ("OPEN", "FENCE", "CLOSE", "COMMA", "SEMICOLON")


class _Scanned(Lexer):
    """Hands lark the tokens that `tokens` and `layout` have made."""

    def __init__(self, configuration: object):
        pass

    def lex(self, tokens: Any) -> Iterator[Token]:  # type: ignore[override]
        return (Token(token.kind, token, place) for place, token in enumerate(tokens))


class _Builder(Transformer[Token, Syntax]):
    def __default__(self, rule: str, children: list[Token | Syntax], meta: object) -> Any:
        if rule.startswith("_"):  # one of lark's own lists, which it splices into the parent
            return super().__default__(rule, children, meta)  # type: ignore[no-untyped-call]
        found = [child.value if isinstance(child, Token) else child for child in children]
        first = found[0]
        parts = tuple(part for part in found if part.kind not in _PUNCTUATION)
        depth = 1 + max((part.depth for part in parts), default=0)
        if depth > 2 * limits.MAX_DEPTH:
            raise Unreadable(limits.TOO_DEEP, position=first.position)
        return Syntax(str(rule), first.text, first.position, first.gap, parts, depth)


def parser_for(grammar: str) -> Lark:
    """A parser that takes a list of tokens and gives their Syntax."""
    return Lark(
        grammar, parser="lalr", lexer=_Scanned, transformer=_Builder(), maybe_placeholders=False
    )


_PARSER = parser_for(GRAMMAR)


def parse(tokens: list[Syntax]) -> Syntax:
    try:
        syntax: Syntax = _PARSER.parse(tokens)  # type: ignore[assignment]
    except UnexpectedToken as error:
        place = error.token.start_pos or 0
        raise _explain(tokens[place - 1], tokens[place]) from None
    return syntax


def _explain(before: Syntax, token: Syntax) -> Unreadable:
    if token.kind in ("COMMA", "SEMICOLON") and before.kind in _PUNCTUATION:
        return Unreadable("An entry is missing here.", position=token.position)
    if before.kind in ("SIGN", "OPERATOR", "POWER"):
        return Unreadable(f"Something is missing after {before.text}.", position=before.position)
    if before.kind == "FUNCTION":
        return Unreadable(
            f"Write {before.text}(…), with what it applies to.", position=token.position
        )
    if token.kind == "CLOSE":
        return Unreadable("Something is missing here.", position=token.position)
    return Unreadable("Something is missing before this.", position=token.position)
