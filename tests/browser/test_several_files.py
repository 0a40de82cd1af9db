import pytest
from playwright.sync_api import expect

from gradrill_graders.code.cells import files_in
from tests.support import question_of


@pytest.mark.long
def test_each_file_that_is_opened_replaces_its_own_part_of_the_answer(student, tmp_path):
    solution = question_of("code-transformer-block").parts["a"].answer.solution
    layers, block = files_in(solution).values()
    files = {"layers.py": "from tools import *", "tools.py": layers, "block (1).py": block}
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    student.goto("/problems/code-transformer-block")
    for names in (["layers.py", "tools.py"], ["block (1).py"]):
        with student.expect_file_chooser() as chooser:
            student.get_by_role("button", name="Open a file or notebook").click()
        chooser.value.set_files([tmp_path / name for name in names])
        expect(student.locator(".opener")).to_contain_text(f"Opened {', '.join(names)}.")
    student.get_by_role("button", name="Submit").click()
    expect(student.get_by_role("heading", name="Correct")).to_be_visible()
