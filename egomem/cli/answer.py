"""An answer, as text."""

import math
from datetime import datetime

from egomem import wording
from egomem.cli.console import say
from egomem.cli.terminal_pictures import show_closeup, show_numbered, show_picture, shows_pictures
from egomem.records import Answer, Pose, Sighting
from egomem.wording import clock, moment, when

ID_DIGITS = 8
ID_HINT = "Yours? egomem confirm ID --as NAME. Not yours? egomem reject ID"


def show_answer(answer: Answer) -> None:
    today, leading = wording.now(), wording.leading_notes(answer)
    if understood := wording.reading(answer, today):
        say(understood)
    for subject in answer.subjects:
        say(f"Looking for the boxed part of {subject.photo.name}: {subject.image}")
    for note in leading:
        say(wording.note_line(note, today))
    say(wording.headline(answer, today))
    if answer.status != "seen":
        for number, guess in enumerate(answer.sightings):
            say(f"Perhaps {moment(guess, today)}.")
            if number == 0:
                show_picture(guess.image, beside=guess.closeup)
            else:
                show_closeup(guess.closeup)
            _show_evidence(guess)
        _show_later_guess(answer, today)
    elif answer.understood.which == "all":
        for number, each in enumerate(answer.sightings, 1):
            say(f"{number}. {wording.occurrence(each, today)}")
            _show_evidence(each)
        _show_later_guess(answer, today)
    else:
        _show_sightings(answer, today)
    _show_candidates(answer, today)
    if any(each.object_id for each in (*answer.sightings, *answer.candidates)):
        say(ID_HINT)
    for note in answer.notes[len(leading) :]:
        say(wording.note_line(note, today))
    for caveat in wording.caveats(answer, today):
        say(caveat)


def _show_sightings(answer: Answer, today: datetime) -> None:
    last, *earlier = answer.sightings
    show_picture(last.image, beside=last.closeup)
    _show_evidence(last)
    _show_later_guess(answer, today)
    for each in earlier:
        place = f", {each.place}" if each.place else ""
        say(f"Earlier: {when(each.time, today)}{place} ({each.source.name} at {clock(each.offset_s)})")


def _show_later_guess(answer: Answer, today: datetime) -> None:
    if guess := answer.later_guess:
        say(wording.later_guess_line(guess, today))
        show_closeup(guess.closeup)
        _show_evidence(guess)


def _show_candidates(answer: Answer, today: datetime) -> None:
    candidates = wording.shown_candidates(answer)
    if not candidates:
        return
    say(wording.candidates_heading(answer))
    paths = [each.closeup or each.image for each in candidates]
    show_numbered(paths)
    for number, (candidate, path) in enumerate(zip(candidates, paths, strict=True), 1):
        say(f"  {number}. {wording.candidate_line(candidate, today)}{id_suffix(candidate)}")
        if not shows_pictures():
            say(f"     {path}")


def _show_evidence(sighting: Sighting) -> None:
    say(f"  {sighting.image}")
    if sighting.closeup and not shows_pictures():
        say(f"  {sighting.closeup} (close-up)")
    at = f"at {clock(sighting.offset_s)}"
    if sighting.box is None and sighting.end_s > sighting.start_s:
        at = f"from {clock(sighting.start_s)} to {clock(sighting.end_s)}"
    label = f' · detected as "{sighting.label}"' if sighting.label else ""
    say(f"  {sighting.source.name} {at} · {wording.confidence(sighting)}{label}{id_suffix(sighting)}")
    if sighting.gps:
        say(f"  The camera was at {sighting.gps[0]:.5f}, {sighting.gps[1]:.5f}.")
    if sighting.pose:
        say(f"  {pose_line(sighting.pose)}")


def pose_line(pose: Pose) -> str:
    return f"Seen from x {pose.x:.2f}, y {pose.y:.2f} in {pose.frame}, facing {math.degrees(pose.yaw):.0f}°."


def id_suffix(sighting: Sighting) -> str:
    return f" · id {sighting.object_id[:ID_DIGITS]}" if sighting.object_id else ""
