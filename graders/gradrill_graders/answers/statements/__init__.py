"""Reads a whole typed answer: formulas, and the relations and words that join them.

    Let r = y - p,  so  dL/db = sum_i r_i x_i = X^T r,  where p = s(Xb)
    `-- chain --'       `----------- chain ----------'  `---- aside ---'
    `--- step --'       `---------------------- step ------------------'

`grammar` gives this tree. A statement is a list of steps, a step is a list of chains, and a chain
is a list of sides joined by relations. The tree says nothing of which part is the answer, and its
sides are still text, as a side such as P(A|x) need not be made of the question's symbols.

`conclusion` then finds the one formula that is marked. It is the last side of the last step's main
chain, and never depends on the key, so offering several answers cannot help. On the way,

    reader        reads the sides of each chain
    steps         checks those before the last, and refuses a rival answer
    asked         knows the quantity that is asked for from others that are given values
    definitions   gives the answer's own names, such as r, their values
    titles        knows a label from a formula, and which indices a label runs over
    entries       puts labelled entries, such as p_1 = 0.2, p_2 = 0.8, in their places
    words         says which words can be passed over, and which change the meaning

Each side is read by the package `maths`. Two sides that are both read make a `Link`, which the kind
of answer must check. The rest is not marked, and `showing` puts it in grey in the preview.
A derivation of many lines belongs to the package `working`, which uses `definitions`, `words` and
`showing`.
"""

from gradrill_graders.answers.statements.asked import Called
from gradrill_graders.answers.statements.conclusion import Conclusion, conclude
from gradrill_graders.answers.statements.reader import Link, Notation

__all__ = ["Called", "Conclusion", "Link", "Notation", "conclude"]
