"""Whisper, behind a voice detector, since by itself it makes up words for silence and noise."""

from collections.abc import Iterator
from pathlib import Path

from ctranslate2.converters import TransformersConverter
from faster_whisper import WhisperModel
from faster_whisper.vad import VadOptions, get_speech_timestamps

from egomem.models.cache import loading, model_folder, prepare
from egomem.models.catalog import SPEECH
from egomem.records import Floats
from egomem.system.progress import Progress

SAMPLE_RATE = 16_000
_VOICE = VadOptions(min_speech_duration_ms=250, min_silence_duration_ms=1000, max_speech_duration_s=29)
# Whisper's own signs of having guessed: an unlikely text, a likely silence, and a text that repeats itself.
MIN_LOG_PROBABILITY, MAX_NO_SPEECH, MAX_COMPRESSION = -1.0, 0.6, 2.4


class SpeechModel:
    def __init__(self, progress: Progress) -> None:
        prepare([SPEECH], progress, _convert)
        with loading(folder := model_folder(SPEECH)):
            self._whisper = WhisperModel(
                str(folder / "int8"), "cpu", compute_type="int8", local_files_only=True
            )

    def sentences(self, sound: Floats) -> Iterator[tuple[float, float, str]]:
        """From and to which second what was said. Each utterance is heard alone, to keep its time exact."""
        for voiced in get_speech_timestamps(sound, _VOICE):
            segments, _ = self._whisper.transcribe(
                sound[voiced["start"] : voiced["end"]], temperature=0, condition_on_previous_text=False
            )
            first_s, last_s = voiced["start"] / SAMPLE_RATE, voiced["end"] / SAMPLE_RATE
            for each in segments:
                believable = (
                    each.avg_logprob >= MIN_LOG_PROBABILITY
                    and each.no_speech_prob <= MAX_NO_SPEECH
                    and each.compression_ratio <= MAX_COMPRESSION
                )
                text = each.text.strip()
                if believable and any(map(str.isalnum, text)):
                    yield min(first_s + each.start, last_s), min(first_s + each.end, last_s), text


def _convert(folder: Path) -> None:
    converter = TransformersConverter(str(folder), copy_files=["tokenizer.json"])
    converter.convert(str(folder / "int8"), quantization="int8", force=True)
    (folder / "model.safetensors").unlink()
