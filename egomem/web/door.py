"""The page that a browser gets before it is paired."""

from html import escape
from pathlib import Path
from string import Template

from starlette.responses import HTMLResponse

OPEN_FILES = "/page.css", "/icon.svg"  # which it needs, and which tell nothing

_PAGE = Template(Path(__file__).with_name("door.html").read_text(encoding="utf-8"))


def invitation(code: str) -> HTMLResponse:
    """Opening the address uses nothing up, since a scanner or a link's preview may have done that."""
    return _page("Pair this device?", "It can then open this memory, until it is unpaired.", code, 200)


def refusal(*, had_a_code: bool) -> HTMLResponse:
    cause = "That code does not work. Each works once, and only for some minutes. " if had_a_code else ""
    way_in = (
        "On the computer that runs egomem, open the address that it printed when it last started. "
        "On another device, type a new code here. That computer shows one for the command: egomem pair"
    )
    return _page("This device is not paired", cause + way_in, "", 403)


def _page(title: str, text: str, code: str, status: int) -> HTMLResponse:
    return HTMLResponse(_PAGE.substitute(title=title, text=text, code=escape(code)), status)
