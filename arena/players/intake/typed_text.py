"""Recovers code that was pasted into a course system's text box, which stores it as HTML."""

from html.parser import HTMLParser

_BLOCKS = ("p", "div", "pre", "li", "tr")
_NO_CODE = ("title", "h1", "style")  # Canvas heads the page with the student's name
_EDITORS_SPACES = {0xA0: " ", 0x200B: None, 0xFEFF: None}


def typed_code(html: str) -> str:
    page = _Page()
    page.feed(html)
    page.close()
    return "".join(page.parts).translate(_EDITORS_SPACES).strip() + "\n"


class _Page(HTMLParser):
    """Keeps every space, where a browser would not, since it may be indentation."""

    def __init__(self) -> None:
        super().__init__()
        self.parts = ["\n"]
        self._skips = self._in_pre = False

    def handle_starttag(self, tag: str, attrs: object) -> None:
        if tag == "br":
            self.parts.append("\n")
        self._at_tag(tag, opens=True)

    def handle_endtag(self, tag: str) -> None:
        self._at_tag(tag, opens=False)

    def _at_tag(self, tag: str, opens: bool) -> None:
        if tag in _NO_CODE:
            self._skips = opens
        if tag == "pre":
            self._in_pre = opens
        if tag in _BLOCKS and not self.parts[-1].endswith("\n"):
            self.parts.append("\n")

    def handle_data(self, data: str) -> None:
        if not self._in_pre and self.parts[-1].endswith("\n") and data.startswith("\n"):
            data = data[1:] if data.strip(" \t\n") else ""  # the layout of the HTML itself
        if data and not self._skips:
            self.parts.append(data)
