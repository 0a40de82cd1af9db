"""Whose is each file, in a folder or zip as a learning platform exports it."""

import re
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path, PurePosixPath

from gradrill.pipeline.files import Files, Opener, in_folder, in_zip, read_text
from gradrill.pipeline.work import ANSWERS, CODE, likeness
from gradrill_graders.verdicts import Unreadable

_HANDED_IN = (*CODE, ANSWERS, ".zip")
_NOT_WORK = {"readme.txt", "requirements.txt"}
_GRADESCOPE = PurePosixPath("submission_metadata.yml")
# Moodle and Canvas put the student, and an id of theirs, before the file's own name.
_PREFIXED = re.compile(
    r"(?P<who>.+)(?P<id>_\d+)_assignsubmission_.*"
    r"|(?P<name>[^_]+)(?:_LATE|_late)?(?P<number>_\d{3,})_\d{4,}_.+"
)


def students_in(path: Path, names: Sequence[str]) -> tuple[dict[str, Files], list[str]]:
    """Each student's files, and the files that are nobody's. `names` are those asked for."""
    files, passed_over = in_folder(path) if path.is_dir() else in_zip(path), []
    while True:
        strays = {file: files.pop(file) for file in list(files) if not _owner(file)}
        passed_over += [str(file) for file in strays if file != _GRADESCOPE]
        if _GRADESCOPE in strays or not _is_wrapped(files, names):
            break
        files = {PurePosixPath(*file.parts[1:]): open_ for file, open_ in files.items()}
    known = _submitters(strays[_GRADESCOPE]) if _GRADESCOPE in strays else {}
    students: dict[str, Files] = defaultdict(dict)
    for file, open_ in files.items():
        owner = _owner(file)
        inner = file.parts[1:] if len(file.parts) > 1 and owner == file.parts[0] else file.parts
        students[known.get(owner, owner)][PurePosixPath(*inner)] = open_
    if not students:
        raise Unreadable("There are no submissions in it.")
    return dict(sorted(students.items(), key=lambda item: item[0].casefold())), passed_over


def _owner(file: PurePosixPath) -> str:
    if prefixed := _PREFIXED.fullmatch(file.parts[0]):
        return "".join(filter(None, prefixed.groups()))
    if len(file.parts) > 1:
        return file.parts[0]
    return file.stem * (file.suffix.lower() in _HANDED_IN and file.name.lower() not in _NOT_WORK)


def _is_wrapped(files: Files, names: Sequence[str]) -> bool:
    """Whether all is in one folder, which is round a class and is not one student's own."""
    if len({file.parts[0] for file in files}) != 1 or any(len(file.parts) < 2 for file in files):
        return False
    direct = [file for file in files if len(file.parts) == 2 and not _PREFIXED.fullmatch(file.name)]
    # Several that fit one name, as ada_pca.py and ben_pca.py do, are several students'.
    is_own = any(sum(bool(likeness(file, name)) for file in direct) == 1 for name in names)
    return not is_own and not _PREFIXED.fullmatch(next(iter(files)).parts[0])


def _submitters(metadata: Opener) -> dict[str, str]:
    """Gradescope's folders are numbered, and this file of its says whose each is."""
    import yaml

    named = {}
    with suppress(Unreadable, yaml.YAMLError, AttributeError, KeyError, TypeError):
        for folder, about in yaml.load(read_text(metadata), yaml.BaseLoader).items():
            people = (" ".join([who[":name"], who[":email"]]) for who in about[":submitters"])
            named[folder] = f"{'; '.join(people)} ({folder})"
    return named
