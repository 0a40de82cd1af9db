import csv
import io
import json
import zipfile

import pytest

from gradrill.cli.pipeline import files
from gradrill.cli.pipeline.layouts import students_in
from gradrill.cli.pipeline.work import find
from gradrill_graders.verdicts import Unreadable
from tests.support import PCA, UNCENTRED_PCA, pca_that, variant_of

MANIFEST = """
[[problem]]
name = "code-pca"
file = "pca.py"
marks = 6

[[problem]]
name = "conv-shape"
file = "shapes.txt"
marks = 4
variant = 3
"""


COLAB = "from google.colab import drive\ndrive.mount('/content/drive')\n"


def zipped(files):
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return content.getvalue()


def rows(folder):
    with (folder / "marks/marks.csv").open(encoding="utf-8-sig", newline="") as file:
        return {row["student"]: row for row in csv.DictReader(file)}


@pytest.mark.parametrize("packed", [False, True])
@pytest.mark.long
def test_a_class_as_it_really_arrives(here, gradrill, packed):
    shapes = "".join(f"{id}: {key}\n" for id, key in variant_of("conv-shape", 3).keys.items())
    notebook = json.dumps({"cells": [{"cell_type": "code", "source": COLAB + PCA}]})
    work = {
        "Zoë/pca.py": PCA,
        "Zoë/shapes.txt": shapes.encode("utf-16"),
        "Zoë/.ipynb_checkpoints/pca.py": "",
        "deep/hw1/src/PCA (1).ipynb": notebook,
        "own-zip.zip": zipped({"hw\\pca.py": PCA, "__MACOSX/hw/._pca.py": ""}),
        "smith_LATE_1234_56345_pca-1.py": UNCENTRED_PCA,
        "smith_LATE_1234_56346_shapes.txt": shapes,
        '=HYPERLINK("x")/pca.py': "",
        "binary/pca.py": bytes(range(256)),
        "bomb/pca.py": "#" * (10 * 2**20 + 1),
        "crash/pca.py": pca_that("import os; os._exit(0)"),
        "escape.zip": zipped({"../pca.py": PCA}),
        "broken.zip": b"PK\3\4",
        "two/a/pca.py": PCA,
        "two/b/pca.py": UNCENTRED_PCA,
        "other-variant/shapes.txt": "# gradrill variant 4\n" + shapes,
        ".DS_Store": "",
        "roster.csv": "",
        "nothing/.gitkeep": "",
        "stub/pca.py": variant_of("code-pca").parts[0].starter,
        "stub/Copy of pca.ipynb": notebook,
        "Bo Li_77_assignsubmission_file_pca.py": PCA,
        "Bo Li_77_assignsubmission_file_/shapes.txt": shapes,
        "both/pca.py": PCA,
        "both/old/pca.py": UNCENTRED_PCA,
        "data/data.zip": zipped({"x.csv": ""}),
        "data/hw.zip": zipped({"pca.py": PCA}),
    }
    work = {f"in/export/{name}": content for name, content in work.items()}
    folder = here({"gradrill.toml": MANIFEST})
    here({"in": zipped({name[3:]: text for name, text in work.items()})} if packed else work)
    result = gradrill("grade-class", "gradrill.toml", "in")
    assert result.returncode == 0, result
    found = rows(folder)
    assert {name: row["total"] for name, row in found.items() if row["total"] != "0"} == {
        "Zoë": "10",
        "deep": "6",
        "stub": "6",
        "both": "6",
        "data": "6",
        "Bo Li_77": "10",
        "own-zip": "6",
        "smith_1234": "4",
    }
    assert (found["crash"]["code-pca"], found["crash"]["conv-shape"]) == ("0", "")
    for student, cause in {
        '\'=HYPERLINK("x")': "empty",
        "binary": "not a text file",
        "bomb": "limit of 10 MiB",
        "escape": "outside itself",
        "broken": "not a zip",
        "nothing": "no file called",
        "both": "and not old/pca.py",
        "two": "More than one file",
        "other-variant": "3 was set",
    }.items():
        assert cause in found[student]["notes"]
    assert "No mark for bomb on code-pca" in result.stdout
    assert len(list(folder.glob("marks/feedback/*"))) == len(found) == 17
    assert "not centred" in (folder / "marks/feedback/smith_1234.txt").read_text()
    assert "Name a new folder" in gradrill("grade-class", "gradrill.toml", "in").stderr


def test_with_one_problem_any_name_will_do_but_no_link(here, gradrill):
    folder = here(
        {
            "in/ada.py": PCA,
            "in/ben/src/homework.py": PCA,
            "in/ben/helper.py": "x = 1",
            "in/cat/notes.md": "",
        }
    )
    (folder / "in/cat/code-pca.py").symlink_to(folder / "in/ada.py")
    gradrill("grade-class", "code-pca", "in")
    assert {name: row["code-pca"] for name, row in rows(folder).items()} == {
        "ada": "1",
        "ben": "1",
        "cat": "",
    }


@pytest.mark.parametrize(
    ("paths", "students"),
    [
        (["marks.csv", "a/b/ada/pca.py", "a/b/ben/pca.py"], ["ada", "ben"]),
        (["ada/pca.py", "ada/helper.py"], ["ada"]),
        (["hw/ada_pca.py", "hw/ben_pca.py"], ["ada_pca", "ben_pca"]),
        (["hw_2024_01_ada.py", "hw_2024_02_ben.py"], ["hw_2024_01_ada", "hw_2024_02_ben"]),
        (
            ["x/submission_1/pca.py", "x/submission_metadata.yml"],
            ["Ada a@example.org (submission_1)"],
        ),
    ],
)
def test_students_are_neither_merged_nor_invented(here, paths, students):
    metadata = "submission_1:\n  :submitters:\n  - :name: Ada\n    :email: a@example.org\n"
    assert list(students_in(here(dict.fromkeys(paths, metadata)), ["pca.py"])[0]) == students


def test_one_problems_file_is_never_taken_for_anothers(here):
    found = files.in_folder(here({"q1/answer.py": "1", "kernel_pca.py": "2"}))
    names = ["q1/answer.py", "q2/answer.py", "pca.py", "kernel_pca.py"]
    works = [find(found, name, names, None, guess=False) for name in names]
    assert [work and work.code for work in works] == ["1", None, None, "2"]


def test_a_fault_leaves_the_total_open(here, gradrill):
    folder = here({"in/ada.py": PCA, "broken.py": "1 / 0"})
    assert gradrill("grade-class", "broken.py", "in").returncode == 3
    assert rows(folder)["ada"]["total"] == ""


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "not a zip"),
        (zipped({}), "no submissions"),
        (zipped({"a.py": "", "/etc/b.py": ""}), "outside itself"),
        (zipped({"a/../../b.py": ""}), "outside itself"),
        (zipped({"C:\\b.py": ""}), "outside itself"),
    ],
    ids=range(5),
)
def test_a_bad_zip_is_refused(here, gradrill, content, cause):
    folder = here({"in.zip": content})
    result = gradrill("grade-class", "code-pca", "in.zip")
    assert (result.returncode, cause in result.stderr, (folder / "marks").exists()) == (
        2,
        True,
        False,
    )


def test_a_zip_of_too_many_files_is_refused(monkeypatch):
    monkeypatch.setattr(files, "MAX_FILES", 2)
    with pytest.raises(Unreadable, match="over 2 files"):
        files.in_zip(lambda: io.BytesIO(zipped(dict.fromkeys("abc", ""))))
