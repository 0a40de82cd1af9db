"""Makes one call, in the same way for a student's code and for an author's."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any

import numpy as np

from gradrill_graders.code.messages import Invoke
from gradrill_graders.code.values import Opaque, decode_argument, is_built, plain


def perform(call: Invoke, functions: Mapping[str, Any], *, tensors: bool = True) -> Any:
    """Without `tensors`, each is passed as an array."""
    function, decode = functions[call.function], partial(decode_argument, tensors=tensors)
    first = list(map(decode, call.arguments))
    if not call.draws:
        return _once(function, call, first)
    # Every draw gets fresh arguments, but for a generator, which carries on where it was.
    pairs = list(zip(call.arguments, first, strict=True))
    return _stacked(
        _once(function, call, [kept if is_built(sent) else decode(sent) for sent, kept in pairs])
        for _ in range(call.draws)
    )


def _once(function: Callable[..., Any], call: Invoke, arguments: list[Any]) -> Any:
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
