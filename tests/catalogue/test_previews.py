from tests.classroom import ok
from tests.support import put, source_of, variant_of


def test_a_preview_has_each_parts_own_help(author):
    ok(put(author, "mine", source_of("pca-by-hand")))
    page = author.get("/authoring/mine/preview").text
    parts = variant_of("pca-by-hand").help.values()
    assert page.count("<strong>Hints</strong>") == sum(bool(part.hints) for part in parts) > 0
    assert "Start with the mean" in page
