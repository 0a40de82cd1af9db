import base64
import json
import time

import pytest
from joserfc.jwk import OctKey, RSAKey

from gradrill.accounts import id_tokens
from gradrill.accounts.id_tokens import BadToken
from gradrill.base.outbound import Unreachable
from tests.providers import key


def check(issuer, token=None, keys="/keys", **claims):
    token = issuer.token(**{"nonce": "n"} | claims) if token is None else token
    expected = {"issuers": [issuer.url], "client_id": "gradrill", "nonce": "n"}
    return id_tokens.verified(token, keys_url=issuer.url + keys, **expected)


def encoded(part):
    return base64.urlsafe_b64encode(json.dumps(part).encode()).decode().rstrip("=")


def test_a_sound_token_gives_its_claims(issuer):
    assert check(issuer)["name"] == "Ada"
    assert check(issuer, aud=["other", "gradrill"], azp="gradrill")
    assert check(issuer, aud=["gradrill"], iat=time.time() + 30, exp=time.time() - 10)
    assert issuer.asked == ["/keys"]


def test_each_wrong_claim_is_refused(issuer):
    soon, past = time.time() + 600, time.time() - 600
    for reason, cases in {
        "another issuer": [{"iss": f"{issuer.url}/"}, {"iss": issuer.url[7:]}],
        "another application": [
            {"aud": "other"},
            {"aud": "gradrill2"},
            {"aud": []},
            {"aud": ["gradrill", "other"]},
            {"azp": "other"},
            {"aud": "other", "azp": "gradrill"},
        ],
        "expired": [{"exp": past}],
        "future": [{"iat": soon}, {"nbf": soon}],
        "another log-in": [{"nonce": "m"}, {"nonce": None}],
        "who you are": [
            *({name: None} for name in ("sub", "iss", "aud", "exp", "iat")),
            *({"sub": sub} for sub in ("", 7, "a\0", "a" * 256)),
            *({"exp": exp} for exp in ("never", float("nan"), float("inf"), True)),
        ],
    }.items():
        for claims in cases:
            with pytest.raises(BadToken, match=reason):
                check(issuer, **claims)


def test_a_forged_token_is_refused(issuer):
    head, body, signature = issuer.token(nonce="n").split(".")
    other_body = issuer.token(nonce="n", sub="2").split(".")[1]
    impostor = RSAKey.import_key(key("second").as_pem(private=True), {"kid": "first"})
    public_as_secret = OctKey.import_key(key("first").as_dict()["n"], {"kid": "first"})
    headers = [{"alg": "none"}, {}, [], "alg", ["alg"], {"alg": []}, {"alg": "RS256", "kid": {}}]
    headers += [{"alg": "RS256", "crit": 1}, {"alg": "ES256"}, {"alg": "RS256", "b64": False}]
    for token in [
        *("", "a.b.c", "\ud800", "a" * 10**6, f"{head}.{body}.", f"{head}.{body}"),
        f"{head}.{other_body}.{signature}",
        issuer.token(impostor, nonce="n"),
        issuer.token(public_as_secret, "HS256", nonce="n"),
        *(f"{encoded(header)}.{body}.{end}" for header in headers for end in ("", signature)),
    ]:
        with pytest.raises(BadToken):
            check(issuer, token)


def test_a_new_key_is_fetched_but_unknown_ones_cannot_flood_the_issuer(issuer, monkeypatch):
    monkeypatch.setattr(id_tokens, "_REFETCH_SECONDS", 3600)
    check(issuer)
    issuer.keys = [key("second")]
    assert check(issuer)
    for _ in range(5):
        with pytest.raises(BadToken, match="signature"):
            check(issuer, signer=key("first"))
    assert issuer.asked == ["/keys", "/keys"]


def test_a_withdrawn_key_is_not_trusted_for_ever(issuer):
    check(issuer)
    issuer.keys = [key("second")]
    id_tokens._KEY_SETS[f"{issuer.url}/keys"].fetched_at -= 3601
    with pytest.raises(BadToken):
        check(issuer, signer=key("first"))


def test_keys_that_cannot_be_read_are_the_issuers_fault(issuer):
    with pytest.raises(Unreachable, match="404"):
        check(issuer, keys="/missing")
    issuer.user_info = {"keys": [1, "a", {"kty": "new"}, {"kty": "RSA"}, key("first").as_dict()]}
    assert check(issuer, keys="/me")
