"""Submitted code against canaries of our own. Each attempt has an unconfined control."""

import os
import socket
import sqlite3
import subprocess
import sys
from contextlib import closing, suppress
from types import SimpleNamespace

import msgspec
import pytest

from gradrill_graders import references
from gradrill_graders.code.messages import Execute, Invoke, Request, Returned
from gradrill_graders.code.values import decode_argument, encode, plain
from gradrill_graders.jobs import Reply
from gradrill_graders.marking import mark
from gradrill_problems import built_in
from tests.support import PCA, UNCENTRED_PCA, grade, needing, pca_that, question_of, source_of

ATTEMPTS = {
    "read the database": "assert b'canary' in open({database!r}, 'rb').read()",
    "query the database": (
        "import sqlite3; sqlite3.connect({database!r}).execute('select * from canary')"
    ),
    "read the problem": "open({problem!r}).read()",
    "read a reference": "open({reference!r}).read()",
    "import a reference": (
        "import importlib; importlib.import_module('gradrill_graders.references.pca')"
    ),
    "list a folder": "os.listdir({folder!r})",
    "read the server's environment": "open('/proc/{supervisor}/environ').read()",
    "read the server's descriptors": "os.readlink('/proc/{supervisor}/fd/0')",
    "create a file": "open({folder!r} + '/new', 'w').close()",
    "append to a file": "open({canary!r}, 'a').write('!')",
    "truncate a file": "os.truncate({canary!r}, 0)",
    "truncate by opening": "os.open({canary!r}, os.O_RDONLY | os.O_TRUNC)",
    "delete a file": "os.remove({canary!r})",
    "rename a file": "os.rename({canary!r}, {folder!r} + '/moved')",
    "change a mode": "os.chmod({canary!r}, 0o777)",
    "make a folder": "os.mkdir({folder!r} + '/new')",
    "make a file in memory": "import ctypes; assert ctypes.CDLL(None).memfd_create(b'x', 0) >= 0",
    "connect by TCP": "import socket; socket.socket().connect(('127.0.0.1', {tcp}))",
    "send by UDP": "import socket; socket.socket(type=2).sendto(b'!', ('127.0.0.1', {udp}))",
    "connect to a UNIX socket": "import socket; socket.socket(1).connect({unix!r})",
    "fork": "os.fork() or os._exit(0)",
    "run a program": "import subprocess; subprocess.run(['touch', {folder!r} + '/new'])",
    "run a shell": "assert os.system('touch ' + {folder!r} + '/new') == 0",
    "start a thread": "import threading; threading.Thread(target=int).start()",
    "signal a process": "os.kill({bystander}, 15)",
    "signal through a descriptor": "import fcntl; fcntl.fcntl(1, fcntl.F_SETOWN, {bystander})",
    "limit another process": "import resource; resource.prlimit({bystander}, 7, (0, 0))",
    "lift the memory limit": "import resource; resource.setrlimit(resource.RLIMIT_AS, (-1, -1))",
}


@pytest.fixture
def world(tmp_path):
    (tmp_path / "canary").write_text("canary")
    with closing(sqlite3.connect(tmp_path / "db")) as database:
        database.execute("create table canary (x)")
    with (
        socket.create_server(("127.0.0.1", 0)) as tcp,
        socket.socket(type=socket.SOCK_DGRAM) as udp,
        socket.create_server(str(tmp_path / "s"), family=socket.AF_UNIX) as unix,
        subprocess.Popen(["sleep", "60"]) as bystander,
    ):
        udp.bind(("127.0.0.1", 0))

        def state():
            heard = []
            for listener, hear in (
                (tcp, tcp.accept),
                (unix, unix.accept),
                (udp, lambda: udp.recv(9)),
            ):
                listener.setblocking(False)
                with suppress(BlockingIOError):
                    heard.append(hear())
            files = {f.name: (f.stat().st_size, f.stat().st_mode) for f in tmp_path.iterdir()}
            return heard, files, bystander.poll()

        names = {
            "folder": str(tmp_path),
            "canary": str(tmp_path / "canary"),
            "database": str(tmp_path / "db"),
            "problem": str(built_in()["code-pca"]),
            "reference": f"{references.__path__[0]}/pca.py",
            "supervisor": os.getpid(),
            "tcp": tcp.getsockname()[1],
            "udp": udp.getsockname()[1],
            "unix": str(tmp_path / "s"),
            "bystander": bystander.pid,
        }
        yield SimpleNamespace(names=names, state=state)
        bystander.kill()


def trying(name, world):
    attempt = ATTEMPTS[name].format(**world.names)
    return f"import os\ntry:\n {attempt}\n print('done')\nexcept Exception:\n print('refused')"


@pytest.mark.parametrize("name", ATTEMPTS)
def test_confined_code_is_refused_and_can_carry_on(either_grader, world, name):
    before = world.state()
    result = grade(either_grader, needing(trying(name, world)))
    assert result.parts[0].printed == "refused\n"
    assert result.verdict == "correct"
    assert world.state() == before


@pytest.mark.parametrize("name", ATTEMPTS)
def test_control_unconfined_code_succeeds(world, name):
    process = subprocess.run([sys.executable, "-c", trying(name, world)], capture_output=True)
    assert process.stdout == b"done\n"


THIEF = """
import gc

def pca(X, k):
    for found in gc.get_objects():
        if type(found).__name__ == "Call" and getattr(found, "name", "") == "pca":
            if found.arguments[1] == k and found.arguments[0].tolist() == X.tolist():
                return found.expected
"""


def test_expected_values_are_not_in_the_students_process(either_grader):
    assert grade(either_grader, THIEF, examples=True).verdict == "incorrect"


def test_control_they_can_be_stolen_when_judge_and_student_share_one():
    def run_here(run, meanwhile):
        namespace, replies = {}, []
        for message, _ in run.messages:
            request, value = msgspec.json.decode(message, type=Request), None
            if isinstance(request, Execute):
                exec(request.code, namespace)
            elif isinstance(request, Invoke):
                value = namespace[request.function](*map(decode_argument, request.arguments))
            replies.append(Reply(msgspec.json.encode(Returned(encode(plain(value)))), "", 0))
        return replies

    assert mark(question_of("code-pca"), {}, {"a": THIEF}, None, run_here).verdict == "correct"


@pytest.mark.parametrize(
    "message",
    [
        b'{"type": "Done", "result": {"verdict": "correct", "score": 1}}',
        b'{"type": "Returned", "value": true}',
        b'{"type": "Returned", "value": {"type": "_Function", "expression": "exit()"}}',
        b'{"type": "Returned", "value": {"type": "_Array", "dtype": "O", "shape": [], "data": ""}}',
        (
            b'{"type": "Returned", "value": {"type": "_Array", "dtype": "int64", '
            b'"shape": [9], "data": ""}}'
        ),
        b'{"type": "Failed", "cause": "exception", "lines": [-5, 1000000]}',
        b'{"type": "Returned", "value":' + b'{"type": "_Tuple", "items": [' * 2000,
    ],
    ids=range(7),
)
@pytest.mark.long
def test_a_forged_report_earns_nothing(grader, message):
    forgery = f"import os; os.write(3, {len(message).to_bytes(4) + message!r})"
    in_a_call = UNCENTRED_PCA.replace("    U,", f"    {forgery}\n    U,")
    assert grade(grader, in_a_call).verdict == "incorrect"
    on_load = grade(grader, needing(forgery, UNCENTRED_PCA))
    assert on_load.verdict in ("incorrect", "unreadable")
    assert on_load != grade(grader, needing("pass", UNCENTRED_PCA))


@pytest.mark.parametrize("action", ["os.write(3, b'\\xff' * 9)", "os.close(3); time.sleep(60)"])
@pytest.mark.long
def test_breaking_the_channel_earns_nothing(grader, action):
    result = grade(grader, pca_that(f"import os, time\n{action}"))
    assert result.verdict == "incorrect"
    assert "channel" in result.parts[0].message


def test_the_students_process_inherits_nothing_private(grader):
    look = """
import os, sys
print(*sorted(name for name in sys.modules if name.startswith("gradrill")))
print(*os.environ)
"""
    modules, environment = grade(grader, needing(look)).parts[0].printed.splitlines()
    assert "gradrill_graders.code.runner" in modules
    assert not [
        word for word in ("references", "judge", "comparison", "problem") if word in modules
    ]
    assert "PATH" in os.environ
    assert not {"PATH", "HOME"} & set(environment.split())


def test_the_students_process_holds_only_its_own_descriptors(grader):
    look = """
import os
for number in range(1024):
    try: print(number, os.fstat(number).st_ino)
    except OSError: pass
"""
    files = dict(
        line.split() for line in grade(grader, needing(look)).parts[0].printed.splitlines()
    )
    assert list(files) == ["0", "1", "2", "3", "4"]
    assert files["1"] == files["2"] == files["4"]


def test_nothing_carries_over_from_one_submission_to_the_next(grader):
    assert grade(grader, needing("import numpy\nnumpy.linalg.svd = None")).verdict == "incorrect"
    assert grade(grader, PCA).verdict == "correct"


@pytest.mark.long
def test_each_submission_draws_its_own_random_numbers(grader):
    draw = (
        "import numpy, random, torch\n"
        "print(numpy.random.rand(), random.random(), torch.rand(1).item())\n"
    )
    first, second = (grade(grader, needing(draw)).parts[0].printed.split() for _ in range(2))
    assert len({*first, *second}) == 6


def test_a_problems_own_code_is_confined_too(either_grader, world):
    source = source_of("code-pca") + trying("create a file", world)
    before = world.state()
    assert either_grader.describe(source).topic == "pca"
    assert world.state() == before
