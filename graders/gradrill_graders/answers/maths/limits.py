"""The bounds that keep reading and marking quick without a timer."""

MAX_LENGTH = 1000  # characters
MAX_TOKENS = 400
MAX_MATRIX_LENGTH = 4000
MAX_MATRIX_TOKENS = 1000
MAX_NESTING = 32  # brackets, functions and sums, one inside another
MAX_DEPTH = 80  # levels of a tree, which is walked recursively
MAX_NODES = 2000  # of a tree, once the answer's own definitions are put in
MAX_SIDES = 32  # formulas and labels in one answer
MAX_DEFINITIONS = 8
MAX_INDICES = 3  # in use at once
MAX_ENTRIES = 2500  # of any one value, counting each setting of its indices
MAX_WORK = 450_000  # entries computed, over all sample points
MAX_CONSTANT_WORK = 300_000  # for a formula with no symbols
MAX_EXPONENT = 10_000  # of anything but a plain number

TOO_DEEP = "This is nested too deeply. Simplify it."
TOO_LONG = "This is too long. Simplify it."
TOO_LARGE = "This is too large to work out."
