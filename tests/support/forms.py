"""Sends a page's form as a browser would."""

from html.parser import HTMLParser

from werkzeug.datastructures import MultiDict


class Fields(HTMLParser):
    """What a browser would send from the page, with nothing touched."""

    def __init__(self, page):
        super().__init__()
        self.values, self._name, self._is_text = MultiDict(), None, False
        self.feed(page)

    def handle_starttag(self, tag, attributes):
        given = dict(attributes)
        self._name, self._is_text = given.get("name", self._name), tag == "textarea"
        if tag == "input" and (given["type"] != "checkbox" or "checked" in given):
            self.values.add(self._name, given.get("value", ""))
        if tag == "option" and (self._name not in self.values or "selected" in given):
            self.values[self._name] = given["value"]

    def handle_data(self, text):
        if self._is_text:
            self.values[self._name], self._is_text = text, False


def send_form(person, path, **changes):
    values = Fields(person.get(path).text).values.to_dict(flat=False) | changes
    return person.client.post(path, data={name: each for name, each in values.items() if each})
