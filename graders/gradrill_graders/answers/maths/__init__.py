"""Reads one typed formula and works out its value. Typed text is never run as code.

Reading is a pipeline, and every stage keeps positions in the text as typed:

    text      Unicode, LaTeX and pasted reprs become one plain spelling
    tokens    runs of letters split into the question's own names (with derivatives and labels)
    layout    brackets and bars pair up; spaces in a matrix become separators
    grammar   a lark grammar gives the syntax
    meaning   shapes settle what the syntax leaves open

`meaning` hands each term to `terms`, each call to `calls` and each subscript to `indices`, and all
of them build nodes with `algebra`. They share a `Scope`, and none of them imports `meaning`. In a
working, `calculus` adds derivatives and means, and doubtful notation is read in each possible way.

The result is a tree of `Node`s, which `printing` shows and `evaluate` computes. Nothing in this
package sees a key, so neither a refusal nor a preview can reveal one. Whatever joins formulas, such
as =, "where" or a few words, belongs to the package `statements`, which is built on this one.
"""
