"""The tables of students' work."""
