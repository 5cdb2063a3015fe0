"""Why the system refused a file, in words that a user can act on."""

import errno
import re
import sys
from pathlib import Path
from typing import Literal

Cause = Literal["full", "in_use", "blocked", "denied", "exhausted", "no_locks"]

# An error's text is in the computer's language, so these go by its number.
_BY_ERRNO: dict[int, Cause] = {
    **dict.fromkeys((errno.ENOSPC, errno.EDQUOT, errno.EFBIG), "full"),
    **dict.fromkeys((errno.EACCES, errno.EROFS), "denied"),
    **dict.fromkeys((errno.EMFILE, errno.ENFILE, errno.ENOMEM), "exhausted"),
    **dict.fromkeys((errno.ENOLCK, errno.ENOSYS, errno.EOPNOTSUPP), "no_locks"),
    errno.EPERM: "blocked",
}
_BY_WINDOWS_CODE: dict[int, Cause] = {
    **dict.fromkeys((39, 112, 1295), "full"),
    **dict.fromkeys((5, 32, 33), "in_use"),
    **dict.fromkeys((4, 8, 14, 1450), "exhausted"),
    19: "denied",
}
_IN_THE_TEXT = re.compile(r"\(os error (\d+)\)|\bOs \{ code: (\d+)")  # of Lance's errors, which are Rust's
_WAYS_OUT: dict[Cause, str] = {
    "full": "the disk is full. Free some space and run the command again; it resumes.",
    "in_use": "another program holds one of its files, or it is another user's. Close it, and try again.",
    "denied": "it is read-only or another user's. Change its permissions, or name another folder.",
    "exhausted": "the computer is out of memory or of open files. Close some programs, and try again.",
    "no_locks": "its drive cannot lock files, as some network shares cannot. Keep it on a local disk.",
}


def is_disk_full(error: BaseException) -> bool:
    return _cause_of(error) == "full"


def refusal(error: BaseException) -> str | None:
    """The cause and the way out. None if the fault may lie in the file itself."""
    cause = _cause_of(error)
    if cause == "blocked" and sys.platform == "darwin":
        return f"macOS blocks access to it. {full_disk_access()}"
    return cause and _WAYS_OUT["denied" if cause == "blocked" else cause]


def _cause_of(error: BaseException) -> Cause | None:
    if code := getattr(error, "winerror", None):
        return _BY_WINDOWS_CODE.get(code)
    if found := _IN_THE_TEXT.search(str(error)):
        return (_BY_WINDOWS_CODE if sys.platform == "win32" else _BY_ERRNO).get(int(found[1] or found[2]))
    number = getattr(error, "errno", None)
    if number == errno.EACCES and sys.platform == "win32":  # which is all that Python says of a file in use
        return "in_use"
    return _BY_ERRNO.get(number or 0) or (_cause_of(error.__cause__) if error.__cause__ else None)


def full_disk_access() -> str:
    """macOS goes by the real program, and not by a link in a virtual environment."""
    return (
        "In System Settings, under Privacy & Security, give Full Disk Access to your terminal, or for the "
        f"service to {Path(sys.executable).resolve()}"
    )
