"""Whatever a camera does to its pixels, the memory gets the picture that a screen would show."""

from datetime import UTC

import av
import cv2
import numpy as np
import pytest
from PIL import Image, ImageOps

from egomem import InputError
from egomem.sources.base import Sampling
from egomem.sources.metadata.hints import Hints
from egomem.sources.photos import photo
from egomem.sources.survey import survey
from egomem.sources.video import file as video
from egomem.sources.video import hdr
from tests.footage import scene, write_video

PLAIN = scene(0, [("red", 0, 0)])
HLG = (
    "-vf setparams=colorspace=bt709:color_primaries=bt709:color_trc=bt709:range=tv,zscale=t=linear:npl=100,"
    "format=gbrpf32le,zscale=p=bt2020:t=arib-std-b67:m=bt2020nc:r=tv:npl=203 -pix_fmt yuv420p10le "
    "-color_primaries bt2020 -color_trc arib-std-b67 -colorspace bt2020nc"
)


def first_frame(path):
    (source,) = survey([path], Hints(UTC), []).sources
    pixels = next(source.frames(Sampling(1280))).pixels
    assert source.recording.size == pixels.shape[1::-1]
    return pixels


def assert_plain(pixels):
    assert pixels.shape == PLAIN.shape
    assert np.abs(pixels.astype(int) - PLAIN).mean() < 4


@pytest.fixture
def plain(tmp_path):
    return write_video(tmp_path / "plain.mp4", 1, [("red", 0, 1)])


@pytest.mark.parametrize(
    ("turn", "degrees"), [("transpose=cclock", 270), ("transpose=clock", 90), ("hflip,vflip", 180)]
)
def test_rotation_is_applied_once(ffmpeg, plain, turn, degrees):
    sideways = ffmpeg("sideways.mp4", plain, f"-vf {turn}")
    assert_plain(first_frame(ffmpeg("rotated.mp4", sideways, f"-c copy -metadata:s:v rotate={degrees}")))


@pytest.mark.parametrize("degrees", [0, 90, 180, 270])
@pytest.mark.parametrize("flip", ["hflip", "vflip"])
def test_a_mirrored_video_is_shown_as_ffmpeg_shows_it(ffmpeg, plain, tmp_path, degrees, flip):
    with av.open(plain) as old, av.open(tmp_path / "selfie.mp4", "w") as new:
        stream = new.add_stream_from_template(old.streams.video[0])
        stream.set_display_rotation(degrees, **{flip: True})
        for packet in filter(lambda each: each.size, old.demux()):
            packet.stream = stream
            new.mux(packet)
    shown = np.asarray(Image.open(ffmpeg("shown.png", tmp_path / "selfie.mp4", "-frames:v 1")))
    assert np.abs(first_frame(tmp_path / "selfie.mp4").astype(int) - shown).mean() < 3


@pytest.mark.parametrize(
    "options", ["-vf scale=240:180,setsar=4/3", "-vf scale=out_range=pc -color_range pc"]
)
def test_narrow_pixels_and_full_range_colour(ffmpeg, plain, options):
    assert_plain(first_frame(ffmpeg("other.mp4", plain, options)))


def test_an_interlaced_frame_has_no_comb(ffmpeg, plain):
    woven = ffmpeg("woven.ts", plain, "-vf tinterlace=interleave_top,setfield=tff -flags +ilme+ildct -crf 10")
    assert_plain(first_frame(woven))


def test_hdr_is_not_washed_out(ffmpeg):
    def saturation(pixels):
        return cv2.cvtColor(pixels, cv2.COLOR_RGB2HSV)[..., 1].mean()

    clip = ffmpeg("hlg.mp4", 1, HLG)
    with video.open_video(clip) as (container, stream):
        unmapped = next(container.decode(stream)).to_ndarray(format="rgb24")
    assert saturation(first_frame(clip)) > 1.2 * saturation(unmapped)


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".heic", ".avif"])
def test_a_photo_is_turned_as_its_exif_says(tmp_path, suffix):
    exif = Image.Exif()
    exif[274] = 6
    Image.fromarray(np.rot90(PLAIN)).save(tmp_path / f"a{suffix}", exif=exif.tobytes(), quality=95)
    assert_plain(first_frame(tmp_path / f"a{suffix}"))


@pytest.mark.parametrize("orientation", range(1, 9))
@pytest.mark.parametrize(("mode", "compression"), [("RGB", None), ("RGBA", None), ("RGB", "tiff_lzw")])
def test_a_tiff_is_turned_once(tmp_path, orientation, mode, compression):
    exif = Image.Exif()
    exif[274] = {6: 8, 8: 6}.get(orientation, orientation)  # the turn that undoes it
    stored = Image.fromarray(PLAIN).convert(mode)
    stored.info["exif"] = exif.tobytes()
    exif[274] = orientation
    ImageOps.exif_transpose(stored).save(tmp_path / "a.tif", exif=exif, compression=compression)
    assert np.array_equal(first_frame(tmp_path / "a.tif"), PLAIN)


@pytest.mark.parametrize("progressive", [False, True])
def test_a_jpeg_may_lack_its_end_marker_but_not_part_of_its_picture(tmp_path, progressive):
    Image.fromarray(PLAIN).save(path := tmp_path / "a.jpg", progressive=progressive, quality=95)
    whole = path.read_bytes()
    for lost_bytes in 1, 2:
        path.write_bytes(whole[:-lost_bytes])
        assert_plain(first_frame(path))
    path.write_bytes(whole[: len(whole) // 2])
    with pytest.raises(InputError, match=r"a\.jpg: .*(cut off|damaged)"):
        first_frame(path)


def test_a_transparent_background_is_white_and_16_bits_are_not(tmp_path):
    Image.new("RGBA", (8, 8), (0, 0, 0, 0)).save(tmp_path / "clear.png")
    Image.fromarray(np.tile(np.uint16([0, 30_000, 60_000]), (3, 1))).save(tmp_path / "deep.png")
    assert first_frame(tmp_path / "clear.png").min() == 255
    assert first_frame(tmp_path / "deep.png")[0, :, 0].tolist() == [0, 127, 255]


def test_sizes_past_the_limits_are_refused(tmp_path, plain, monkeypatch):
    Image.new("1", (15_000, 15_000)).save(tmp_path / "huge.png")
    with pytest.raises(InputError, match=r"huge\.png.*210 megapixels"):
        photo.read_photo(tmp_path / "huge.png", Sampling(100))
    monkeypatch.setattr(video, "MAX_FRAME_PX", 1000)
    with pytest.raises(InputError, match=r"320x180, over the limit"):
        video.probe_video(plain)


@pytest.mark.parametrize("transfer", [hdr.PQ, hdr.HLG])
def test_hdr_keeps_greys_grey_and_a_bright_sky_blue(transfer):
    levels = np.linspace(0, 65535, 50)[None, :, None]
    greys = hdr.tone_mapped((levels * [1, 1, 1]).astype(np.uint16), transfer).astype(int)
    assert np.ptp(greys, axis=2).max() <= 1 and (np.diff(greys[0, :, 0]) >= 0).all() and greys.max() > 235
    skies = hdr.tone_mapped((levels * [0.85, 0.92, 1]).astype(np.uint16), transfer)[0, 20:].astype(int)
    assert (np.diff(skies, axis=1) >= 0).all()
