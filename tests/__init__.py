"""A regular package, since one of the development libraries installs a `tests` of its own."""
