"""Who someone is: accounts, passwords, sessions and API tokens."""
