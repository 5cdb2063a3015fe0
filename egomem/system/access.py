"""Why the system refused a file, in words that a user can act on."""

import re
import sys
from pathlib import Path

# Lance gives only the text of an error, so these go by that.
_FULL = "No space left|quota exceeded|File too large|not enough space"
_IN_USE = "being used by another process|Access is denied"
_DENIED = "Permission denied|Read-only|Operation not permitted"
_EXHAUSTED = "Too many open files|Cannot allocate memory"


def is_disk_full(error: BaseException) -> bool:
    return bool(re.search(_FULL, str(error)))


def refusal(error: BaseException) -> str | None:
    """The cause and the way out. None if the fault may lie in the file itself."""
    text = str(error)
    if is_disk_full(error):
        return "the disk is full. Free some space and run the command again; it resumes."
    if re.search(_IN_USE, text):
        return (
            "another program holds one of its files, or it is another user's. Close that program, and "
            "try again."
        )
    if sys.platform == "darwin" and "Operation not permitted" in text:
        return f"macOS blocks access to it. {full_disk_access()}"
    if re.search(_DENIED, text):
        return "it is read-only or another user's. Change its permissions, or name another folder."
    if re.search(_EXHAUSTED, text):
        return "the computer is out of memory or of open files. Close some programs, and try again."
    return None


def full_disk_access() -> str:
    """macOS goes by the real program, and not by a link in a virtual environment."""
    return (
        "In System Settings, under Privacy & Security, give Full Disk Access to your terminal, or for the "
        f"service to {Path(sys.executable).resolve()}"
    )
