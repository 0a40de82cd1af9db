"""Quizzes from Moodle and Canvas, as problem files.

`listing` finds a file's kind, and has `moodle`, `gift` or `qti` list its entries. `reading` turns
each into an outline, with `text` for its words and `answers` for its key, or leaves it out.
"""
