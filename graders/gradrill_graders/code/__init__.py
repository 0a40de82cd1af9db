"""Marks submitted code.

`runner`, `plotting`, `printing`, `messages` and `values` run in the student's process and know no
answer. Everything else runs in the judge. This file imports nothing, to keep it so.
"""
