"""What differs between the two databases: connecting, taking turns, and how they fail."""

from typing import Any

import msgspec

JSON_CODEC: dict[str, Any] = {
    "json_serializer": lambda value: msgspec.json.encode(value).decode(),
    "json_deserializer": msgspec.json.decode,
}
