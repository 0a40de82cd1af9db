import re

# Whatever could steer a terminal, reverse what follows, be refused by XML, or be a file name's
# undecodable byte.
_UNPRINTABLE = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)
# CI runners obey a line of the log that starts with ::, or has ##[ or ##vso[ anywhere.
_COMMAND = re.compile(r"^([^\S\n]*:)(?=:)|(#)(?=#(?:vso)?\[)", re.MULTILINE)


def printable(text: str) -> str:
    """A user's text, made safe for a terminal or a pipeline's log."""
    return _COMMAND.sub(r"\g<0> ", _UNPRINTABLE.sub("\N{REPLACEMENT CHARACTER}", text))
