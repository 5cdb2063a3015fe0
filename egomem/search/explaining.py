"""Ask a vision model that the user runs, through the OpenAI-compatible API of Ollama and its kind."""

import base64
import ipaddress
import os
from contextlib import suppress
from dataclasses import replace
from typing import Any
from urllib.parse import urlsplit

import httpx

from egomem.errors import InputError, first_line
from egomem.records import Answer
from egomem.system.progress import Progress

MAX_SIGHTINGS = 2  # each gives a frame and a close-up
MAX_TOKENS, MAX_CHARS, TIMEOUT_S = 200, 1000, 180.0
_PROMPT = (
    "These pictures are from a camera that I wore. A box marks the thing that my question is probably about. "
    "Answer in one or two sentences, from the pictures alone. If they do not show the answer, say so.\n\n"
    "Question: {}"
)


class Server:
    """`address` is like http://localhost:11434/v1, and may end in #MODEL. Else its first model is used."""

    def __init__(self, address: str) -> None:
        try:
            parts = urlsplit(address)
            self._host, _ = parts.hostname or "", parts.port
        except ValueError:
            self._host = ""
        if not self._host or parts.scheme not in ("http", "https"):
            raise InputError("--explain takes a server's address, such as http://localhost:11434/v1#llava.")
        path = parts.path.rstrip("/").removesuffix("/chat/completions") or "/v1"
        self._base, self._model = parts._replace(path=path, fragment="").geturl(), parts.fragment

    def explained(self, question: str, answer: Answer, progress: Progress) -> Answer:
        """Only `explanation` and the caveats change. A server that fails costs the user no answer."""
        shown = answer.sightings[:MAX_SIGHTINGS]
        paths = [path for each in shown for path in (each.image, each.closeup) if path]
        if not paths:
            return answer
        if not self._is_this_machine():
            progress.message(
                f"Sending {len(paths)} pictures and the question to another machine, {self._host}."
            )
        try:
            pictures = [base64.b64encode(path.read_bytes()).decode() for path in paths]
            return replace(answer, explanation=self._reply(question or "What is this?", pictures))
        except httpx.HTTPStatusError as error:
            cause = f"HTTP status {error.response.status_code}"
        except (httpx.HTTPError, OSError) as error:
            cause = first_line(error)
        except (ValueError, LookupError, TypeError, AttributeError):
            cause = "its reply is not that of an OpenAI-compatible server"
        advice = "Check that it runs, with a model that takes pictures"
        return replace(
            answer, caveats=(*answer.caveats, f"No guess came from {self._host} ({cause}). {advice}.")
        )

    def _reply(self, question: str, pictures: list[str]) -> str:
        content: list[dict[str, Any]] = [{"type": "text", "text": _PROMPT.format(question)}]
        content += [
            {"type": "image_url", "image_url": {"url": f"data:image/jpeg;base64,{each}"}} for each in pictures
        ]
        key = os.environ.get("EGOMEM_EXPLAIN_KEY")
        headers = {"Authorization": f"Bearer {key}"} if key else {}
        # No proxy and no redirect: the pictures go to the machine that was named.
        with httpx.Client(base_url=self._base, headers=headers, timeout=TIMEOUT_S, trust_env=False) as client:
            model = self._model or client.get("/models").raise_for_status().json()["data"][0]["id"]
            request = {
                "model": model,
                "messages": [{"role": "user", "content": content}],
                "max_tokens": MAX_TOKENS,
            }
            reply = client.post("/chat/completions", json=request).raise_for_status().json()
        return " ".join(reply["choices"][0]["message"]["content"].split())[:MAX_CHARS]

    def _is_this_machine(self) -> bool:
        with suppress(ValueError):
            return ipaddress.ip_address(self._host).is_loopback
        return self._host == "localhost"
