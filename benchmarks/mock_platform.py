"""A learning platform on loopback, as strict as Canvas and Moodle together, and as unreliable as
you ask. It checks our tokens with PyJWT, which shares no code with what signs them."""

import json
import secrets
import threading
import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Self
from urllib.parse import parse_qsl, urlsplit

import jwt
from cryptography.hazmat.primitives.asymmetric import rsa
from jwt.algorithms import RSAAlgorithm

CLAIM = "https://purl.imsglobal.org/spec/lti/claim/"
CHOOSING = "https://purl.imsglobal.org/spec/lti-dl/claim/"
ROLE = "http://purl.imsglobal.org/vocab/lis/v2/membership"
LEARNER, INSTRUCTOR = f"{ROLE}#Learner", f"{ROLE}#Instructor"
CANVAS = "https://canvas.instructure.com/lti/submission"

Json = dict[str, Any]
Answer = tuple[int, object] | tuple[int, object, dict[str, str]]


@cache
def key_named(kid: str) -> rsa.RSAPrivateKey:
    return rsa.generate_private_key(65537, 2048)


@dataclass
class Asked:
    method: str
    path: str
    query: dict[str, str]
    headers: dict[str, str]
    body: bytes


@dataclass
class MockPlatform:
    tool_keys: Callable[[], Json]
    client_id: str = field(default_factory=lambda: secrets.token_hex(4))
    kid: str = "first"
    roster: list[Json] = field(default_factory=list)
    columns: list[Json] = field(default_factory=list)
    page_size: int = 100
    configured: Json = field(default_factory=dict)  # in place of its usual configuration
    # Given each request and the means to act on it, it may answer in some other way.
    meddle: Callable[[Asked, Callable[[], Answer]], Answer] = lambda _, usual: usual()

    asked: list[Asked] = field(default_factory=list)
    scores: dict[tuple[str, str], Json] = field(default_factory=dict)  # by column and user
    attempts: Counter[tuple[str, str]] = field(default_factory=Counter)
    tokens: dict[str, str] = field(default_factory=dict)  # their scopes
    spent: set[str] = field(default_factory=set)

    def __enter__(self) -> Self:
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _handler(self))
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._server.shutdown()
        self._server.server_close()

    @property
    def details(self) -> Json:
        """For registering it by hand."""
        return {
            "issuer": "https://canvas.instructure.com",
            "client_id": self.client_id,
            "authorisation_url": f"{self.url}/authorise?tenant=1",
            "token_url": f"{self.url}/token",
            "keys_url": f"{self.url}/keys/{self.client_id}",
            "deployments": ["1"],
        }

    def column(self, name: str) -> str:
        return f"{self.url}/columns/{name}?type_id=7"

    def marks(self, column: str) -> dict[str, float | None]:
        scores = self.scores.copy().items()
        return {user: score.get("scoreGiven") for (name, user), score in scores if name == column}

    def claims(self, nonce: str, user: str, role: str, opens: str, column: str) -> Json:
        return {
            "iss": self.details["issuer"],
            "aud": self.client_id,
            "sub": user,
            "nonce": nonce,
            "iat": int(time.time()),
            "exp": int(time.time()) + 3600,
            f"{CLAIM}message_type": "LtiResourceLinkRequest",
            f"{CLAIM}version": "1.3.0",
            f"{CLAIM}deployment_id": "1",
            f"{CLAIM}roles": [role],
            f"{CLAIM}context": {"id": "ml-101", "title": "Machine learning"},
            f"{CLAIM}resource_link": {"id": f"link-{column}"},
            f"{CLAIM}custom": {"gradrill_opens": opens} if opens else [],
            "https://purl.imsglobal.org/spec/lti-ags/claim/endpoint": {
                "lineitems": f"{self.url}/columns",
                "lineitem": self.column(column) if column else None,
            },
            "https://purl.imsglobal.org/spec/lti-nrps/claim/namesroleservice": {
                "context_memberships_url": f"{self.url}/roster" if self.roster else None
            },
        }

    def signed(self, claims: Json) -> str:
        return jwt.encode(claims, key_named(self.kid), "RS256", {"kid": self.kid})

    def verified(self, token: str, audience: str) -> Json:
        key = jwt.PyJWKSet.from_dict(self.tool_keys())[jwt.get_unverified_header(token)["kid"]]
        needed = ["exp", "iat", "jti"]
        return jwt.decode(
            token, key, ["RS256"], {"require": needed}, audience=audience, issuer=self.client_id
        )

    def answer(self, asked: Asked) -> Answer:
        if not asked.headers.get("user-agent", "").startswith("Gradrill/"):
            return 403, {"message": "Name your User-Agent"}
        match asked.path.strip("/").split("/"):
            case ["keys", _]:
                public = RSAAlgorithm.to_jwk(key_named(self.kid).public_key(), as_dict=True)
                return 200, {"keys": [public | {"kid": self.kid}]}
            case ["token"]:
                return self._token(dict(parse_qsl(asked.body.decode())))
            case ["configuration" | "registrations" as step]:
                is_invited = asked.headers.get("authorization") == "Bearer invited"
                return (200, self._registering(step)) if is_invited else (401, {"message": "No"})
            case ["roster"]:
                return self._within(asked, "contextmembership.readonly", self._roster)
            case ["columns"]:
                return self._within(asked, "lineitem.readonly", lambda _: (200, self.columns))
            case ["columns", _, "scores"] if asked.query == {"type_id": "7"}:
                return self._within(asked, "score", self._score)
            case ["columns", name, "results"]:
                marks = self.marks(name).items()
                results = [{"userId": user, "resultScore": mark} for user, mark in marks]
                return self._within(asked, "result.readonly", lambda _: (200, results))
        return 404, {"message": "Not found"}

    def _token(self, form: dict[str, str]) -> Answer:
        try:
            claims = self.verified(form["client_assertion"], f"{self.url}/token")
        except (jwt.PyJWTError, KeyError):
            return 400, {"error": "invalid_client"}
        if claims["jti"] in self.spent or claims["sub"] != self.client_id:
            return 400, {"error": "invalid_grant"}
        self.spent.add(claims["jti"])
        self.tokens[token := secrets.token_hex(8)] = form["scope"]
        return 200, {"access_token": token, "token_type": "Bearer", "expires_in": 3600}

    def _within(self, asked: Asked, scope: str, answer: Callable[[Asked], Answer]) -> Answer:
        token = asked.headers.get("authorization", "").removeprefix("Bearer ")
        is_allowed = self.tokens.get(token, "").endswith(f"/{scope}")
        return answer(asked) if is_allowed else (401, {"message": "Invalid access token"})

    def _registering(self, step: str) -> Json:
        if step == "registrations":
            tool = "https://purl.imsglobal.org/spec/lti-tool-configuration"
            return {"client_id": self.client_id, tool: {"deployment_id": "1"}}
        return {
            "issuer": self.details["issuer"],
            "authorization_endpoint": self.details["authorisation_url"],
            "token_endpoint": self.details["token_url"],
            "jwks_uri": self.details["keys_url"],
            "registration_endpoint": f"{self.url}/registrations",
        } | self.configured

    def _roster(self, asked: Asked) -> Answer:
        end = (start := int(asked.query.get("from", 0))) + self.page_size
        more = {"Link": f'<{self.url}/roster?from={end}>; rel="next"'}
        return 200, {"members": self.roster[start:end]}, more if self.roster[end:] else {}

    def _score(self, asked: Asked) -> Answer:
        if asked.headers["content-type"] != "application/vnd.ims.lis.v1.score+json":
            return 415, {"message": "That is not a score"}
        score = json.loads(asked.body)
        key = asked.path.split("/")[2], score["userId"]
        if key in self.scores and _second(score) <= _second(self.scores[key]):
            return 409, {"message": "Refusing score with an earlier timestamp"}
        is_graded = score["gradingProgress"] == "FullyGraded"
        self.scores[key] = score if is_graded else score | {"scoreGiven": None}
        self.attempts[key] += score.get(CANVAS, {}).get("new_submission", True)
        return 200, {}


def _second(score: Json) -> int:
    return int(datetime.fromisoformat(score["timestamp"]).timestamp())


def _handler(platform: MockPlatform) -> type[BaseHTTPRequestHandler]:
    class Handler(BaseHTTPRequestHandler):
        protocol_version, wbufsize = "HTTP/1.1", -1

        def handle(self) -> None:
            with suppress(ConnectionError):
                super().handle()

        def do_GET(self) -> None:
            url, headers = urlsplit(self.path), {k.lower(): v for k, v in self.headers.items()}
            body = self.rfile.read(length := int(headers.get("content-length", 0)))
            if len(body) < length:  # its sender has been killed
                return
            asked = Asked(self.command, url.path, dict(parse_qsl(url.query)), headers, body)
            platform.asked.append(asked)
            status, content, *more = platform.meddle(asked, lambda: platform.answer(asked))
            if not status:  # it hangs up
                self.close_connection = True
                return
            sent = (content if isinstance(content, str) else json.dumps(content)).encode()
            self.send_response(status)
            for name, value in {"Content-Length": str(len(sent)), **dict(*more)}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(sent)

        def do_POST(self) -> None:
            self.do_GET()

        def log_message(self, *_: object) -> None:
            pass

    return Handler
