"""A problem's figures, drawn as SVG."""
