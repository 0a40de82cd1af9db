"""Reads typed maths and works out its value. Typed text is never run as code.

Reading is a pipeline, and every stage keeps positions in the text as typed:

    text      Unicode, LaTeX and pasted reprs become one plain spelling
    tokens    runs of letters split into the question's own names
    layout    brackets and bars pair up; spaces in a matrix become separators
    grammar   one lark grammar gives the syntax
    meaning   shapes settle what the syntax leaves open (with terms, calls, algebra and indices)

The result is a tree of `Node`s, which `printing` shows and `evaluate` computes. Nothing in this
package sees a key, so neither a refusal nor a preview can reveal one.
"""
