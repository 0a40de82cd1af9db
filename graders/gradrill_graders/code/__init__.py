"""Marks submitted code.

1. `listing` reads what was handed in as top-level statements (`cells`, `magics`, `statements`).
2. `needs` picks those that the functions which were asked for need (`names`).
3. `trying` has a student's process run those, and then the tests (`loading`, `execution`).
4. `marking` compares the results and explains them (`comparison`, `diagnosis`, `choosing`).

`runner`, `imports`, `inert`, `printing`, `messages` and `values` run in the student's process and
know no answer. This file imports nothing, to keep it so.
"""
