"""Marks work against the problems that are set. Whatever goes wrong becomes a result."""

import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache, partial
from pathlib import Path

from gradrill.cli.pipeline import work
from gradrill.cli.pipeline.files import Files
from gradrill.cli.pipeline.gathering import files_asked
from gradrill.cli.pipeline.manifest import Entry
from gradrill.cli.pipeline.work import Work
from gradrill_graders.jobs import ProblemError
from gradrill_graders.judging.grader import Grader
from gradrill_graders.reports import Grade, ShownPart, Variant
from gradrill_graders.sandbox import SandboxError
from gradrill_graders.verdicts import TAKEN, Unreadable

_SEEDS_COMPARED = 12

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Result:
    file: str
    problem: str
    seed: int | None  # a server keeps its own secret
    grade: Grade
    marks: float = 1
    variant: int | None = None
    parts: Sequence[ShownPart] = ()
    notes: Sequence[str] = ()  # on which file was marked, and against which question

    @property
    def earned(self) -> float:
        return self.marks * self.grade.score

    @property
    def left_out(self) -> set[str]:
        """The written parts, answered or not. No program marks those."""
        written = {part.id for part in self.parts if part.kind == "prose"}
        return {part.id for part in self.grade.parts if part.id in written and not part.by_hand}

    @property
    def out_of(self) -> float:
        """The marks that were decided here."""
        if self.grade.verdict == "awaiting" and not self.grade.parts:  # a server withholds them
            return 0
        kept = {part.id for part in self.parts} - self.left_out
        return self._worth(kept) if self.left_out else self.marks

    @property
    def to_mark(self) -> float:
        """The marks that await a person."""
        return self._worth({part.id for part in self.grade.parts if part.verdict == "awaiting"})

    @property
    def is_right(self) -> bool:
        """In all that was marked."""
        return self.grade.verdict in TAKEN and overall([self]) == 1

    @property
    def notices(self) -> list[str]:
        return [*self.notes, *(notice for part in self.grade.parts for notice in part.notices)]

    def _worth(self, ids: set[str]) -> float:
        own = sum(part.marks for part in self.parts if part.id in ids)
        return own and self.marks * (own / sum(part.marks for part in self.parts))


def overall(results: Sequence[Result]) -> float:
    """The share earned of what was marked. It is rounded, so that all of it is exactly 1."""
    out_of = sum(result.out_of for result in results)
    return round(sum(result.earned for result in results) / out_of, 9) if out_of else 1


class Marker:
    """Of one problem, with one seed for everyone. Safe to share between threads."""

    def __init__(
        self,
        grader: Grader,
        entry: Entry,
        source: str,
        seed: int,
        *,
        seed_is_variant: bool,
        pointing: bool,
    ) -> None:
        self.entry, self.slug = entry, entry.slug
        self._grader, self._source = grader, source
        self._seed, self._seed_is_variant = seed, seed_is_variant
        self._pointing = pointing  # which can take seconds for each wrong program
        self._draw = lru_cache(maxsize=2 * _SEEDS_COMPARED)(partial(grader.draw, source))

    def mark_path(self, path: Path) -> Result:
        return self._guarded(str(path), lambda: work.at(path, self.slug, self._parts))

    def mark_paths(self, paths: Sequence[Path]) -> Iterator[Result]:
        """The files of one answer get one result between them."""
        asked, folders = [], set()
        with suppress(ProblemError, SandboxError):  # each result will say so
            asked = files_asked(self._parts)
        for path in paths:
            if path.name in asked:
                if path.parent in folders:
                    continue
                folders.add(path.parent)
            yield self.mark_path(path)

    def mark_among(
        self, files: Callable[[], Files], names: Sequence[str], *, guess: bool
    ) -> Result:
        return self._guarded(
            self.entry.file, lambda: work.among(files(), self.entry, names, self._parts, guess)
        )

    @property
    def has_prose(self) -> bool:
        with suppress(ProblemError, SandboxError):  # each result will say so
            return any(part.kind == "prose" for part in self._parts)
        return False

    @property
    def _parts(self) -> Sequence[ShownPart]:
        return self._draw(self._seed).parts

    @cached_property
    def _varies(self) -> bool:
        return answers_vary(self._draw)

    def _guarded(self, file: str, find: Callable[[], Work | None]) -> Result:
        result = partial(Result, problem=self.slug, seed=self._seed, marks=self.entry.marks)
        try:
            if not (found := find()):
                raise Unreadable(f"There is no file called {file}.")
            file = found.file
            seed, assumed = self._variant_of(found)
            variant = self._draw(seed)
            grade = self._grader.mark(
                self._source,
                variant,
                found.answers(variant.parts),
                self._seed,
                pointing=self._pointing,
            )
            marked = result(file, grade=grade, variant=seed, parts=variant.parts)
            notes = found.notes
            if assumed and not marked.is_right and self._varies:
                notes.append(
                    f"This has no `# gradrill variant` line, so it was marked against variant "
                    f"{seed}, {assumed}. If it answers another, put that line back."
                )
            return replace(marked, notes=notes)
        except Unreadable as error:
            return result(file, grade=Grade("unreadable", message=error.message))
        except ProblemError as error:
            cause = f"The problem {self.slug} failed: {error}"
        except SandboxError as error:
            cause = f"This host cannot grade. {error}"
        except Exception as error:  # it must not stop the rest of a class
            log.exception("Marking %r failed", file)
            cause = f"Marking failed with {type(error).__name__}."
        return result(file, grade=Grade("fault", message=cause))

    def _variant_of(self, found: Work) -> tuple[int, str]:
        """Its seed, and where that is from if the work itself does not say."""
        own, set_variant = _seed_in(found.stamp("variant")), self.entry.variant
        if own is not None:
            if set_variant not in (None, own) and self._varies:
                raise Unreadable(f"This answers variant {own}, but {set_variant} was set.")
            return own if set_variant is None else set_variant, ""
        if set_variant is not None:
            return set_variant, "which the manifest sets"
        if (stated := _seed_in(found.statement_stamp("variant"))) is not None:
            return stated, f"which {self.slug}{work.STATEMENT} states"
        if found.any_stamp("attempt") and self._varies:
            raise Unreadable("This answers a question from a server. Use `gradrill submit`.")
        if not self._seed_is_variant and self._varies:
            raise Unreadable(
                "This problem's answers depend on its variant. Keep the `# gradrill variant` line "
                "that `gradrill start` writes."
            )
        return self._seed, "from --seed"


def _seed_in(stamp: str | None) -> int | None:
    if stamp and not (stamp.isdecimal() and int(stamp) < 2**63):
        raise Unreadable(f"There is no variant {stamp}.")
    return int(stamp) if stamp else None


def answers_vary(draw: Callable[[int], Variant]) -> bool:
    """A coding exercise usually has one solution for all of its variants."""
    first = draw(0)
    typed = any(part.kind != "code" for part in first.parts)
    return typed or any(draw(seed).keys != first.keys for seed in range(1, _SEEDS_COMPARED))
