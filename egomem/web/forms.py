"""The kinds of field that the page sends."""

from typing import Annotated

from fastapi import Form

Text = Annotated[str, Form()]
