"""The released keys of each kind of JSON object. The library, the commands and the MCP tools share them."""

_SIGHTING = (
    "recording_id source offset_s time time_is_guess since until start_s end_s confidence box image place on "
    "next_to in_hand label gps pose object_id closeup ending inside handled with_someone "
    "thing_id afterwards"
)
_NOTE = "id text time kind importance recording_id offset_s"

KEYS = {
    "answer": (
        "status thing understood subjects sightings count later_guess notes caveats rejected calibrated "
        "coverage explanation candidates sheet also usual text"
    ),
    "understood": (
        "kind subject which after before place relation taught cannot_answer asks excluded_place translation "
        "determiner near usually handled"
    ),
    "coverage": "until complete pending excluded_s thinned unread_s",
    "subject": "photo box image",
    "sighting": _SIGHTING,
    "tracked": "track",  # a sighting has this too, except over MCP
    "track_point": "offset_s box",
    "thing": f"{_SIGHTING} name taught",
    "pose": "frame x y z yaw",
    "recording": "id source topic start end start_from start_is_guess duration_s size gps frames complete",
    "note": _NOTE,
    "recalled": f"{_NOTE} score relevance recency given_importance cosine",
    "timeline": "day episodes notes days gaps digest",
    "episode": "recording_id source start end start_s end_s place",
    "gap": "recording_id start end",
    "digest": "places things activities",
    "place": "name seconds",
    "activity": "name start end",
    "name": "name kind photos",
    "correction": "id kind words time",
    "ego4d": "task out queries clips missing_clips metrics",
    "exported": "folder names train val",
    "device": "name read_only paired",
    "retention": "days gigabytes thin_after_days",
    "health": (
        "path models device recordings pending sources_offline memory_bytes models_bytes free_bytes "
        "retention problems repairs"
    ),
}


def missing_keys(value, kind):
    return set(KEYS[kind].split()) - value.keys()
