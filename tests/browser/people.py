def as_person(page, client):
    page.context.set_extra_http_headers({"Authorization": client.headers["Authorization"]})
