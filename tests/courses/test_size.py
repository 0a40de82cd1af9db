"""What one student's extra time, or one page of marks, costs does not grow with the class."""

from contextlib import contextmanager
from datetime import timedelta

import pytest
from sqlalchemy import event

from benchmarks.large_course import fill_marks
from gradrill.base.database import now
from gradrill.base.settings import Settings
from gradrill.cli.common import open_database
from gradrill.courses.schemas import MemberChange
from gradrill.reports.exports import export
from gradrill.reports.gradebook import gradebook
from gradrill.work.enrolment import roster
from tests.classroom import ok, rows_of
from tests.pages import parsed

pytestmark = [pytest.mark.long, pytest.mark.database("sqlite")]


@contextmanager
def counting(database):
    """Statements, and the tens of steps that SQLite takes for them, which grow with rows read."""
    cost = {"statements": 0, "steps": 0}

    def step():
        cost["steps"] += 1

    def before(connection, *_):
        cost["statements"] += 1
        connection.connection.set_progress_handler(step, 10)

    event.listen(database.engine, "before_cursor_execute", before)
    yield cost
    event.remove(database.engine, "before_cursor_execute", before)
    database.engine.dispose()


@pytest.fixture
def database(data):
    """With no server on it, whose timers would be counted too."""
    with open_database(Settings(data=data)) as database:
        yield database


def course_of(database, students, assignments):
    """Its teacher, its id, and its first student."""
    teacher, id, _ = fill_marks(database, students, assignments)
    return teacher, id, gradebook(database, teacher, id).students[1]


def test_extra_time_reads_no_other_students_rows(database):
    def cost(*size):
        teacher, id, student = course_of(database, *size)
        with counting(database) as counted:
            roster.change(database, teacher, id, student.id, MemberChange(extra_time=3))
        last = gradebook(database, teacher, id).assignments[-1]
        assert last.over_at == last.closes_at + timedelta(hours=2) > now()
        return counted

    small, many_students, many_assignments = cost(20, 8), cost(600, 8), cost(20, 80)
    assert small["statements"] == many_students["statements"] == many_assignments["statements"]
    assert many_students["steps"] < 1.2 * small["steps"]


def test_a_page_of_marks_reads_only_its_own_rows_and_a_file_reads_them_as_it_goes(database):
    def cost(*size):
        teacher, id, _ = course_of(database, *size)
        book = gradebook(database, teacher, id)
        with counting(database) as counted:
            assert len(book.page(1)) == 100
        return book, counted

    (_, small), (book, large) = cost(100, 4), cost(1100, 4)
    assert large["statements"] == small["statements"]
    assert large["steps"] < 1.2 * small["steps"]
    with counting(database) as first_rows:
        lines = iter(export(book, "csv"))
        next(lines), next(lines)
    with counting(database) as the_rest:
        assert len(list(lines)) == 1099
    assert first_rows["steps"] < the_rest["steps"]


def test_the_gradebook_is_paged_and_searched_and_its_files_are_whole(context, visitor):
    _, id, token = fill_marks(context.database, 25, 200)
    teacher = visitor()
    teacher.headers["Authorization"] = f"Bearer {token}"

    def names(**asked):
        page = teacher.get(f"/courses/{id}/gradebook", params=asked)
        assert len(page.content) < 500_000
        return [cell.text for cell in parsed(page).select("th[scope=row]")]

    pages = [names(page=number) for number in (1, 2, 3, 4)]
    assert list(map(len, pages)) == [10, 10, 5, 0]
    everyone = [name for page in pages for name in page]
    file = teacher.get(f"/api/v1/courses/{id}/gradebook?format=csv")
    assert [row["name"] for row in rows_of(file.text)] == everyone == sorted(set(everyone))
    assert len(ok(teacher.get(f"/api/v1/courses/{id}/gradebook"))["students"]) == 25
    assert names(search="00023, ETUDIANT") == names(search="u00023") == ["Étudiant 00023"]
    assert names(search="%") == []
