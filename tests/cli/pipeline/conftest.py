import json

import pytest

from tests.support import run


@pytest.fixture
def here(tmp_path):
    """Writes files into the folder that commands are run in."""

    def write(files):
        for name, content in files.items():
            (path := tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path

    return write


@pytest.fixture
def gradrill(tmp_path):
    return lambda *words, **options: run(*words, cwd=tmp_path, **options)


@pytest.fixture
def lines(gradrill):
    def graded(*words, **options):
        result = gradrill(*words, "--format", "json", **options)
        return result.returncode, [json.loads(line) for line in result.stdout.splitlines()]

    return graded
