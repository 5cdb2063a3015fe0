"""The small copies that cameras write beside their videos, by their names."""

import re
from pathlib import Path


def is_proxy(path: Path) -> bool:
    """GoPro's .LRV, DJI's .LRF, Insta360's LRV_ and Sony's SUB folder hold small copies."""
    in_sony_proxies = path.parts[-3:-1] == ("M4ROOT", "SUB")
    return path.suffix.lower() in (".lrv", ".lrf") or "LRV_" in path.name or in_sony_proxies


def recording_name(path: Path) -> tuple[Path, str]:
    """What a proxy has in common with its original."""
    if path.parts[-3:-2] == ("M4ROOT",):
        return path.parents[1], re.sub(r"S\d\d$", "", path.stem)
    stem = re.sub(r"^G[LHXS](?=\d{6}$)", "G", path.stem.upper())
    return path.parent, re.sub(r"(?:LRV|VID)_(\d{8}_\d{6})_\d\d", r"\1", stem)
