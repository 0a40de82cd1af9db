"""Every kind of page, through axe in both themes, and on a phone."""

import pytest
from playwright.sync_api import expect

from gradrill.catalogue import starters
from tests.support import ROOT, UNCENTRED_PCA, keys_of, publish, start, submit

pytestmark = pytest.mark.long

AXE = ROOT / "app/frontend/node_modules/axe-core/axe.min.js"
SERIOUS = """async () => (await axe.run({resultTypes: ["violations"]})).violations
    .filter(({impact}) => ["serious", "critical"].includes(impact))
    .map(({id, nodes}) => [id, nodes[0].target[0], nodes[0].failureSummary])"""
PAPER = {"problems": ["pca-order", "pca-svd-facts", "map-ridge", "code-pca"]}


def faults(page, path, then=None):
    page.goto(path)
    expect(page.locator(".math:not(.typeset), .field[inert]")).to_have_count(0)
    page.evaluate("document.querySelectorAll('details').forEach((d) => d.open = true)")
    if then:
        then()
    page.evaluate(AXE.read_text())
    found = []
    for theme, width in (("light", 1280), ("dark", 375)):
        page.emulate_media(color_scheme=theme)
        page.set_viewport_size({"width": width, "height": 800})
        page.evaluate("new Promise((done) => requestAnimationFrame(() => setTimeout(done)))")
        found += page.evaluate(SERIOUS)
        found += ["too wide"] * (page.evaluate("document.documentElement.scrollWidth") > width)
    return [(path, fault) for fault in found]


@pytest.fixture
def api(page, server, request):
    form = {"email": f"{request.node.name}@example.org", "password": "correct horse"}
    page.request.post("/signup", form=form)
    with server.client(form["email"], "instructor") as client:
        yield client


def test_pages_for_visitors(page):
    paths = ["/?", "/login", "/signup", "/password", "/nowhere", "/help/revising", "/notes/pca"]
    assert [fault for path in paths for fault in faults(page, path)] == []


def test_pages_for_practice(page, api, server):
    found = faults(page, "/today") + faults(page, "/progress")
    for _ in range(2):
        submit(api, code := start(api), UNCENTRED_PCA)
    written = start(api, "pca-by-hand")
    api.post(f"/api/v1/attempts/{written}/hints/1")
    submit(api, written, keys_of(server.data, written))
    api.put("/api/v1/goal", json={"topics": ["pca"], "minutes": 200})

    def feedback():
        page.locator("[data-action=show]").click()
        expect(page.locator(".verdict")).to_be_visible()
        page.wait_for_function("() => !document.getAnimations().length")

    for attempt in (code, written):
        found += faults(page, f"/attempts/{attempt}", feedback)
    for path in ("/today", "/progress", "/problems?topic=pca", "/account"):
        found += faults(page, path)
    assert found == []


def test_pages_for_exams(page, api, server):
    exam = api.post("/api/v1/exams", json=PAPER).json()
    path = f"/exams/{exam['id']}"
    found = [fault for number in (1, 2, 3, 4) for fault in faults(page, f"{path}#q{number}")]
    for attempt in exam["attempts"]:
        answers = keys_of(server.data, attempt["id"]) | {"a": UNCENTRED_PCA}
        api.put(f"/api/v1/attempts/{attempt['id']}/draft", json={"answers": answers})
    api.post(f"/api/v1{path}/finish?wait=60")
    for other in ("/exams", path, f"{path}/paper", f"{path}/solutions"):
        found += faults(page, other)
    assert found == []


def test_pages_for_authors(page, api):
    publish(api, "mine", starters.source("parts"))
    regrade = api.post("/api/v1/problems/mine/regrades?wait=60").json()["id"]
    found = faults(page, "/authoring") + faults(page, f"/regrades/{regrade}")
    found += faults(page, "/authoring/mine", lambda: page.locator("#fill").wait_for())
    assert found == []
