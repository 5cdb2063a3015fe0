"""What a file or a folder is, by its name and, where that says nothing, by its content."""

import glob
import mimetypes
import re
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Literal

from egomem.errors import InputError
from egomem.sources.metadata import lerobot
from egomem.sources.photos import photo
from egomem.sources.video.file import open_video

FileKind = Literal["video", "photo", "bag", "sidecar", "raw", "other"]

VIDEO_SUFFIXES = {
    *(".mp4", ".m4v", ".mov", ".3gp", ".mkv", ".webm", ".avi", ".wmv", ".flv", ".mxf", ".ogv", ".dav"),
    *(".mts", ".m2ts", ".ts", ".mpg", ".mpeg", ".h264", ".264", ".h265", ".265", ".hevc", ".mjpeg", ".mjpg"),
    *(".insv", ".360", ".osv", ".lrv", ".lrf"),
}
BAG_SUFFIXES = {".bag", ".mcap", ".db3"}
PACKED_SUFFIXES = {".zstd", ".zst"}  # after a bag's own
SIDECAR_SUFFIXES = {".thm", ".scr", ".srt", ".gpx", ".xml", ".xmp", ".aae", ".wav", ".bin", ".json", ".time"}
# Most are TIFF files, of which Pillow would read only a thumbnail.
RAW_SUFFIXES = {
    *(".dng", ".gpr", ".cr2", ".cr3", ".crw", ".nef", ".nrw", ".arw", ".srf", ".sr2", ".raf", ".orf", ".rw2"),
    *(".pef", ".srw", ".rwl", ".x3f", ".3fr", ".iiq", ".raw"),
}
_LEFTOVER_SUFFIXES = {".part", ".partial", ".tmp", ".crdownload", ".download", ".filepart", ".!sync", ".bak"}
# These have a signature. FFmpeg can take any bytes for a raw stream.
_CONTAINERS = {"mov", "matroska", "avi", "mpegts", "mpeg", "asf", "flv", "ogg", "mxf", "dhav"}

SCREENSHOT = "a picture of a screen. Name the file to read it"

_TRASH = re.compile(
    r"[#@$]recycle(\.bin)?|recycle[dr]|recycle bin|trash(es|box)?|network trash folder|recently deleted"
    r"|[#@~](recently-)?snapshots?"
)
_PREVIEWS = re.compile(
    r"@eadir|@__thumb|@transcode|thmbnl|thumb(nail)?s|previews|derivatives|encoded-video|.*\.lrdata"
    r"|render files|(proxy|transcoded) media"
)
_SYSTEM = re.compile(r"\..*|system volume information|__macosx|lost\+found")
_LIBRARY = re.compile(r".*\.(photos?library|migratedphotolibrary|aplibrary)")
_SCREEN = re.compile(
    r"screen[-_ ]?(shot|record|cast)|rpreplay|bildschirm(foto|aufnahme)|schermata|scherm\xad?afbeelding"
    r"|captur[ae] d. ?(pantalla|tela|.{1,2}cran)|スクリーンショット|截[屏图]|스크린샷|снимок экрана"
)
_DEPTH = re.compile(r"(?<![a-z])(depths?|disparity|confidence|depthmaps?)(?![a-z])")
_DEPTH_FOLDER = re.compile(rf"(.*[-_ .])?{_DEPTH.pattern}[-_ ]?(maps?|images?|frames?|raw|\d+)?")
_COLOUR = re.compile(r"colou?r|rgb")
_EYES = re.compile(r"(Neon Sensor Module|PI (left|right)) v\d+ ps\d+|eye[01]")


def kind_of(path: Path) -> FileKind:
    suffix = path.suffix.lower()
    if path.name.startswith("._") or suffix in SIDECAR_SUFFIXES:
        return "sidecar"
    if suffix in VIDEO_SUFFIXES:
        return "video"
    if suffix in photo.SUFFIXES:
        return "photo"
    if (Path(path.stem).suffix.lower() if suffix in PACKED_SUFFIXES else suffix) in BAG_SUFFIXES:
        return "bag"
    if suffix in RAW_SUFFIXES:
        return "raw"
    media_type, _ = mimetypes.guess_type(f"a{suffix}")
    is_no_picture = (media_type or "").startswith(("text/", "audio/", "image/gif"))
    if is_no_picture or _is_a_leftover(path):
        return "other"
    with suppress(OSError):
        if path.is_file():
            return _by_content(path, path.stat().st_mtime_ns)
    return "other"


def _is_a_leftover(path: Path) -> bool:
    """An unfinished download or an editor's backup, as in a.part, a.mp4.!qB and a.mp4_original."""
    suffixes = set(re.findall(r"\.[a-z\d]+", path.name.lower()))
    was_footage = bool(suffixes & (VIDEO_SUFFIXES | photo.SUFFIXES))
    return was_footage or path.suffix.lower() in _LEFTOVER_SUFFIXES


@lru_cache(maxsize=2**16)  # a watched folder is looked at every few seconds
def _by_content(path: Path, modified_ns: int) -> FileKind:
    with suppress(InputError), photo.open_photo(path) as image:
        return "raw" if image.format == "TIFF" else "photo"
    with suppress(InputError), open_video(path) as (container, _):
        if _CONTAINERS.intersection(container.format.name.split(",")):
            return "video"
    return "other"


def is_of_the_system(folder: Path) -> bool:
    return bool(_SYSTEM.fullmatch(folder.name.lower()))


def why_no_footage(folder: Path) -> str | None:
    """What a folder holds instead, if it is one that a program keeps for itself."""
    name = folder.name.lower()
    if _TRASH.fullmatch(name):
        return "deleted files or snapshots"
    is_derived = _LIBRARY.fullmatch(folder.parent.name.lower()) and name not in ("originals", "masters")
    return "previews" if is_derived or _PREVIEWS.fullmatch(name) else None


def why_no_view(path: Path, kind: FileKind) -> str | None:
    """What a photo or a video in a folder is instead, if it is not what a camera saw."""
    names = path.stem.lower(), path.parent.name.lower()
    if kind in ("photo", "video") and any(map(_SCREEN.match, names)):
        return SCREENSHOT
    is_lossless = path.suffix.lower() in (".png", ".tif", ".tiff")
    is_named_depth = _DEPTH.search(names[0]) or _DEPTH_FOLDER.fullmatch(names[1])
    is_depth = is_lossless and is_named_depth and not _COLOUR.search(names[0])
    if is_depth or (kind == "video" and lerobot.is_depth(path)):
        return "a map of depth or of confidence. Name the file to read it"
    return "a video of the wearer's eyes" if kind == "video" and _shows_the_eyes(path) else None


def _shows_the_eyes(video: Path) -> bool:
    """An eye tracker saves such videos beside that of the scene."""
    return bool(_EYES.fullmatch(video.stem)) and any(video.parent.glob("info*.json"))


def namesakes(name: Path) -> list[Path]:
    """The files whose names are this one and a suffix."""
    return list(name.parent.glob(f"{glob.escape(name.name)}.*"))
