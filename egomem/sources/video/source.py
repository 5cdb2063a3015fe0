"""A video file as a source."""

import heapq
from collections.abc import Generator, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import groupby, repeat, starmap

from egomem.errors import InputError
from egomem.records import Frame, Pixels, RecordingRow
from egomem.sources.base import Sampling, require_present
from egomem.sources.metadata.track import Track
from egomem.sources.video.decoding import Decoded, Decoder
from egomem.sources.video.file import VideoFile, open_video
from egomem.sources.video.pixels import to_pixels
from egomem.sources.video.tracks import joined

MISSING_S = 1.0  # a file that ends this much before its header says was cut off
KEYFRAME_DECODERS = 2


@dataclass(eq=False)
class VideoSource:
    file: VideoFile
    recording: RecordingRow
    track: Track = field(default_factory=Track)  # without one, every frame has the recording's position
    warnings: list[str] = field(default_factory=list)
    _has_ended: bool = field(default=False, init=False)  # in any of the pieces in which it is read

    @property
    def can_seek(self) -> bool:
        return self.file.can_seek

    def frames(self, sampling: Sampling, from_s: float = 0.0) -> Generator[Frame, None, None]:
        file = self.file
        try:
            with ExitStack() as opened:
                decoders = [self._decoder(lens, opened) for lens in file.lenses]
                sampled = [self._sampled(each, sampling, from_s) for each in decoders]
                sampled = [opened.enter_context(closing(each)) for each in sampled]
                yield from starmap(self._located, self._pictures(sampled, sampling))
        except GeneratorExit:  # at the end of a piece
            self._note_damage(decoders)
            raise
        except InputError:
            require_present(file.path, file.fingerprint, file.size_bytes)
            raise
        require_present(file.path, file.fingerprint, file.size_bytes)
        self._note_end(decoders)

    def _decoder(self, lens: int, opened: ExitStack) -> Decoder:
        file = self.file
        container, stream = opened.enter_context(open_video(file.path, lens))
        # In interlaced video a keyframe can be a single field, and will not do alone.
        spare_count = 0 if file.interlaced else KEYFRAME_DECODERS
        spares = [opened.enter_context(open_video(file.path, lens)) for _ in range(spare_count)]
        return Decoder(container, stream, file.first_pts, [each.codec_context for _, each in spares])

    def _sampled(self, decoder: Decoder, sampling: Sampling, from_s: float) -> Generator[Decoded, None, None]:
        file, recording = self.file, self.recording
        speed = recording.elapsed_s(file.duration_s) / file.duration_s if file.duration_s else 1.0
        interval_s = sampling.interval_s / speed
        if not file.is_irregular:  # mended timestamps depend on all that came before
            decoder.seek(from_s - 2 * interval_s)
        slot_of = partial(sampling.slot, recording)
        return decoder.sampled(slot_of, interval_s, from_s, sharpest=sampling.sharpest)

    def _located(self, offset_s: float, pixels: Pixels) -> Frame:
        return Frame(offset_s, pixels, self.track.at(offset_s) if self.track else self.recording.gps)

    def _pictures(
        self, lenses: Sequence[Iterator[Decoded]], sampling: Sampling
    ) -> Iterator[tuple[float, Pixels]]:
        """One for each slot, with what every lens shows in it."""
        file = self.file
        if len(lenses) == 1:
            yield from ((each.offset_s, to_pixels(each.frame, file.display, sampling)) for each in lenses[0])
            return
        share = max(file.lens_size) / max(file.size)
        for_lens = replace(sampling, long_side_px=int(share * sampling.long_side_px))
        numbered = (zip(repeat(lens), frames) for lens, frames in enumerate(lenses))
        in_order = heapq.merge(*numbered, key=lambda each: each[1].offset_s)
        for _, group in groupby(in_order, lambda each: sampling.slot(self.recording, each[1].offset_s)):
            views = dict(group)
            pictures = {lens: to_pixels(each.frame, file.display, for_lens) for lens, each in views.items()}
            offset_s = min(each.offset_s for each in views.values())
            yield offset_s, joined([pictures.get(lens) for lens in range(len(lenses))], file.lens_size)

    def _note_end(self, decoders: list[Decoder]) -> None:
        file, read_s = self.file, max(each.read_until_s for each in decoders)
        if self.can_seek and not read_s:  # it ends before this piece begins
            return
        had_ended, self._has_ended = self._has_ended, True
        if had_ended:
            self._note_damage(decoders)
        elif any(each.packets.mended for each in decoders):
            self.warnings.append(
                f"{file.path}: its timestamps jump, as where recordings were joined, so its frames were "
                "timed as they play. If there was a pause, ingest the parts one by one."
            )
            self.recording = replace(self.recording, duration_s=read_s)
        elif read_s < file.duration_s - MISSING_S:
            self.warnings.append(
                f"{file.path}: the file is cut off: {read_s:.0f} s of {file.duration_s:.0f} s "
                "could be read. If the camera still has it, copy it again."
            )
            self.recording = replace(self.recording, duration_s=read_s)
        else:
            self._note_damage(decoders)

    def _note_damage(self, decoders: list[Decoder]) -> None:
        warning = f"{self.file.path}: some frames are damaged and were left out."
        if warning not in self.warnings and any(each.errors or each.packets.is_cut_off for each in decoders):
            self.warnings.append(warning)
