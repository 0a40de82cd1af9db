"""The guide to teaching with others does what it says."""

import os

import pytest

from tests.support import Server, examples, program, run


@pytest.mark.long
def test_its_script_runs(data, tmp_path):
    program("curl"), program("jq")
    with Server(data) as server:
        token = server.token("author@example.org", "instructor")
        environment = os.environ | {"GRADRILL_TOKEN": token, "GRADRILL_URL": server.url}
        (script,) = examples("teaching-team.md", "sh")
        result = run("-eo", "pipefail", "-c", script, command="bash", cwd=tmp_path, env=environment)
    assert result.returncode == 0, result
    for words in (
        "2099-02-11T10:15:00Z",
        "b@example.org,invited,Wednesday",
        "2099-05-25T08:00:00Z",
    ):
        assert words in result.stdout
    assert "a@example.org" not in result.stdout
