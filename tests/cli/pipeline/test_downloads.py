"""A class's work under the names that Canvas, Moodle and file managers give it."""

from pathlib import Path

import pytest

from gradrill.cli.pipeline import files
from gradrill.cli.pipeline.layouts import students_in
from gradrill.cli.pipeline.work import find
from tests.cli.pipeline.test_classes import rows, zipped
from tests.support import variant_of

DOWNLOADS = Path(__file__).with_name("downloads")


@pytest.mark.parametrize(
    ("download", "students"),
    [
        ("canvas-anonymous.zip", {"anon_qW3rT": ("", ""), "anon_Zx81c": ("", "LATE")}),
        (
            "canvas-resub.zip",
            {"lindqvistoda_40211": ("40211", ""), "okaforbem_40212": ("40212", "")},
        ),
    ],
)
def test_each_student_of_a_download_has_one_row(gradrill, tmp_path, download, students):
    assert gradrill("grade-class", DOWNLOADS / "two.toml", DOWNLOADS / download).returncode == 0
    found = rows(tmp_path)
    assert {name: (row["canvas_id"], row["late"]) for name, row in found.items()} == students
    assert [row["total"] for row in found.values()] == ["2", "2"]


@pytest.mark.parametrize(
    ("paths", "students"),
    [
        ("the_a_team_402_9100_pca.py the_a_team_402_9101_x.py", ["the_a_team_402 402"]),
        ("team_3_402_9100_pca.py team_4_403_9101_pca.py", ["team_3_402 402", "team_4_403 403"]),
        ("team_101_402_9100_pca.py team_101_402_9101_x.py", ["team_101_402 402"]),
        ("team_3_LATE_402_9100_pca.py team_3_LATE_402_9101_x.py", ["team_3_402 402 late"]),
        ("ada_7_52_pca.py ada_7_53_x.py", ["ada_7 7"]),
        ("hw/ada_7_52_a.py hw/ada_7_53_b.py hw/ben_LATE_8_5_c.py", ["ada_7 7", "ben_8 8 late"]),
        ("ada_402_9100_20231234_pca.py", ["ada_402 402"]),
        ("ada_7_9100_20231234_pca.py ada_7_9101_20231234_x.py", ["ada_7 7"]),
        ("ada_402_9100_pca.py ben_403_text.html", ["ada_402 402", "ben_403 403"]),
        ("ada_402_9100_pca.py ada_403_9101_pca.py", ["ada_402 402", "ada_403 403"]),
        ("anon_12345_9_pca.py LATE_anon_1234a_8_pca.py", ["anon_12345", "anon_1234a late"]),
        ("hw_2024_11_ada.py hw_2024_12_ben.py", ["hw_2024_11_ada", "hw_2024_12_ben"]),
        ("ada_2024_11_pca.py ben_2024_11_pca.py", ["ada_2024_11_pca", "ben_2024_11_pca"]),
    ],
)
def test_canvas_names_are_told_apart(here, paths, students):
    found, _ = students_in(here(dict.fromkeys(paths.split(), "")), ["pca.py"])
    assert [
        " ".join(filter(None, [name, student.canvas_id, "late" * bool(student.late)]))
        for name, student in found.items()
    ] == students


@pytest.mark.parametrize(
    "name",
    [
        "pca-3f2a1b4c-9d1e-4c55-8a77-0123456789ab.py",
        "pca_(1).py",
        "pca copy.py",
        "pca copy 2.py",
        "pca - Kopie (2).py",
        "Copy_of_PCA_final.ipynb",
        "pca.ipynb.py",
    ],
)
def test_a_renamed_file_is_found(here, name):
    found = files.in_folder(here({name: "1", "pca_reconstruct.py": "2", "pcas.py": "3"}))
    assert find(found, "pca.py", ["pca.py", "pca-reconstruct.py"], None, guess=False).code == "1"


def test_accents_survive_a_zip_that_does_not_declare_them(here):
    content = zipped({"ZoXX/pca.py": "", "Renée/pca.py": ""}).replace(b"ZoXX", "Zoë".encode())
    assert list(students_in(here({"in.zip": content}) / "in.zip", ["pca.py"])[0]) == [
        "Renée",
        "Zoë",
    ]


def test_a_close_name_beats_a_loose_one(here):
    found = files.in_folder(here({"pca (1).py": "1", "pca_tests.py": "2"}))
    assert find(found, "pca.py", ["pca.py"], None, guess=False).code == "1"


@pytest.mark.parametrize("code", ["q4.py", "q4-1.py"])
def test_the_two_halves_of_an_answer_stay_together(here, code):
    folder = here({f"ada_402_9100_{code}": "code", "ada_402_9101_q4.txt": "typed"})
    (student,) = students_in(folder, ["q4.txt"])[0].values()
    work = find(student.files, "q4.txt", ["q4.txt"], variant_of("tripos-q4").parts, guess=True)
    assert (work.code, work.typed, work.passed_over) == ("code", "typed", ())
