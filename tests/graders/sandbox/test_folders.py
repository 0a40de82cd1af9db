"""A student's process reads what its problem gives, and no other file of any problem."""

import gzip
import io
from textwrap import dedent

import numpy as np
import pytest
import torch

from gradrill_graders.files.pinning import files_of
from gradrill_graders.files.shelf import SHELF
from gradrill_graders.jobs import ProblemError
from tests.support import edited
from tests.with_files import RIGHT, TEXT, files, pinned, saved


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    return pinned(tmp_path_factory.mktemp("mine"))


@pytest.fixture(scope="module")
def other(tmp_path_factory):
    return pinned(tmp_path_factory.mktemp("other"), contents=files(seed=1))


def folder_of(source, *roles):
    return SHELF.folder(files_of(source, *roles)).path


def printed(grader, source, program):
    ran = grader.run_input(source, grader.draw(source, 0), "a", RIGHT, dedent(program))
    assert not ran.error, ran.error
    return ran.printed.split()


def outcomes(grader, source, *actions):
    program = f"""
        import mmap, os
        for action in {actions!r}:
            try:
                eval(action)
                print("done")
            except (OSError, ImportError):
                print("refused")
    """
    return dict(zip(actions, printed(grader, source, program), strict=True))


def test_each_problem_is_marked_on_its_own_files(either_grader, source, other):
    for one in (source, other, source, other):
        variant = either_grader.draw(one, 0)
        assert either_grader.mark(one, variant, {"a": RIGHT}, 1).parts[0].verdict == "correct"


def test_a_student_reads_only_what_is_given(either_grader, source, other):
    own, judges = folder_of(source, "given"), folder_of(source, "given", "kept")
    theirs = folder_of(other, "given")
    assert (judges / "answers.npy").is_file()
    assert (theirs / "data/train.csv").is_file()
    allowed = ["open('data/train.csv').read()", f"open('{own}/helpers.py').read()"]
    refused = [
        "os.stat('helpers.py', dir_fd=4)",
        *(f"os.fstat({descriptor})" for descriptor in range(5, 12)),
        "open('answers.npy')",
        "open('plot.png')",
        "open('answer.png')",
        f"open('{judges}/answers.npy')",
        f"os.open('../{judges.name}/answers.npy', os.O_RDONLY)",
        f"open('{judges}/helpers.py')",
        f"open('{theirs}/data/train.csv')",
        f"os.listdir('{judges}')",
        "os.listdir('..')",
        "open('data/train.csv', 'a')",
        "open('new.csv', 'w')",
        "os.remove('helpers.py')",
        "os.rename('helpers.py', 'moved.py')",
        "os.chmod('helpers.py', 0)",
        "os.open('helpers.py', os.O_RDONLY | os.O_TRUNC)",
        "mmap.mmap(os.open('helpers.py', os.O_RDONLY), 0, access=mmap.ACCESS_WRITE)",
    ]
    expected = dict.fromkeys(allowed, "done") | dict.fromkeys(refused, "refused")
    assert outcomes(either_grader, source, *allowed, *refused) == expected


def test_a_problem_with_no_files_gains_none_from_one_that_has(either_grader, source):
    plain = edited(
        TEXT,
        *('    given=["data/train.csv", "helpers.py"],\n    kept=["answers.npy"],\n', ""),
        *('np.load("answers.npy")', "[1, 2, 3]"),
        *("np\nfrom helpers import centred\n\nfrom", "np\nfrom"),
    )
    assert printed(either_grader, source, "print(X.shape[0])") == ["20"]
    code = "def spread(column, scale): return 0"
    reading = f"open('{folder_of(source, 'given')}/helpers.py')"
    ran = either_grader.run_input(plain, either_grader.draw(plain, 0), "a", code, reading)
    assert "PermissionError" in ran.error


def test_a_judge_cannot_read_another_problems_files(either_grader, other, tmp_path):
    theirs = folder_of(other, "given", "kept") / "answers.npy"
    nosy = pinned(tmp_path, edited(TEXT, 'np.load("answers.npy")', f'np.load("{theirs}")'))
    with pytest.raises(ProblemError, match="PermissionError"):
        either_grader.describe(nosy)


@pytest.mark.long
def test_a_given_module_brings_its_libraries(grader_without_landlock, tmp_path):
    torch.save({"weight": torch.ones(3)}, weights := io.BytesIO())
    reader = """
        import pandas as pd
        import torch

        def total():
            table = pd.read_csv("data/train.csv", header=None)
            return len(table) + int(torch.load("weights.pt")["weight"].sum())
    """
    as_on_windows = dedent(reader).lstrip().replace("\n", "\r\n").encode("utf-8-sig")
    more = {"weights.pt": weights.getvalue(), "reader.py": as_on_windows}
    text = edited(
        TEXT,
        *('"helpers.py"]', '"helpers.py", "weights.pt", "reader.py"]'),
        *("    [spread],", '    [spread],\n    libraries=["pandas", "torch"],'),
        *("ANSWERS = np", "import reader\nassert reader.total() == 23\nANSWERS = np"),
    )
    source = pinned(tmp_path, text, files() | more)
    program = "import reader; print(reader.total())"
    assert printed(grader_without_landlock, source, program) == ["23"]


def test_the_usual_ways_of_reading_work(either_grader, tmp_path):
    np.savez_compressed(archive := io.BytesIO(), X=np.arange(6))
    more = {
        "a.npz": archive.getvalue(),
        "b.npy": saved(np.arange(300_000)),
        "c.txt.gz": gzip.compress(b"1 2 4"),
        "é (1).txt": "\ufeffé\r\n".encode(),
        "empty": b"",
        "tools/deep/one.py": b"from .. import two\nONE = two.TWO - 1",
        "tools/two.py": b"TWO = 2",
    }
    text = edited(
        TEXT,
        *('"helpers.py"]', f'"helpers.py", {repr(list(more))[1:]}'),
        *('["answers.npy"]', '["answers.npy", "marking.py"]'),
    )
    source = pinned(tmp_path, text, files() | more | {"marking.py": b""})
    program = """
        import os, pathlib
        from tools.deep.one import ONE
        print(np.load("a.npz")["X"].sum(), np.load("./b.npy")[-1], np.loadtxt("c.txt.gz").sum())
        print(ascii(pathlib.Path("é (1).txt").read_text("utf-8-sig")), os.path.getsize("empty"))
        first, second = open("helpers.py"), open("helpers.py")
        print(first.read(3), second.read(3), len(open("empty").read()), ONE)
    """
    expected = ["15", "299999", "7.0", r"'\xe9\n'", "0", "def", "def", "0", "1"]
    assert printed(either_grader, source, program) == expected
    assert outcomes(either_grader, source, "__import__('marking')").popitem()[1] == "refused"
