"""Makes one call, in the same way for a student's code and for an author's."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any

import numpy as np

from gradrill_graders.code.messages import Invoke
from gradrill_graders.code.values import Opaque, Value, decode_argument, is_built, plain


def perform(call: Invoke, functions: Mapping[str, Any], *, tensors: bool = True) -> Any:
    """Without `tensors`, each is passed as an array."""
    function, decode = functions[call.function], partial(decode_argument, tensors=tensors)
    first = list(map(decode, call.arguments))
    if not call.draws:
        return _once(function, call, first)
    makers = [_maker(*pair, decode) for pair in zip(call.arguments, first, strict=True)]
    return _stacked(_once(function, call, [make() for make in makers]) for _ in range(call.draws))


def _maker(sent: Value, first: Any, decode: Callable[[Value], Any]) -> Callable[[], Any]:
    """Every draw gets a fresh argument, but for a generator, which carries on where it was."""
    if is_built(sent) or first is sent:
        return lambda: first
    return first.copy if isinstance(first, np.ndarray) else partial(decode, sent)


def _once(function: Callable[..., Any], call: Invoke, arguments: list[Any]) -> Any:
    if not call.steps:
        return function(*arguments)
    used = len(arguments) - sum(step.count or 0 for step in call.steps)
    result = made = function(*arguments[:used])
    for step in call.steps:
        result = getattr(made, step.name)
        if step.count is not None:
            result = result(*arguments[used : (used := used + step.count)])
    return result


def _stacked(results: Iterable[Any]) -> Any:
    draws: list[np.ndarray] = []
    for result in results:
        if isinstance(draw := plain(result), tuple):
            draw = plain(np.array(draw))
        if not isinstance(draw, np.ndarray):
            return result
        if draws and draw.shape != draws[0].shape:
            return Opaque("arrays whose shape changes from one call to the next")
        draws.append(draw)
    return np.array(draws)
