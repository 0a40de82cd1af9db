"""What Canvas and Moodle say about a file by the name that they give it in a class's download."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from gradrill.cli.pipeline.naming import likeness

_MOODLE = re.compile(r"(?P<student>.+_\d+)_assignsubmission_(?:file_?)?(?P<own>.*)")
# The file's id and its own name; or the page that stands for work that was typed in or linked to.
_UPLOAD = r"_(?:(?P<file>[1-9]\d*)_(?P<own>.+)|(?:text|link)\.html)"
_ANONYMOUS = re.compile(rf"(?P<late>LATE_)?(?P<student>anon_[A-Za-z0-9]{{5}}){_UPLOAD}")
_AFTER_NAME = rf"(?P<late>_LATE|_late)?_(?P<id>[1-9]\d*){_UPLOAD}"
_NAMED = re.compile(rf"(?P<name>.{{1,255}}?){_AFTER_NAME}")
_NUMBERED_GROUP = re.compile(rf"(?P<name>.{{1,255}}?_\d+){_AFTER_NAME}")


@dataclass(frozen=True)
class Upload:
    student: str
    own_name: str  # what the student called it
    canvas_id: str = ""
    late: bool | None = None  # only Canvas says


def uploads(entries: Collection[str], names: Sequence[str]) -> dict[str, Upload]:
    """Those entries of a folder that a platform named. `names` are the files asked for."""
    found, others = {}, []
    for entry in entries:
        if match := _MOODLE.fullmatch(entry):
            found[entry] = Upload(match["student"], match["own"])
        elif match := _ANONYMOUS.fullmatch(entry):
            found[entry] = Upload(match["student"], match["own"] or entry, late=bool(match["late"]))
        else:
            others.append(entry)
    students = list(_by_student(others))
    is_download = _is_download([match for matches in students for match in matches], names)
    for matches in students:
        if is_download or any(map(_has_long_ids, matches)):
            for match in matches:
                student, own_name = f"{match['name']}_{match['id']}", match["own"] or match.string
                found[match.string] = Upload(student, own_name, match["id"], bool(match["late"]))
    return found


def _by_student(entries: Sequence[str]) -> Iterator[list[re.Match[str]]]:
    """In team_3_402_9100_pca.py, the name ends in a number or else the file's own starts with one.

    It is the former if the next number is the same for several files, and so is no file's id, or
    if the first is too short to be a likely id.
    """
    grouped = defaultdict(list)
    for match in filter(None, map(_NAMED.fullmatch, entries)):
        grouped[match["name"], match["id"]].append(match)
    for matches in grouped.values():
        again = list(filter(None, (_NUMBERED_GROUP.fullmatch(m.string) for m in matches)))
        is_group = (
            len(again) == len(matches)
            and {match["id"] for match in again} == {match["file"] for match in matches}
            and len({match["id"] for match in again}) == 1
            and (len(matches) > 1 or not _has_long_ids(matches[0]))
        )
        yield again if is_group else matches


def _has_long_ids(match: re.Match[str]) -> bool:
    return len(match["id"]) >= 3 and len(match["file"] or "") >= 4


def _is_download(matches: Sequence[re.Match[str]], names: Sequence[str]) -> bool:
    """Short ids could be dates, as in hw_2024_11_ada.py, so they must behave as Canvas's do."""
    files = [match["file"] for match in matches if match["file"]]
    owners = {(match["name"], match["id"]) for match in matches}
    if len(set(files)) < len(files) or len({id for _, id in owners}) < len(owners):
        return False
    own_names = (PurePosixPath(match["own"] or "") for match in matches)
    return len({name for name, _ in owners}) > 1 or any(
        likeness(own, name) for own in own_names for name in names
    )
