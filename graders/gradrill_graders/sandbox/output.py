"""What a child prints, kept within bounds and divided among its replies."""

from collections import deque

from gradrill_graders.sandbox.wire import PAGE_BREAK

KEPT_OUTPUT_BYTES = 4000  # at each end of a page


def shortened(text: str) -> str:
    """Several pages as one, within the same bounds. One page is left as it is."""
    if len(text) <= 2 * KEPT_OUTPUT_BYTES + 100:
        return text
    note = f"[... cut: the output limit is {2 * KEPT_OUTPUT_BYTES:,} bytes ...]"
    return f"{text[:KEPT_OUTPUT_BYTES]}\n{note}\n{text[-KEPT_OUTPUT_BYTES:]}"


class Output:
    """Keeps the start and the end of each page. Only as many breaks count as are expected."""

    def __init__(self) -> None:
        self.breaks_expected = 0
        self._pages: deque[str] = deque()
        self._kept = bytearray()
        self._cut = 0

    def add(self, chunk: bytes) -> None:
        *ended, rest = chunk.split(PAGE_BREAK, self.breaks_expected)
        self.breaks_expected -= len(ended)
        for piece in ended:
            self._keep(piece)
            self._pages.append(self._turn_page())
        self._keep(rest)

    def take(self) -> str:
        """The next page, or as much of it as there is."""
        return self._pages.popleft() if self._pages else self._turn_page()

    def _keep(self, piece: bytes) -> None:
        self._kept += piece
        if (surplus := len(self._kept) - 2 * KEPT_OUTPUT_BYTES) > 0:
            del self._kept[KEPT_OUTPUT_BYTES : KEPT_OUTPUT_BYTES + surplus]
            self._cut += surplus

    def _turn_page(self) -> str:
        if not self._kept:
            return ""
        if self._cut:
            limit = 2 * KEPT_OUTPUT_BYTES
            note = f"\n[... {self._cut:,} bytes cut: the output limit is {limit:,} bytes ...]\n"
            self._kept[KEPT_OUTPUT_BYTES:KEPT_OUTPUT_BYTES] = note.encode()
        text = self._kept.decode(errors="replace").replace("\0", "\N{REPLACEMENT CHARACTER}")
        self._kept, self._cut = bytearray(), 0
        return text
