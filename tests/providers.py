"""OpenID Connect providers on loopback: a real one, and a stand-in that says what it is told to."""

import json
import secrets
import threading
import time
from contextlib import contextmanager
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

from joserfc import jwt
from joserfc.jwk import KeySet, RSAKey

CLIENT = {"client_id": "gradrill", "client_secret": "the-secret-31337"}


@cache
def key(name):
    return RSAKey.generate_key(2048, {"kid": name})


def query_of(url):
    return dict(parse_qsl(urlsplit(url).query))


@contextmanager
def serving(answer):
    """Its address. `answer` takes the handler, and gives a status, a body and perhaps headers."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            status, body, *headers = answer(self)
            self.send_response(status)
            for header in headers:
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(body if isinstance(body, bytes) else json.dumps(body).encode())

        do_POST = do_GET

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.handle_error = lambda *_: None  # as when a client hangs up
        threading.Thread(target=server.serve_forever, args=[0.005]).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


class StandIn:
    """It checks nothing, so that any refusal is ours."""

    def __init__(self):
        self.url, self.keys, self.asked = "", [key("first")], []
        self.configuration, self.user_info, self.codes = {}, {}, {}

    def answer(self, request):
        self.asked.append(request.path)
        if request.path == "/token":
            form = request.rfile.read(int(request.headers["Content-Length"])).decode()
            self.form, self.headers = dict(parse_qsl(form)), request.headers
            return self.codes[self.form["code"]]
        configuration = {
            "issuer": self.url,
            "authorization_endpoint": f"{self.url}/authorize?tenant=1",
            "token_endpoint": f"{self.url}/token",
            "jwks_uri": f"{self.url}/keys",
            "userinfo_endpoint": f"{self.url}/me",
        }
        pages = {
            "/.well-known/openid-configuration": configuration | self.configuration,
            "/keys": KeySet(self.keys).as_dict(),
            "/me": self.user_info,
        }
        return (200, pages[request.path]) if request.path in pages else (404, {})

    def token(self, signer=None, alg="RS256", **claims):
        """A claim of None is left out."""
        usual = {"iss": self.url, "sub": "1", "aud": CLIENT["client_id"], "name": "Ada"}
        usual |= {"iat": time.time(), "exp": time.time() + 600}
        claims = {name: value for name, value in (usual | claims).items() if value is not None}
        signer = signer or self.keys[0]
        return jwt.encode({"alg": alg, "kid": signer.kid}, claims, signer, [alg])

    def grant(self, url, reply=None, **claims):
        """Where it sends back a browser that comes to this address."""
        asked, code = query_of(url), secrets.token_hex(8)
        token = self.token(**{"nonce": asked["nonce"]} | claims)
        self.codes[code] = reply or (200, {"id_token": token, "access_token": "access"})
        return f"{asked['redirect_uri']}?code={code}&state={asked['state']}"


@contextmanager
def canaille(redirect_uri, email, password):
    """The issuer of a real provider, which has our client and one person."""
    from canaille import create_app
    from canaille.app import models
    from canaille.backends import Backend
    from werkzeug.serving import make_server

    # It must know its port, so the server is made first. Its host is another site than ours.
    server = make_server("localhost", 0, lambda *request: app(*request), threaded=True)
    app = create_app(
        config={
            "TESTING": True,
            "SECRET_KEY": secrets.token_hex(),
            "PREFERRED_URL_SCHEME": "http",
            "SERVER_NAME": f"localhost:{server.port}",
            "CANAILLE": {
                "DATABASE": "memory",
                "JAVASCRIPT": False,
                "ACL": {"DEFAULT": {"PERMISSIONS": ["use_oidc"]}},
                "LOGGING": {"version": 1, "disable_existing_loggers": False},
            },
            "CANAILLE_OIDC": {"ACTIVE_JWKS": [key("first").as_dict(private=True)]},
        }
    )
    with app.app_context():
        save = Backend.instance.save
        save(models.User(user_name="ada", formatted_name="Ada", emails=[email], password=password))
        client = models.Client(
            **CLIENT,
            client_name="Gradrill",
            redirect_uris=[redirect_uri],
            grant_types=["authorization_code"],
            response_types=["code"],
            scope=["openid", "email", "profile"],
            token_endpoint_auth_method="client_secret_basic",
        )
        save(client)
        client.audience = [client]
        save(client)
    threading.Thread(target=server.serve_forever, args=[0.05]).start()
    try:
        yield f"http://localhost:{server.port}"
    finally:
        server.shutdown()
