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

MAX_TOKENS = 2000  # a thinking model spends most of them before its first word
MAX_CHARS, TIMEOUT_S = 1000, 180.0
_MALFORMED = ValueError, LookupError, TypeError, AttributeError
_ADVICE = "Check that it runs, with a model that takes pictures."
_PROMPT = (
    "This sheet has a frame from a camera that I wore, and close-ups. A box marks the thing that my question "
    "is probably about. Answer in one or two sentences, from the sheet alone. If it does not show the "
    "answer, say so.\n\n"
    "Question: {}"
)


class _NoGuessError(Exception):
    """Its text is the cause and the way out."""


class Server:
    """`address` is like http://localhost:11434/v1#MODEL. Without a model, its first local one is used."""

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
        if not (answer.sightings and answer.sheet):
            return answer
        try:
            with self._client() as client:
                model = self._chosen_model(client, progress)
                sheet = base64.b64encode(answer.sheet.read_bytes()).decode()
                reply = _reply(client, model, question or "What is this?", sheet)
            return replace(
                answer, explanation=reply, caveats=(*answer.caveats, f"That guess is by the model {model}.")
            )
        except _NoGuessError as error:
            cause = str(error)
        except httpx.HTTPStatusError as error:
            cause = f"it says {_error_in(error.response)}. {_ADVICE}"
        except (httpx.HTTPError, OSError) as error:
            cause = f"{first_line(error).rstrip('.')}. {_ADVICE}"
        except _MALFORMED:
            cause = f"its reply is not that of an OpenAI-compatible server. {_ADVICE}"
        return replace(answer, caveats=(*answer.caveats, f"No guess came from {self._host}: {cause}"))

    def _client(self) -> httpx.Client:
        """No proxy and no redirect: the pictures go to the machine that was named."""
        key = os.environ.get("EGOMEM_EXPLAIN_KEY")
        headers = {"Authorization": f"Bearer {key}"} if key else {}
        return httpx.Client(base_url=self._base, headers=headers, timeout=TIMEOUT_S, trust_env=False)

    def _chosen_model(self, client: httpx.Client, progress: Progress) -> str:
        """It warns if the pictures are about to leave this machine."""
        sending = "Sending the answer's picture and the question to"
        if not self._is_this_machine():
            progress.message(f"{sending} another machine, {self._host}.")
        tags = self._ollamas_tags(client)
        remote = {name for name, each in tags.items() if each.get("remote_host")}
        blind = {
            name for name, each in tags.items() if "vision" not in (each.get("capabilities") or ["vision"])
        }

        def is_in_the_cloud(model: str) -> bool:
            return model.endswith(("-cloud", ":cloud")) or not remote.isdisjoint({model, f"{model}:latest"})

        if self._model:
            if is_in_the_cloud(self._model):
                progress.message(f"{sending} the internet, since {self._model} is a cloud model.")
            return self._model
        listed = [each["id"] for each in client.get("/models").raise_for_status().json()["data"] or ()]
        if local := [each for each in listed if not is_in_the_cloud(each) and each not in blind]:
            return str(local[0])
        raise _NoGuessError("it has no model that runs there and takes pictures. Install one.")

    def _ollamas_tags(self, client: httpx.Client) -> dict[str, dict[str, Any]]:
        """They say which models can see, and which it passes on to its cloud. Other servers have none."""
        with suppress(httpx.HTTPError, *_MALFORMED):
            models = client.get(f"{self._base.removesuffix('/v1')}/api/tags").json()["models"]
            return {each["name"]: dict(each) for each in models}
        return {}

    def _is_this_machine(self) -> bool:
        with suppress(ValueError):
            return ipaddress.ip_address(self._host).is_loopback
        return self._host == "localhost"


def _reply(client: httpx.Client, model: str, question: str, sheet: str) -> str:
    content: list[dict[str, Any]] = [{"type": "text", "text": _PROMPT.format(question)}]
    content.append({"type": "image_url", "image_url": {"url": f"data:image/jpeg;base64,{sheet}"}})
    request = {"model": model, "messages": [{"role": "user", "content": content}], "max_tokens": MAX_TOKENS}
    reply = client.post("/chat/completions", json=request).raise_for_status().json()
    if words := (reply["choices"][0]["message"]["content"] or "").split():
        return " ".join(words)[:MAX_CHARS]
    raise _NoGuessError(
        f"the reply of {model} was empty, as when a model thinks for too long. Name another after a #."
    )


def _error_in(response: httpx.Response) -> str:
    with suppress(*_MALFORMED):
        error = response.json()["error"]
        return f'"{(error if isinstance(error, str) else error["message"])[:MAX_CHARS]}"'
    return f"HTTP status {response.status_code}"
