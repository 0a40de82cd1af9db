"""Pages and their forms, used as a browser with no JavaScript would use them."""

from urllib.parse import urlencode, urljoin

from bs4 import BeautifulSoup

HTML = {"Accept": "text/html"}


def parsed(response):
    return BeautifulSoup(response.text, "html.parser")


def said(response):
    """What its alerts say."""
    return " ".join(alert.text for alert in parsed(response).select("[role=alert]"))


class Form:
    """As it would be sent by one of its buttons."""

    def __init__(self, client, page, button):
        self.client, self.tag, self.page = client, button.find_parent("form"), page
        self.action = urljoin(page, button.get("formaction") or self.tag.get("action", ""))
        self.values, self.order = {}, []
        for control in [*self.tag.select("input, select, textarea"), button]:
            is_off = control.get("type") in ("checkbox", "radio") and "checked" not in control.attrs
            if control.get("name") and not is_off and not control.find_parent("template"):
                self.order.append(control["name"])
                self.values.setdefault(control["name"], []).append(_value(control))

    def send(self, files=None, **typed):
        headers = HTML | {"Referer": self.page}
        values = {k: v for k, v in (self.values | typed).items() if k not in (files or ())}
        if files:
            return self.client.post(self.action, data=values, files=files, headers=headers)
        left = {name: [v] if isinstance(v, str) else [*v] for name, v in values.items()}
        fields = [(name, left[name].pop(0)) for name in self.order if left[name]]
        fields += [(name, value) for name in left for value in left[name]]
        headers["Content-Type"] = "application/x-www-form-urlencoded"
        return self.client.post(self.action, content=urlencode(fields), headers=headers)


def _value(control):
    if control.name == "select":
        option = control.select_one("[selected]") or control.option
        return option.get("value", option.text)
    return (
        control.text.removeprefix("\n") if control.name == "textarea" else control.get("value", "")
    )


def forms_in(client, response):
    """By the words on their buttons."""
    buttons = parsed(response).select("form[method=post] button:not([type=button])")
    return [(button.text.strip(), Form(client, str(response.url), button)) for button in buttons]


def form_on(client, page, words):
    """`page` is a path, or a response."""
    response = client.get(page, headers=HTML) if isinstance(page, str) else page
    found = [form for label, form in forms_in(client, response) if label.startswith(words)]
    assert found, f"no “{words}” in {parsed(response).get_text(' ', strip=True)}"
    return found[0]


def page_of(address):
    """The page for an address in the API."""
    return address.removeprefix("/api/v1")
