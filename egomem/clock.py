"""This computer's time zone."""

from datetime import datetime, timedelta, timezone, tzinfo

from tzlocal import get_localzone


def local_zone() -> tzinfo:
    try:
        return get_localzone()
    except (KeyError, ValueError):  # a TZ setting that names no zone still gives an offset
        return timezone(datetime.now().astimezone().utcoffset() or timedelta())
