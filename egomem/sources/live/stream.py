"""A webcam or a network camera. A thread reads all that it sends, and keeps only the newest frame."""

import re
import threading
import time
from collections.abc import Generator, Iterator
from contextlib import closing, suppress
from typing import Any, Self

import av
import cv2

from egomem.errors import InputError
from egomem.records import Frame
from egomem.sources.base import Sampling
from egomem.sources.video.file import LENIENT_TAGS
from egomem.sources.video.pixels import Display, to_pixels
from egomem.system.progress import Progress

SCHEMES = ("rtsp", "rtsps", "rtmp", "http", "https")
TIMEOUT_S = 8.0
RETRY_S, MAX_RETRY_S = 0.5, 8.0
_WEBCAM = re.compile(r"(?:/dev/video)?(\d{1,3})")
_OPTIONS = {
    "rtsp_flags": "prefer_tcp",  # UDP loses packets, and with them parts of pictures
    "protocol_whitelist": ",".join([*SCHEMES, "tcp", "tls", "rtp", "udp"]),
    "tls_verify": "0",  # cameras sign their own certificates, which PyAV 19 would refuse
    "analyzeduration": "1000000",
}


def is_camera(text: str) -> bool:
    return bool(_WEBCAM.fullmatch(text) or re.match(r"[a-zA-Z]{3,}://", text))


def public_name(camera: str) -> str:
    """The host alone. Cameras take passwords before it, in the path and in the query."""
    if webcam := _WEBCAM.fullmatch(camera):
        return f"webcam{webcam[1]}"
    authority, rest = re.fullmatch(r"([^/?#]*)(.*)", camera.partition("://")[2], re.DOTALL).groups()  # type: ignore[union-attr]
    host = authority.rpartition("@")[2]
    is_plain_host = re.fullmatch(r"(?:[\w.-]+|\[[\da-fA-F:]+\])(?::\d+)?", host)
    return host if is_plain_host and "@" not in rest else "stream"


class Stream:
    """Entering it connects. After that, a stream that drops is reconnected for as long as it takes."""

    def __init__(self, camera: str, progress: Progress) -> None:
        if not _WEBCAM.fullmatch(camera) and camera.partition("://")[0].lower() not in SCHEMES:
            raise InputError(
                f"Give a webcam's number, such as 0, or a URL that begins with: {', '.join(SCHEMES)}."
            )
        self._camera, self._progress, self.name = camera, progress, public_name(camera)
        self._newest: tuple[float, Any] | None = None
        self._failure: str | None = None
        self._changed, self._stopped = threading.Condition(), threading.Event()

    def __enter__(self) -> Self:
        threading.Thread(target=self._read_for_ever, daemon=True).start()
        with self._changed:
            self._changed.wait_for(lambda: self._newest or self._failure, 3 * TIMEOUT_S)
        if self._newest is None:
            self._stopped.set()
            raise InputError(
                f"{self.name}: the camera gives no picture ({self._failure or 'it does not answer'}). Check "
                "its address or number, its password, and that no other program holds it."
            )
        return self

    def __exit__(self, *_: object) -> None:
        self._stopped.set()

    def frames(self, sampling: Sampling) -> Iterator[Frame]:
        """Whichever frame is newest, at most one an interval. Its offset is in seconds since 1970."""
        while True:
            due = time.monotonic() + sampling.interval_s
            with self._changed:
                while self._newest is None:
                    self._changed.wait(1)  # in steps, or Windows would not notice Ctrl-C
                (at, frame), self._newest = self._newest, None
            yield Frame(at, to_pixels(frame, Display(), sampling))
            time.sleep(max(0.0, due - time.monotonic()))

    def _read_for_ever(self) -> None:
        wait_s = RETRY_S
        while not self._stopped.is_set():
            delivered, cause = False, "it ended"
            try:
                with closing(self._read()) as frames:
                    for frame in frames:
                        if self._stopped.is_set():
                            return
                        if self._failure and not delivered:
                            self._progress.message(f"{self.name}: the camera is back.")
                        with self._changed:
                            self._newest, delivered, wait_s = (time.time(), frame), True, RETRY_S
                            self._changed.notify_all()
            except (av.FFmpegError, OSError, ValueError, IndexError) as error:
                cause = getattr(error, "strerror", None) or "it sends no video"  # its text would show the URL
            if delivered:
                self._progress.message(f"{self.name}: the camera dropped out ({cause}). Reconnecting.")
            with self._changed:
                self._failure = cause
                self._changed.notify_all()
            self._stopped.wait(wait_s)
            wait_s = min(2 * wait_s, MAX_RETRY_S)

    def _read(self) -> Generator[av.VideoFrame, None, None]:
        if webcam := _WEBCAM.fullmatch(self._camera):
            cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)
            capture = cv2.VideoCapture(int(webcam[1]))
            try:
                while (read := capture.read())[0]:
                    yield av.VideoFrame.from_ndarray(read[1], format="bgr24")  # type: ignore[arg-type]
            finally:
                capture.release()
            raise OSError(0, "it is missing or busy")
        with av.open(self._camera, options=_OPTIONS, timeout=TIMEOUT_S, **LENIENT_TAGS) as container:
            for packet in container.demux(container.streams.video[0]):
                with suppress(av.InvalidDataError):  # as before the first keyframe
                    yield from packet.decode()
