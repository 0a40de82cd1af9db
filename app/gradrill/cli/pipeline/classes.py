"""Marks many students' work, or all of one student's."""

import os
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache

from gradrill.cli.pipeline.files import Files, in_zip
from gradrill.cli.pipeline.layouts import Student
from gradrill.cli.pipeline.marking import Marker, Result
from gradrill.cli.pipeline.naming import likeness
from gradrill_graders.verdicts import Unreadable

_THREADS = len(os.sched_getaffinity(0)) + 1 if hasattr(os, "sched_getaffinity") else 1
_MAX_ZIPS = 5


def mark_all(
    markers: Sequence[Marker], students: Mapping[str, Student]
) -> Iterator[tuple[str, list[Result]]]:
    """In order, on all cores, holding only a few students' results at a time."""
    under_way: deque[tuple[str, Future[list[Result]]]] = deque()
    with ThreadPoolExecutor(_THREADS) as threads:
        for name, student in students.items():
            under_way.append((name, threads.submit(list, mark_one(markers, student.files))))
            if len(under_way) > 8 * _THREADS:
                first, results = under_way.popleft()
                yield first, results.result()
        yield from ((name, results.result()) for name, results in under_way)


def mark_one(markers: Sequence[Marker], files: Files, *, guess: bool = True) -> Iterator[Result]:
    """With `guess`, the work for a lone problem may be in a file of any name."""
    names = [marker.entry.file for marker in markers]
    unpacked: Callable[[], Files] = cache(lambda: _with_zips_opened(files, names))
    for marker in markers:
        yield marker.mark_among(unpacked, names, guess=guess and len(names) == 1)


def _with_zips_opened(files: Files, names: Sequence[str]) -> Files:
    """Only if something is missing, since a zip beside the work is likely to be data."""
    zips = [file for file in files if file.suffix.lower() == ".zip"]
    loose = [file for file in files if file not in zips]
    if all(any(likeness(file, name) for file in loose) for name in names):
        return files
    opened = dict(files)
    for archive in zips[:_MAX_ZIPS]:
        try:
            opened |= {archive / inner: open_ for inner, open_ in in_zip(files[archive]).items()}
        except Unreadable:
            if len(files) == 1:  # it is all that there is, so say why it is no use
                raise
    return opened
