"""Marks submitted code.

1. `listing` reads what was handed in as top-level statements (`cells`, `magics`, `statements`).
2. `needs` picks those that the functions which were asked for need (`names`).
3. `trying` has a student's process run those, and then the tests (`loading`, `execution`).
4. `marking` compares the results, and picks a failing case to show (`comparison`, `choosing`).
5. `explaining` is a job of its own. It names mistakes (`diagnosis`, `lookalikes`), says what the
   failures share (`patterns`) and finds the line (`repair`), by trying `edits` on a `bench`.

Some exercises ask for more than equal results: a score (`held_out`, `scoring`), a distribution
(`sampling`, `inexact`), speed (`timing`) or no `loops`. An answer may have several files
(`modules`), and a value may be a data frame (`tables`, `layout`).

`runner`, `invoking`, `trials`, `imports`, `inert`, `printing`, `messages`, `values` and `tables`
run in the student's process and know no answer. This file imports nothing, to keep it so.
"""
