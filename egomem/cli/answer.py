"""An answer in the terminal: a sentence, any warnings, and one picture."""

import math
from datetime import datetime

from egomem import wording
from egomem.cli.console import say
from egomem.cli.terminal_pictures import show_picture, shows_pictures
from egomem.records import Answer, Pose, Sighting
from egomem.records.shown import numbered, worth_showing
from egomem.wording import clock

ID_DIGITS = 8
LIST_HINT = (
    "Where? egomem show NUMBER. Yours? egomem confirm NUMBER --as NAME. Not yours? egomem reject NUMBER"
)
ID_HINT = "Yours? egomem confirm ID --as NAME. Not yours? egomem reject ID"


def show_answer(answer: Answer, *, verbose: bool = False, with_hint: bool = True) -> None:
    _show_one(answer, verbose)
    if with_hint and (hint := _pick_hint(answer)):
        say(hint)
    for further in answer.also:
        say()
        _show_one(further, verbose)


def _pick_hint(answer: Answer) -> str | None:
    shown = worth_showing(answer)
    if answer.understood.handled and shown:
        return LIST_HINT
    is_for_a_thing = any(each.box for each in shown.values()) and not answer.understood.cannot_answer
    if not is_for_a_thing or answer.status == "not_seen":
        return None
    if answer.status != "seen":
        return "Which? egomem pick NUMBER, or egomem pick none"
    return "Wrong? egomem pick NUMBER, or egomem pick none" if len(shown) > 1 else "Wrong? egomem pick none"


def _show_one(answer: Answer, verbose: bool) -> None:
    today = wording.now()
    for line in (*wording.opening(answer, today), *([] if verbose else wording.listing(answer, today))):
        say(line)
    if answer.status == "seen" and answer.understood.which != "all" and not verbose:
        _show_position(answer.sightings[0])
    _show_sheet(answer, verbose)
    if verbose:
        _show_details(answer, today)
    for line in wording.closing(answer, today, verbose=verbose):
        say(line)


def _show_sheet(answer: Answer, verbose: bool) -> None:
    if answer.sheet is None:
        return
    show_picture(answer.sheet)
    if verbose or not shows_pictures():
        say(f"  {answer.sheet}" if answer.sightings else f"Probably something else: {answer.sheet}")


def _show_details(answer: Answer, today: datetime) -> None:
    for subject in answer.subjects:
        say(f"Looked for the boxed part of {subject.photo_name}: {subject.image}")
    listed = numbered(answer)
    for number, sighting in listed.items():
        say(wording.numbered_line(number, sighting, answer, today))
        _show_evidence(sighting)
    if any(each.object_id for each in listed.values()):
        say(ID_HINT)


def _show_evidence(sighting: Sighting) -> None:
    at = f"at {clock(sighting.offset_s)}"
    if sighting.box is None and sighting.end_s > sighting.start_s:
        at = f"from {clock(sighting.start_s)} to {clock(sighting.end_s)}"
    label = f' · detected as "{sighting.label}"' if sighting.label else ""
    say(f"  {sighting.source.name} {at} · {wording.confidence(sighting)}{label}{id_suffix(sighting)}")
    say(f"  {sighting.image}")
    if sighting.closeup:
        say(f"  {sighting.closeup} (close-up)")
    _show_position(sighting)


def _show_position(sighting: Sighting) -> None:
    if sighting.gps:
        say(f"  The camera was at {sighting.gps[0]:.5f}, {sighting.gps[1]:.5f}.")
    if sighting.pose:
        say(f"  {pose_line(sighting.pose)}")


def pose_line(pose: Pose) -> str:
    return f"Seen from x {pose.x:.2f}, y {pose.y:.2f} in {pose.frame}, facing {math.degrees(pose.yaw):.0f}°."


def id_suffix(sighting: Sighting) -> str:
    return f" · id {sighting.object_id[:ID_DIGITS]}" if sighting.object_id else ""
