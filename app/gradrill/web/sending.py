"""A problem's file as a response. Its author chose what is in it, so none of it may ever run."""

from collections.abc import Iterable
from urllib.parse import quote

from fastapi.responses import StreamingResponse

from gradrill_graders.files.naming import Role
from gradrill_graders.files.pictures import SUFFIXES
from gradrill_graders.files.pinning import Content

# What an SVG needs to be drawn, should someone open it by itself.
_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; font-src data:; sandbox"


class FileBytes(StreamingResponse):
    media_type = "application/octet-stream"

    @classmethod
    def of(cls, name: str, role: Role, content: Content, pieces: Iterable[bytes]) -> "FileBytes":
        """A picture goes without its name, which might give the answer away."""
        is_picture = role == "picture" and content.picture
        name = f"picture{SUFFIXES[content.picture]}" if is_picture else name.rpartition("/")[2]
        how = "inline" if is_picture else "attachment"
        headers = {
            "Content-Security-Policy": _POLICY,
            "Content-Disposition": f"{how}; filename*=UTF-8''{quote(name)}",
            "Content-Length": str(content.size),
        }
        return cls(pieces, headers=headers, media_type=content.picture or cls.media_type)
