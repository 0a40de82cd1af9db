"""Gradrill as an LTI 1.3 tool, inside a learning platform such as Canvas, Moodle or Open edX."""
