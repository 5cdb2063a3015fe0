"""Lists and reports, as text."""

from collections.abc import Sequence

from egomem.cli.console import say
from egomem.records import Erasure, IngestReport, Note, Recording, Timeline, visits
from egomem.wording import clock, count, dated, digest_lines, now

MAX_LISTED_NOTES = 20


def show_recordings(recordings: Sequence[Recording], *, stored: bool = True) -> None:
    zone = now().tzinfo
    if recordings:
        say(f"{'ID':12}  {'START':19}  {'FROM':13}  {'LENGTH':>8}  SOURCE")
    for each in recordings:
        start = f"{each.start.astimezone(zone):%Y-%m-%d %H:%M:%S}"
        topic = f" {each.topic}" if each.topic else ""
        state = " (not fully ingested)" if stored and not each.complete else ""
        length = clock(each.duration_s)
        say(f"{each.id:12}  {start}  {each.start_from:13}  {length:>8}  {each.source}{topic}{state}")


def show_ingest(report: IngestReport, took_s: float | None = None) -> None:
    if added := [each for each in report.added if each.frames]:
        show_recordings(sorted(added, key=lambda each: each.start))
        length = clock(sum(each.duration_s for each in added))
        frames = count(sum(each.frames for each in added), "frame")
        took = "" if took_s is None else f" in {clock(took_s)}"
        say(f"Added {count(len(added), 'recording')} ({length}, {frames}){took}.")
    if empty := len(report.added) - len(added):
        say(f"Nothing is kept of {count(empty, 'recording')}.")
    if guessed := sum(each.start_is_guess for each in added):
        recordings = count(guessed, "recording")
        say(f"The start of {recordings} is a guess. To correct it: egomem retime ID --start TIME")
    if report.known:
        say(f"Skipped {count(len(report.known), 'recording')} that the memory already has.")
    if report.left_out:
        recordings = count(report.left_out, "recording")
        say(f"Left out {recordings} that you had forgotten. --again brings footage back.")
    if report.notes:
        say(f"Made {count(report.notes, 'note')} from speech.")
    if report.detections:
        say(f"Stored {count(report.detections, 'detection')}.")
    gaps_s = [
        (first_s, min(last_s, each.duration_s)) for each in report.added for first_s, last_s in each.private_s
    ]
    if private_s := sum(last_s - first_s for first_s, last_s in gaps_s):
        say(f"Your exclusions kept out {clock(private_s)} of it.")
    if report.thinned:
        say(f"The retention rule thinned {count(report.thinned, 'recording')}.")
    if report.expired:
        say("The retention rule erased:")
        show_erasure(report.expired)


def show_erasure(erasure: Erasure) -> None:
    today = now()
    for span in erasure.spans:
        recording = span.recording
        first, last = clock(span.first_s), clock(span.last_s)
        part = f"all {last}" if span.is_whole else f"{first} to {last}"
        began = dated(recording.time_at(span.first_s), today)
        say(f"  {recording.id}  {recording.source}: {part}, from {began}")
    show_notes(erasure.notes[:MAX_LISTED_NOTES], indent="  ")
    if len(erasure.notes) > MAX_LISTED_NOTES:
        say(f"  and {count(len(erasure.notes) - MAX_LISTED_NOTES, 'more note')}")
    for name in erasure.names:
        say(f'  what you have taught about "{name}"')


def show_notes(notes: Sequence[Note], indent: str = "") -> None:
    zone = now().tzinfo
    for note in notes:
        say(f"{indent}{note.id}  {note.time.astimezone(zone):%Y-%m-%d %H:%M}  {note.kind:11}  {note.text}")


def show_timeline(timeline: Timeline) -> None:
    zone = now().tzinfo
    say(f"{timeline.day:%A} {timeline.day.day} {timeline.day:%B %Y}")
    for line in digest_lines(timeline.digest, now()) if timeline.digest else ():
        say(line)
    lines = []
    for note in timeline.notes:
        lines.append((note.time, f'{"":11}  {"heard" if note.recording_id else "note"}: "{note.text}"'))
    for first, *rest in visits(timeline.episodes):
        end = max(each.end for each in (first, *rest))
        where = f"{first.place or 'somewhere':14}  {first.source.name} at {clock(first.start_s)}"
        more = f", and {len(rest)} more" if rest else ""
        lines.append((first.start, f"to {end.astimezone(zone):%H:%M:%S}  {where}{more}"))
    for gap in timeline.gaps:
        lines.append((gap.start, f"to {gap.end.astimezone(zone):%H:%M:%S}  not stored: private"))
    for time, line in sorted(lines):
        say(f"  {time.astimezone(zone):%H:%M:%S} {line}")
    if not lines:
        others = ", ".join(map(str, timeline.days[-7:]))
        say("  Nothing was recorded." + (f" The last days that have something: {others}" if others else ""))
