"""Which of an answer's sightings and guesses people are shown, and under which numbers."""

from egomem.records.answers import Answer, Sighting

HOPELESS = 0.1  # a guess below this confidence only distracts
SAME_MOMENT_S = 10.0  # a guess that follows a sighting this closely, in its room, is no news
MAX_CLOSEUPS = 12  # on a sheet


def numbered(answer: Answer) -> dict[int, Sighting]:
    """From 1: the sightings, the candidates, and then the later guess if it is not one of those."""
    listed = [*answer.sightings, *answer.candidates]
    later = answer.later_guess
    if later and _is_news(later, answer) and not any(_is_same(later, each) for each in answer.candidates):
        listed.append(later)
    return dict(enumerate(listed, 1))


def worth_showing(answer: Answer) -> dict[int, Sighting]:
    """As `numbered`, less the hopeless guesses. The first sighting stays, since the sentence is about it."""
    always = len(
        answer.sightings if answer.status == "seen" or answer.understood.handled else answer.sightings[:1]
    )
    return {
        number: each
        for number, each in numbered(answer).items()
        if number <= always or each.confidence >= HOPELESS
    }


def later_number(answer: Answer) -> int | None:
    """The number of the later guess, if it is a reason to look somewhere else."""
    later = answer.later_guess
    if later is None or not _is_news(later, answer):
        return None
    for number, each in worth_showing(answer).items():
        if number > len(answer.sightings) and _is_same(later, each):
            return number
    return None


def _is_news(later: Sighting, answer: Answer) -> bool:
    if later.confidence < HOPELESS or not answer.sightings:
        return False
    last = answer.sightings[0]
    is_elsewhere = bool(later.place and last.place and later.place != last.place)
    return is_elsewhere or later.time.timestamp() - last.until.timestamp() > SAME_MOMENT_S


def _is_same(one: Sighting, other: Sighting) -> bool:
    if one.object_id and other.object_id:
        return one.object_id == other.object_id
    return (one.recording_id, one.offset_s, one.box) == (other.recording_id, other.offset_s, other.box)
