"""This computer's clock and time zone."""

from datetime import datetime, timedelta, timezone, tzinfo
from typing import cast

from egomem.system.lazy import lazy_import

tzlocal = lazy_import("tzlocal")


def local_zone() -> tzinfo:
    try:
        return cast(tzinfo, tzlocal.get_localzone())
    except (KeyError, ValueError):  # a TZ setting that names no zone still gives an offset
        return timezone(datetime.now().astimezone().utcoffset() or timedelta())


def now() -> datetime:
    return datetime.now(local_zone())
