"""The route that tells the page what this device may do, and what the server is doing."""

from typing import Any

from fastapi import APIRouter, Request

from egomem.web.activity import Activity
from egomem.web.certificate import Certificate
from egomem.web.shown import without_commands
from egomem.web.watching import Watcher
from egomem.wording import readable

MAX_PROBLEMS = 10


def add_routes(
    router: APIRouter, activity: Activity, watcher: Watcher, certificate: Certificate | None
) -> None:
    @router.get("/status")
    async def status(request: Request) -> dict[str, Any]:
        task = activity.latest
        problems = [*(certificate.problems() if certificate else ()), *watcher.problems]
        if len(problems) > MAX_PROBLEMS:
            problems[MAX_PROBLEMS - 1 :] = [f"The log has {len(problems) - MAX_PROBLEMS + 1} more problems."]
        return {
            "read_only": request.state.read_only,
            "watching": [readable(each.name or each) for each in watcher.folders],
            "ingesting": {"label": readable(task.label), "share": task.share} if task else None,
            "problems": list(map(without_commands, problems)),
        }
