import subprocess
import sys

import pytest

from benchmarks.mock_platform import INSTRUCTOR, LEARNER, ROLE
from gradrill.lms.messages import Someone

ASSISTANT = f"{ROLE}/Instructor#TeachingAssistant"


@pytest.mark.parametrize(
    ("roles", "role"),
    [
        ([INSTRUCTOR, ASSISTANT], "assistant"),
        ([LEARNER, ASSISTANT], "assistant"),
        (
            [LEARNER, "http://purl.imsglobal.org/vocab/lis/v2/institution/person#Instructor"],
            "student",
        ),
        (["http://purl.imsglobal.org/vocab/lis/v2/system/person#Administrator"], None),
        ([f"{ROLE}/Learner#Instructor", LEARNER], "student"),
        (["Instructor"], "instructor"),
        (["https://elsewhere.example.org/#Instructor"], None),
    ],
)
def test_a_role_is_the_one_in_the_course(roles, role):
    assert Someone(subject="1", roles=roles).role == role


def test_an_odd_name_or_address_turns_nobody_away():
    someone = Someone(subject=7, roles=[], name=None, given_name="A\n" * 500, email="nobody")
    assert (someone.subject, someone.email, len(someone.full_name)) == ("7", "", 199)


@pytest.mark.long
def test_a_server_starts_without_the_libraries_that_only_a_platform_needs():
    code = """
import sys, gradrill.server.application, gradrill.server.runtime
print(*{"joserfc", "httpx2"} & sys.modules.keys())
"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "\n"
