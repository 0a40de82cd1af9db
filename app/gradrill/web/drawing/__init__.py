"""A problem's figures, written as SVG directly.

A figure takes 1 ms this way, and 79 ms with matplotlib. Nearly every student's figures differ, so
no cache helps, and a class of 1,000 would wait over a minute for them while their clocks ran.
"""
