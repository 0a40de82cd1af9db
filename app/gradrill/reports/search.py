"""Narrows the catalogue. An empty field matches everything."""

import re
import unicodedata

from pydantic import BaseModel, Field

from gradrill.catalogue.models import Version
from gradrill.reports.planner.models import Standing
from gradrill_problems import TOPICS

SOURCES = {"cs189": "CS189 review", "tripos": "4F10 Tripos", "instructors": "Instructors' own"}
PROGRESS = {"new": "Not started", "started": "Started", "solved": "Solved"}


class Search(BaseModel):
    q: str = Field(default="", max_length=200)
    topic: str = ""
    source: str = ""
    kind: str = ""
    progress: str = ""

    def finds(self, version: Version, standing: Standing | None) -> bool:
        info = version.info
        topic = TOPICS.get(info.topic, info.topic)
        text = " ".join(_words(f"{version.slug} {info.title} {info.summary} {info.source} {topic}"))
        source = "tripos" if "Tripos" in info.source else "cs189"
        progress = "new" if not standing else "solved" if standing.best == 1 else "started"
        return (
            all(word.removesuffix("s") in text for word in _words(self.q))
            and self.topic in ("", info.topic)
            and self.kind in ("", info.kind)
            and self.source in ("", "instructors" if version.problem.owner_id else source)
            and self.progress in ("", progress)
        )


def _words(text: str) -> list[str]:
    """Without case, accents or hyphens, and with -ise for -ize."""
    plain = unicodedata.normalize("NFKD", text).casefold().replace("iz", "is")
    return re.sub(r"[^\w\s]", "", plain).split()
