"""A synthetic course to look around in. Its answers are made up, and its marks are real."""
