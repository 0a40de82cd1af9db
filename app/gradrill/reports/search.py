"""Narrows the catalogue. An empty field matches everything."""

from collections.abc import Mapping, Sequence

from pydantic import BaseModel, Field

from gradrill.catalogue.models import Version
from gradrill.reports.matching import Ranking, rank
from gradrill.reports.planner.models import Standing

SOURCES = {"cs189": "CS189 review", "tripos": "4F10 Tripos", "instructors": "Instructors' own"}
PROGRESS = {"new": "Not started", "started": "Started", "solved": "Solved"}


class Search(BaseModel):
    q: str = Field(default="", max_length=200)
    topic: str = ""
    source: str = ""
    kind: str = ""
    progress: str = ""

    def among(self, versions: Sequence[Version], standings: Mapping[str, Standing]) -> Ranking:
        kept = [
            version for version in versions if self._keeps(version, standings.get(version.slug))
        ]
        return rank(self.q, kept) if self.q.strip() else Ranking(kept)

    def _keeps(self, version: Version, standing: Standing | None) -> bool:
        info = version.info
        source = "tripos" if "Tripos" in info.source else "cs189"
        progress = "new" if not standing else "solved" if standing.best == 1 else "started"
        return (
            self.topic in ("", info.topic)
            and self.kind in ("", info.kind)
            and self.source in ("", "instructors" if version.problem.owner_id else source)
            and self.progress in ("", progress)
        )
