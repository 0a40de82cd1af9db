"""A class: its instructors, its students and the private problems that it may practise."""
