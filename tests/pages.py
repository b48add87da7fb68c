"""What the tests of the HTML view share."""

import json
import re
from pathlib import Path

from support import warpwatch

PAGE = Path("page.html")
PAGE_KEY = "(page)"
DATA = re.compile(r'(?<=type="application/json">).*?(?=</script>)')


def page_data():
    return json.loads(DATA.search(PAGE.read_text())[0])


def draw(*words, **options):
    """Writes the page, and returns the result that it holds."""
    warpwatch(words[0], "--html", PAGE, *words[1:], **options)
    return page_data()


def redraw(result):
    """Puts another result in the page, such as one that was recorded on a GPU."""
    data = json.dumps(result).replace("<", "\\u003c")
    PAGE.write_text(DATA.sub(lambda _: data, PAGE.read_text()))


def look(browser):
    """Opens the page narrow and dark, and leaves it wide and light. Returns its headline."""
    for width, scheme in [(360, "dark"), (1200, "light")]:
        browser.open(PAGE, width, scheme)
        assert browser.evaluate("document.documentElement.scrollWidth") <= width
        assert not re.search(r"undefined(?! behaviour)|\bnull\b|\[object", browser.text())
    assert browser.evaluate("document.querySelector('main').firstChild.tagName") == "HEADER"
    return browser.texts("h1")[0]
