"""The publishing check: evidence that a problem is sound, gathered over many seeds.

`checker.py` plans the steps and gathers what they find. Each step is done by `inspector.py`, in a
judge's process, with the rules in `text.py`, `written.py` and `coded.py`.
"""
