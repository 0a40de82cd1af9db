"""The one account of marks: `tally` reads a history, and `ledger` alone changes one."""
