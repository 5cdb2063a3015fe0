"""Answers and lists, as text."""

from collections.abc import Callable, Iterable
from datetime import datetime

from egomem.cli.console import say
from egomem.cli.inline import show_picture
from egomem.cli.wording import ago, clock, count, now, when
from egomem.records import Answer, IngestReport, Recording, Sighting, Span

_PREPOSITIONS = {"stairway": "on", "balcony": "on", "street": "on", "bus or train": "on"}


def show_answer(answer: Answer) -> None:
    today = now()
    thing = f'"{answer.thing}"' if answer.thing else "that"
    for subject in answer.subjects:
        say(f"Looking for the boxed part of {subject.photo.name}: {subject.image}")
    if answer.status == "seen":
        last, *earlier = answer.sightings
        say(f"Last seen {_moment(last, today)}.")
        _show_evidence(last, picture=True)
        if answer.later_guess:
            say(f"It may have been seen again {_moment(answer.later_guess, today)}.")
            _show_evidence(answer.later_guess)
        for sighting in earlier:
            say(f"Earlier: {_brief(sighting, today)}")
    elif not answer.coverage.has_footage:
        say("Nothing was recorded in that time.")
    elif answer.status == "not_seen":
        say(f"Not seen: nothing like {thing} is in the footage that was searched.")
    else:
        say(f"Not sure about {thing}." + (" The best guesses:" if answer.sightings else ""))
        for number, guess in enumerate(answer.sightings):
            say(f"Perhaps {_moment(guess, today)}.")
            _show_evidence(guess, picture=number == 0)
    _show_caveats(answer, today)


def _moment(sighting: Sighting, today: datetime) -> str:
    place = f", {_PREPOSITIONS.get(sighting.place, 'in')} the {sighting.place}" if sighting.place else ""
    return f"{when(sighting.time, today)}, {ago(sighting.time, today)}{place}"


def _brief(sighting: Sighting, today: datetime) -> str:
    place = f", {sighting.place}" if sighting.place else ""
    return f"{when(sighting.time, today)}{place} ({sighting.source.name} at {clock(sighting.offset_s)})"


def _show_evidence(sighting: Sighting, *, picture: bool = False) -> None:
    if picture:
        show_picture(sighting.image)
    say(f"  {sighting.image}")
    confidence = min(sighting.confidence, 0.99)
    say(f"  {sighting.source.name} at {clock(sighting.offset_s)} · confidence {confidence:.0%}")
    if sighting.gps:
        say(f"  The camera was at {sighting.gps[0]:.5f}, {sighting.gps[1]:.5f}.")
    if sighting.time_is_guess:
        say("  That time is a guess: the file does not say when it was shot. `egomem retime` corrects it.")


def _show_caveats(answer: Answer, today: datetime) -> None:
    coverage = answer.coverage
    if not coverage.searched_all:
        say("There was too much like it to check everything. Narrow the search with --after or --before.")
    if coverage.pending:
        say(f"Not fully ingested yet: {count(coverage.pending, 'recording')}. A later sighting may be there.")
    if not answer.calibrated:
        say("The confidence is uncalibrated: it was fitted for the default scene model, not this one.")
    say(f"The memory ends {when(coverage.until, today)}, {ago(coverage.until, today)}.")


def show_recordings(recordings: list[Recording], *, stored: bool = True) -> None:
    zone = now().tzinfo
    say(f"{'ID':12}  {'START':19}  {'FROM':13}  {'LENGTH':>8}  SOURCE")
    for each in recordings:
        start = f"{each.start.astimezone(zone):%Y-%m-%d %H:%M:%S}"
        state = " (not fully ingested)" if stored and not each.complete else ""
        say(f"{each.id:12}  {start}  {each.start_from:13}  {clock(each.duration_s):>8}  {each.source}{state}")


def show_ingest(report: IngestReport, took_s: float | None = None) -> None:
    if report.added:
        show_recordings(sorted(report.added, key=lambda each: each.start))
        length = clock(sum(each.duration_s for each in report.added))
        frames = count(sum(each.frames for each in report.added), "frame")
        took = "" if took_s is None else f" in {clock(took_s)}"
        say(f"Added {count(len(report.added), 'recording')} ({length}, {frames}){took}.")
    if guessed := sum(each.start_is_guess for each in report.added):
        say(
            f"The start of {count(guessed, 'recording')} is a guess. Correct it with: egomem retime ID --start TIME"
        )
    if report.known:
        say(f"Skipped {count(len(report.known), 'recording')} that the memory already has.")
    if report.left_out:
        say(
            f"Left out {count(report.left_out, 'recording')} that you had forgotten. --again brings footage back."
        )
    if report.expired:
        say("The retention rule erased:")
        show_spans(report.expired)


def show_spans(spans: Iterable[Span], tell: Callable[[str], None] = say) -> None:
    today = now()
    for span in spans:
        recording = span.recording
        part = (
            f"all {clock(span.last_s)}" if span.is_whole else f"{clock(span.first_s)} to {clock(span.last_s)}"
        )
        tell(
            f"  {recording.id}  {recording.source}: {part}, from {when(recording.time_at(span.first_s), today).removeprefix('on ')}"
        )
