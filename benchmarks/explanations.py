"""Times a wrong answer's verdict and its explanation, and what explaining costs right answers."""

import asyncio
import random
import statistics
from itertools import count, cycle
from typing import Any

import click
import numpy as np
import uvloop
from scipy.stats import ttest_1samp

from benchmarks.crowd import Crowd, crowd_at, set_up, setup_option, spread, tokens_for
from benchmarks.solutions import NUMPY
from benchmarks.topology import Topology

# Slips in the right answer: some that have a name, some that do not, and some that no edit mends.
_SLIPS = [
    ("X - X.mean(axis=0)", "X"),
    ("X - X.mean(axis=0)", "X + X.mean(axis=0)"),
    ("X.mean(axis=0)", "X.mean()"),
    ("X.mean(axis=0)", "X.mean(axis=1)"),
    ("X.mean(axis=0)", "X.sum(axis=0)"),
    ("X.mean(axis=0)", "np.median(X, axis=0)"),
    ("svd(X,", "svd(X.T,"),
    ("return Vt[:k]", "return Vt[-k:]"),
    ("return Vt[:k]", "return Vt[:, :k]"),
    ("X @ Vt[:k].T", "X @ Vt[:k]"),
    ("X @ Vt[:k].T", "X @ Vt[:k].T / S[:k]"),
    ("(S**2 / (S**2).sum())", "(S / S.sum())"),
    ("(S**2).sum()", "S.sum() ** 2"),
    ("(S**2).sum()", "(S[:k] ** 2).sum()"),
    ("(S**2 / (S**2).sum())", "np.exp(-np.cumsum(S))"),
]
_CLASS, _WRONG = 6, 4  # students who are right, and who keep the server explaining meanwhile
_PAUSE = 0.05
_THOUGHT = {"one after another": 0, "with pauses": 0.5}  # the most seconds between two answers
_TURNS, _EACH = 12, 5  # many short turns, as a machine's speed drifts
_SERIAL = count()


@click.command()
@setup_option
@click.option("--rounds", default=5, show_default=True, help="Times to send each wrong program.")
def main(setup: str, rounds: int) -> None:
    programs = [NUMPY.replace(*slip) for slip in _SLIPS]
    with set_up(setup) as topology:
        uvloop.run(measure(topology, programs * rounds))


async def measure(topology: Topology, programs: list[str]) -> None:
    tokens = tokens_for(topology.web, _CLASS + _WRONG)
    async with crowd_at(topology.web) as crowd:
        for code in (NUMPY, programs[0]):  # to start the judges
            await send(crowd, tokens[0], code, "lines")
        await alone(crowd, tokens[0], programs)
        await in_a_class(crowd, tokens[:_CLASS], tokens[_CLASS:], programs)


async def send(crowd: Crowd, token: str, code: str, until: str, name: str = "") -> Any:
    path = f"/api/v1/attempts/{await crowd.start(token)}/submissions?wait=120&until={until}"
    await asyncio.sleep(_PAUSE)
    answers = {"a": f"{code}\n# {next(_SERIAL)}"}
    sent = await crowd.call(token, f"POST {path}", name, json={"answers": answers})
    if sent["verdict"] not in (("correct",) if code == NUMPY else ("partial", "incorrect")):
        raise AssertionError(f"That is not this code's verdict: {sent}")
    return sent


async def explanation(crowd: Crowd, token: str, sent: Any, name: str = "") -> Any:
    request = f"GET /api/v1/submissions/{sent['id']}?wait=120&until=lines"
    if (found := await crowd.call(token, request, name))["explaining"]:
        raise AssertionError(f"No explanation came: {found}")
    return found


async def alone(crowd: Crowd, token: str, programs: list[str]) -> None:
    """Right and wrong take turns, as a machine's speed drifts."""
    explained = []
    for code in programs:
        await send(crowd, token, NUMPY, "verdict", "right")
        sent = await send(crowd, token, code, "verdict", "wrong")
        explained.append(await explanation(crowd, token, sent, "explanation"))
        await explanation(crowd, token, await send(crowd, token, code, "mistakes", "named"))
    right = crowd.seconds["right"]
    print(f"A right answer's verdict: {spread(right)}")
    for name, words in (("wrong", "A wrong answer's"), ("named", "With its mistakes named")):
        ratio = statistics.median(crowd.seconds[name]) / statistics.median(right)
        print(f"{words}: {spread(crowd.seconds[name])}, {ratio:.2f} times as long")
    seconds = crowd.seconds["explanation"]
    print(f"The explanation, after the verdict: {spread(seconds)}, at worst {max(seconds):.1f} s")
    named, pointed = (sum(bool(one[key]) for one in explained) for key in ("mistakes", "lines"))
    print(f"Of {len(explained)}, {named} had a named mistake and {pointed} had a line")


async def in_a_class(crowd: Crowd, right: list[str], wrong: list[str], programs: list[str]) -> None:
    """The same right answers, beside explanations that never let up and beside none.

    The others then make the same requests just as often with right answers, as those take time too.
    """

    async def be_right(token: str, name: str, thought: float) -> None:
        for _ in range(_EACH):
            await asyncio.sleep(thought * random.random())
            await send(crowd, token, NUMPY, "verdict", name)

    async def be_wrong(token: str, name: str, done: asyncio.Event) -> None:
        while not done.is_set():
            await explanation(crowd, token, await send(crowd, token, next(slips), "verdict"), name)

    async def keep_pace(token: str, name: str, done: asyncio.Event) -> None:
        while not done.is_set():
            await explanation(crowd, token, await send(crowd, token, NUMPY, "verdict"))
            await asyncio.sleep(random.choice(crowd.seconds[name]))

    slips, others = cycle(programs), {"beside explanations": be_wrong, "beside none": keep_pace}
    for pace, thought in _THOUGHT.items():
        # Each follows the other as often as itself, so that neither always follows a rest.
        for name, other in [*others.items(), *reversed(others.items())] * (_TURNS // 2):
            done = asyncio.Event()
            meanwhile = asyncio.gather(*(other(token, pace, done) for token in wrong))
            await asyncio.gather(*(be_right(token, pace + name, thought) for token in right))
            done.set()
            await meanwhile
        print(f"{len(right)} students' right answers, {pace}:")
        for name in others:
            print(f"  {name}: {spread(crowd.seconds[pace + name])}")
        beside, without = (crowd.seconds[pace + name] for name in others)
        print(f"  {how_much_longer(beside, without)}")
        print(f"  {len(wrong)} students' explanations: {spread(crowd.seconds[pace])}")


def how_much_longer(beside: list[float], without: list[float]) -> str:
    """From the medians of neighbouring turns, so that the interval shows the machine's noise."""
    first, second = (np.median(np.reshape(s, (_TURNS, -1)), axis=1) for s in (beside, without))
    logs = np.log(first / second)
    interval = ttest_1samp(logs, 0).confidence_interval()
    low, high = np.exp(interval.low), np.exp(interval.high)
    return f"{np.exp(logs.mean()):.2f} times as long (95% interval {low:.2f} to {high:.2f})"


if __name__ == "__main__":
    main()
