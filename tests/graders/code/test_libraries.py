"""What a problem allows can be imported, or else the fault is ours."""

import importlib
import pkgutil

import pytest

from tests.support import grade, needing

NOT_FOR_USERS = {"conftest", "distutils", "f2py", "tests"}


@pytest.mark.parametrize("library", ["numpy", "scipy"])
def test_every_public_module_imports(grader, library):
    found = {
        module.name for module in pkgutil.iter_modules(importlib.import_module(library).__path__)
    }
    public = [name for name in found - NOT_FOR_USERS if not name.startswith("_")]
    assert len(public) > 10
    result = grade(grader, needing("\n".join(f"import {library}.{name}" for name in public)))
    assert result.verdict == "correct", result


def test_an_allowed_module_that_cannot_load_is_our_fault(grader):
    # It needs tensorboard, which a student's process may not read even where it is installed.
    result = grade(grader, needing("import torch.utils.tensorboard"))
    assert result.verdict == "fault"
    assert "torch.utils.tensorboard, needed on line 2, is allowed" in result.message


def test_a_module_that_does_not_exist_is_the_students_mistake(grader):
    (part,) = grade(grader, needing("import scipy.linalgebra")).parts
    assert (part.verdict, part.line) == ("unreadable", 2)
