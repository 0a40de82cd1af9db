import pytest

from gradrill.accounts import id_tokens
from tests.providers import StandIn, serving


@pytest.fixture
def issuer(monkeypatch):
    monkeypatch.setattr(id_tokens, "_KEY_SETS", {})  # an earlier one may have had this port
    issuer = StandIn()
    with serving(issuer.answer) as issuer.url:
        yield issuer


@pytest.fixture
def administrator(client_for):
    return client_for("admin@example.org", "administrator")
