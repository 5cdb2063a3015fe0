"""Network cameras that PyAV's versions treat differently."""

import ssl

from egomem.sources.base import Sampling
from egomem.sources.live.stream import Stream
from egomem.system.progress import Progress
from tests.rtsp import Camera
from tests.web.test_https import write_certificate


def first_picture(camera):
    with camera:
        try:
            with Stream(camera.url, Progress()) as stream:
                return next(stream.frames(Sampling(long_side_px=160))).pixels
        finally:
            camera.hang_up.set()
            camera.shutdown()


def test_a_camera_whose_title_is_not_utf8_is_read():
    assert first_picture(Camera(title="Küche")).shape == (90, 160, 3)


def test_a_camera_that_signed_its_own_certificate_is_read(tmp_path):
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(*write_certificate(tmp_path / "camera"))
    assert first_picture(Camera(tls=tls)).shape == (90, 160, 3)


def test_a_camera_that_offers_only_udp_is_read():
    assert first_picture(Camera(only_udp=True)).shape == (90, 160, 3)
