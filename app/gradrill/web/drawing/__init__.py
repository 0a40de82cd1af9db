"""A problem's figures, drawn as SVG. matplotlib is slow to load, so import these when needed."""
