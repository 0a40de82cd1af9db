"""One student in an exam. A `Browser` asks for what the scripts in app/frontend would, and when."""

import asyncio
import io
import random
import re
import secrets
import time
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cache
from itertools import count
from typing import Any

from PIL import Image
from sqlalchemy import select

from benchmarks.crowd import Crowd
from benchmarks.solutions import NUMPY, UNCENTRED
from gradrill.base.database import Database
from gradrill.catalogue.answers import Answers
from gradrill.web.rendering import STATIC
from gradrill.work.models.attempts import Attempt
from gradrill_graders.reports import ShownPart

SCRIPT_SAVE_SECONDS = 10
KEYS_PER_SECOND = 4
BURST = 5, 40  # keys, between two pauses for thought
# As in draft.js, countdown.js, fields/typed.js and fields/working.js.
SAVE_DELAYS, CLOCK_SECONDS, PREVIEW_DELAY, WORKING_INTERVAL = (0.5, 3), 15, 0.2, 0.55

_NOT_PREVIEWED = ("code", "prose", "choice", "order", "matching")
_EXAM = re.compile(r'data-exam="(\w+)"')
_WORKSPACE = re.compile(r'data-attempt="(\w+)"')
_LINKED = re.compile(r'(?:src|href)="/static/([\w.-]+)"')
_IMPORTED = re.compile(r'(?:from|import) ?\(?"\./([\w.-]+)"')
_FIGURE = re.compile(r'src="(/api/v1/attempts/\w+/[\w/]+)"')


@dataclass
class Hall:
    crowd: Crowd
    database: Database
    assignment: str
    end: float  # when everyone finishes
    by_clock: bool
    typing: float  # the share of a student's time
    previews: bool
    saved: dict[str, Answers] = field(default_factory=dict)  # as acknowledged, by attempt


class Sitter:
    def __init__(self, hall: Hall, token: str, number: int) -> None:
        self.hall, self.token, self.number = hall, token, number
        self.code = UNCENTRED if number % 10 < 3 else NUMPY

    async def sit(self, delay: float) -> None:
        await asyncio.sleep(delay)
        started, page = time.monotonic(), await self.start()
        (self.exam,), self.attempts = _EXAM.findall(page), _WORKSPACE.findall(page)
        await self.work(page, started)
        await asyncio.sleep(self.left)
        await self.finish()

    @property
    def left(self) -> float:
        return self.hall.end - time.monotonic()

    async def call(self, request: str, name: str = "", **options: Any) -> Any:
        return await self.hall.crowd.call(self.token, request, name, **options)

    async def start(self, **options: Any) -> str:
        request = f"POST /assignments/{self.hall.assignment}/start"
        return str(await self.call(request, "Start, to the paper", **options))

    async def work(self, page: str, started: float) -> None:
        raise NotImplementedError

    async def clock(self) -> Any:
        return await self.call(f"GET /exams/{self.exam}/clock", "The clock")

    async def finish(self) -> str:
        """The page after, unless the browser can show it without asking."""
        began, page = time.perf_counter(), ""
        stop = f"POST /exams/{self.exam}/stop"
        if self.hall.by_clock or not (await self.call(stop))["withheld"]:
            while (news := await self.clock())["seconds_left"]:
                await asyncio.sleep(1)
            page = "" if news["withheld"] else await self.call(f"GET /exams/{self.exam}")
        self.hall.crowd.seconds["The end, to the next page"].append(time.perf_counter() - began)
        return page


class Script(Sitter):
    async def work(self, page: str, started: float) -> None:
        for turn in count():
            if (due := started + (turn + 1) * SCRIPT_SAVE_SECONDS) > self.hall.end - 0.5:
                break
            await asyncio.sleep(due - time.monotonic())
            attempt = self.attempts[place := turn % len(self.attempts)]
            typed = {"a": f"({self.number}, {turn}, 3)", "c": str(turn)}
            answers = typed if place else {"a": f"{self.code}# {self.number} {turn}"}
            await self.call(
                f"PUT /api/v1/attempts/{attempt}/draft", "Autosave", json={"answers": answers}
            )
            self.hall.saved[attempt] = answers
            if turn % 3 == 2:
                await self.clock()


class Browser(Sitter):
    """Its cache is empty. Its student puts in every answer, and then retypes the ends of some."""

    def __init__(self, hall: Hall, token: str, number: int) -> None:
        super().__init__(hall, token, number)
        self._random, self._sequence = random.Random(number), count(1)
        self._answers: dict[str, Answers] = {}  # by attempt
        self._parts: list[tuple[str, ShownPart]] = []
        self._unsaved: dict[str, Answers] = defaultdict(dict)
        self._saving: set[str] = set()
        self._delay = SAVE_DELAYS[0]

    async def start(self, **options: Any) -> str:
        return await super().start(data={"_key": secrets.token_urlsafe(16)})

    async def finish(self) -> str:
        page = await super().finish()
        await asyncio.gather(*(self.call(f"GET {at}", "A figure") for at in _FIGURE.findall(page)))
        return page

    async def work(self, page: str, started: float) -> None:
        """The paper's figures came within the page."""
        await self._load_scripts(page)
        self._learn_answers()
        last_look = self._random.uniform(5, 30)  # seconds before the end
        async with asyncio.TaskGroup() as self._tasks:
            self._tasks.create_task(self._watch_clock())
            self._tasks.create_task(self._attach_photograph())
            for attempt, answers in self._answers.items():
                self._change(attempt, answers)
            while self.left > last_look:
                keys = self._random.randint(*BURST)
                thought = keys / KEYS_PER_SECOND * (1 / self.hall.typing - 1)
                await asyncio.sleep(min(thought * 2 * self._random.random(), self.left - last_look))
                await self._retype(*self._random.choice(self._parts), keys, last_look)
            if not self.hall.by_clock:
                await self._ask_to_finish()

    async def _load_scripts(self, page: str) -> None:
        began = time.perf_counter()
        names = set().union(*map(_with_imports, _LINKED.findall(page)))
        for name in names:
            async with self.hall.crowd.session.get(
                f"/static/{name}", auto_decompress=False, raise_for_status=True
            ) as response:
                await response.read()
        self.hall.crowd.seconds["The paper's scripts"].append(time.perf_counter() - began)

    def _learn_answers(self) -> None:
        own = select(Attempt.id, Attempt.variant).filter_by(exam_id=self.exam)
        with self.hall.database.reading() as session:
            for id, variant in session.execute(own):
                code = f"{self.code}# {self.number} is sitting this exam, and adds a remark"
                self._answers[id] = {
                    p.id: code if p.kind == "code" else variant.keys[p.id] for p in variant.parts
                }
                self._parts += [(id, part) for part in variant.parts]

    async def _watch_clock(self) -> None:
        while self.left > CLOCK_SECONDS:
            await asyncio.sleep(CLOCK_SECONDS)
            await self.clock()

    async def _attach_photograph(self) -> None:
        for attempt, part in [pair for pair in self._parts if pair[1].kind == "prose"][:1]:
            await asyncio.sleep(self._random.random() * (self.left - 30))
            request = f"POST /api/v1/attempts/{attempt}/uploads"
            upload = await self.call(request, "An upload", data=io.BytesIO(_photograph()))
            answers = self._answers[attempt]
            answers[part.id] = f"{upload['line']}\n{answers[part.id]}"
            if self.left > 2 * SAVE_DELAYS[1]:
                self._change(attempt, {part.id: answers[part.id]})

    async def _retype(self, attempt: str, part: ShownPart, keys: int, until: float) -> None:
        asked = 0.0
        for missing in reversed(range(min(keys, len(self._answers[attempt][part.id])))):
            if self.left <= until:
                return
            whole = self._answers[attempt][part.id]
            self._change(attempt, answers := {part.id: whole[: len(whole) - missing]})
            pause = self._random.expovariate(KEYS_PER_SECOND)
            has_rested = time.monotonic() - asked > WORKING_INTERVAL
            is_due = has_rested if part.kind == "working" else pause > PREVIEW_DELAY
            if (is_due or not missing) and self.hall.previews and part.kind not in _NOT_PREVIEWED:
                asked = time.monotonic()
                self._tasks.create_task(self._try(attempt, "preview", "A preview", answers))
            await asyncio.sleep(pause)

    def _change(self, attempt: str, answers: Answers) -> None:
        self._unsaved[attempt] |= answers
        if attempt not in self._saving:
            self._saving.add(attempt)
            self._tasks.create_task(self._save(attempt))

    async def _save(self, attempt: str) -> None:
        while self._unsaved[attempt]:
            await asyncio.sleep(self._delay)
            changed, began = self._unsaved.pop(attempt), time.monotonic()
            parts = {id: {"text": text, "revision": 0} for id, text in changed.items()}
            body = {"parts": parts, "sender": "tab", "sequence": next(self._sequence)}
            saved = await self.call(
                f"PATCH /api/v1/attempts/{attempt}/draft", "Autosave", json=body
            )
            self.hall.saved[attempt] = saved["draft"]
            self._delay = min(max(4 * (time.monotonic() - began), SAVE_DELAYS[0]), SAVE_DELAYS[1])
        self._saving.remove(attempt)

    async def _ask_to_finish(self) -> None:
        """The dialog checks that each question's answers can be read."""
        await self.clock()
        for attempt, answers in self._answers.items():
            kinds = {part.kind for id, part in self._parts if id == attempt}
            what = "examples" if "code" in kinds else "preview"
            self._tasks.create_task(self._try(attempt, what, "A check before Finish", answers))

    async def _try(self, attempt: str, what: str, name: str, answers: Answers) -> None:
        await self.call(f"POST /api/v1/attempts/{attempt}/{what}", name, json={"answers": answers})


@cache
def _with_imports(name: str) -> frozenset[str]:
    """With those that are fetched only for some kinds of answer, which errs on the heavy side."""
    imported = _IMPORTED.findall((STATIC / name).read_text("utf-8"))
    return frozenset([name]).union(*map(_with_imports, imported))


@cache
def _photograph() -> bytes:
    """Of 12 megapixels, as from a phone."""
    page = Image.effect_noise((750, 1000), 20).resize((3000, 4000)).convert("RGB")
    page.save(file := io.BytesIO(), "JPEG", quality=85)
    return file.getvalue()
