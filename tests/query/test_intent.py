from datetime import datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from egomem import InputError
from egomem.query.english import gerund
from egomem.query.question import understand
from egomem.records import Period

NOW = datetime(2024, 7, 4, 15, 30, tzinfo=ZoneInfo("Europe/Berlin"))  # a Thursday
PLACES = ("kitchen", "bathroom", "car", "living room")


def read(text, now=NOW):
    return understand(text, now, PLACES, things=("scissors", "computer mouse"))


def short(time):
    return time and f"{time:%m-%d %H:%M}"


@pytest.mark.parametrize(
    ("words", "after", "before"),
    [
        ("today", "07-04 00:00", "07-05 00:00"),
        ("earlier today", "07-04 00:00", "07-05 00:00"),
        ("yesterday", "07-03 00:00", "07-04 00:00"),
        ("yesterday morning", "07-03 05:00", "07-03 12:00"),
        ("yesterday in the afternoon", "07-03 12:00", "07-03 18:00"),
        ("this morning", "07-04 05:00", "07-04 12:00"),
        ("in the evening", "07-03 17:00", "07-04 00:00"),
        ("last night", "07-03 18:00", "07-04 06:00"),
        ("the day before yesterday", "07-02 00:00", "07-03 00:00"),
        ("on Monday", "07-01 00:00", "07-02 00:00"),
        ("on Thursday", "07-04 00:00", "07-05 00:00"),
        ("last Thursday", "06-27 00:00", "06-28 00:00"),
        ("Friday evening", "06-28 17:00", "06-29 00:00"),
        ("three days ago", "07-01 00:00", "07-02 00:00"),
        ("on 14 June", "06-14 00:00", "06-15 00:00"),
        ("on June 14th, 2024", "06-14 00:00", "06-15 00:00"),
        ("on the 2nd of July", "07-02 00:00", "07-03 00:00"),
        ("on 2024-06-30", "06-30 00:00", "07-01 00:00"),
        ("before Tuesday", None, "07-02 00:00"),
        ("after Tuesday", "07-03 00:00", None),
        ("since Tuesday", "07-02 00:00", None),
        ("until yesterday", None, "07-04 00:00"),
        ("before noon", None, "07-04 12:00"),
        ("before lunch", None, "07-04 12:00"),
        ("after 9am", "07-04 09:00", None),
        ("after 6 p.m.", "07-03 18:00", None),
        ("before 3", None, "07-04 15:00"),
        ("yesterday before 14:30", "07-03 00:00", "07-03 14:30"),
        ("after 3pm yesterday", "07-03 15:00", None),
        ("after Monday and before Wednesday", "07-02 00:00", "07-03 00:00"),
        ("in the last two hours", "07-04 13:30", None),
        ("within the past 10 minutes", "07-04 15:20", None),
        ("in the last hour", "07-04 14:30", None),
        ("in the last few days", "06-30 15:30", None),
        ("half an hour ago", None, "07-04 15:01"),
        ("at 9:15", None, "07-04 09:16"),
        ("yesterday at 3", None, "07-03 15:01"),
        ("at 8 yesterday evening", None, "07-03 20:01"),
        ("around 2pm", "07-04 13:30", "07-04 14:30"),
        ("between 9 and 11", "07-04 09:00", "07-04 11:00"),
        ("yesterday between 2 and 4pm", "07-03 14:00", "07-03 16:00"),
        ("from 11am to 1 on Monday", "07-01 11:00", "07-01 13:00"),
        ("between Monday and Wednesday", "07-01 00:00", "07-04 00:00"),
        ("this week", "07-01 00:00", "07-04 15:30"),
        ("last week", "06-24 00:00", "07-01 00:00"),
        ("last weekend", "06-29 00:00", "07-01 00:00"),
        ("on Monday 24 June", "06-24 00:00", "06-25 00:00"),
        ("on Tuesday last week", "06-25 00:00", "06-26 00:00"),
        ("last week on Tuesday", "06-25 00:00", "06-26 00:00"),
        ("late last night", "07-03 18:00", "07-04 06:00"),
        ("last night after 10", "07-03 22:00", "07-04 06:00"),
        ("last night before 2am", "07-03 18:00", "07-04 02:00"),
        ("today after midnight", "07-04 00:00", "07-05 00:00"),
        ("yesterday around lunchtime", "07-03 12:00", "07-03 14:00"),
        ("in the last half hour", "07-04 15:00", None),
        ("in the last 24h", "07-03 15:30", None),
        ("in May", "05-01 00:00", "06-01 00:00"),
        ("since June", "06-01 00:00", None),
        ("in 2023", "01-01 00:00", "01-01 00:00"),
        ("on 2024-07-01T10:00", None, "07-01 10:01"),
        ("last month", "06-01 00:00", "07-01 00:00"),
    ],
)
def test_times(words, after, before):
    for text in f"Where was my wallet {words}?", f"{words}, where was my wallet":
        intent = read(text)
        assert (intent.subject, short(intent.period.after), short(intent.period.before)) == (
            "wallet",
            after,
            before,
        )


@pytest.mark.parametrize(
    "text",
    [
        "where is the parcel that arrived yesterday",
        "where's the parcel from yesterday",
        "where is my parcel, I had it yesterday",
        "where is the parcel I bought on Monday",
    ],
)
def test_a_time_in_a_things_story_is_no_limit(text):
    assert (read(text).subject, read(text).period) == ("parcel", Period())


def test_a_person_at_an_instant_is_looked_for_only_shortly_before_it():
    assert short(read("where was I at 2pm").period.after) == "07-04 13:31"


def test_hours_are_real_hours_when_the_clocks_change():
    now = datetime(2024, 3, 31, 4, tzinfo=NOW.tzinfo)
    assert short(read("keys in the last two hours", now).period.after) == "03-31 01:00"


def describe(intent):
    relation = intent.relation and f"{intent.relation[0]} ({describe(intent.relation[1])})"
    place = intent.place and f"in {intent.place}"
    parts = (
        intent.which,
        intent.kind,
        intent.subject,
        place,
        relation,
        intent.cannot_answer and f"{intent.cannot_answer}?",
    )
    return " | ".join(part for part in parts if part).removeprefix("last | ")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("where are my Sunday shoes", "object | sunday shoes"),
        ("where is yesterday's paper", "object | yesterday's paper"),
        ("where is the first aid kit", "object | first aid kit"),
        ("where is my evening dress", "object | evening dress"),
        ("where is the rolling pin", "object | rolling pin"),
        ("where is my iPhone 12", "object | iphone 12"),
        ("AirPods", "object | airpods"),
        ("tortilla chips", "object | tortilla chips"),
        ("where is the café au lait", "object | café au lait"),
        ("where did I plug in my phone", "object | phone"),
        ("where did I take my glasses off", "object | glasses"),
        ("did I see my keys", "object | keys"),
        ("when did I last have my wallet", "object | wallet"),
        ("when did I first see the parcel", "first | object | parcel"),
        ("when was the first time I saw the parcel", "first | object | parcel"),
        ("where did I see the cat for the first time", "first | object | cat"),
        ("show me all the times I saw the cat", "all | object | cat"),
        ("my glasses in the bathroom", "object | glasses | in bathroom"),
        ("did I leave my phone in the car?", "object | phone | in car"),
        ("where is the book on the shelf", "object | book"),
        ("when did I last wash the dishes", "activity | washing the dishes"),
        ("When was the last time I chopped onions?", "activity | chopping onions"),
        ("when did I first open the fridge", "first | activity | opening the fridge"),
        ("did I feed the cat today", "object | cat | whether?"),
        ("have I watered the plants yet", "object | plants | whether?"),
        ("what time did I have lunch", "activity | having lunch"),
        ("when did I last use my phone", "activity | using my phone"),
        ("when did I put the plate in the oven", "activity | putting the plate in the oven"),
        ("when was I cooking", "activity | cooking"),
        ("when was the stove last wiped", "activity | wiping the stove"),
        ("where did I read a book", "activity | reading a book"),
        ("when did I sweep the floor in the kitchen", "activity | sweeping the floor | in kitchen"),
        ("wiping the stove", "activity | wiping the stove"),
        ("chopping vegetables", "activity | chopping vegetables"),
        ("how many times did I open the fridge", "all | activity | opening the fridge"),
        ("every time I made coffee", "all | activity | making coffee"),
        ("when was I last in the kitchen", "scene | kitchen"),
        ("when did I go to the supermarket", "scene | supermarket"),
        ("when was I at the beach", "scene | beach"),
        ("where was I at 3pm", "scene"),
        (
            "where was the knife before I opened the fridge",
            "object | knife | before (activity | opening the fridge)",
        ),
        ("after washing up, where was my ring", "object | ring | after (activity | washing up)"),
        ("where was my phone when I was in the kitchen", "object | phone | while (scene | kitchen)"),
        ("where was my mug after I first saw the cat", "object | mug | after (first | object | cat)"),
        ("which room are my keys in", "object | keys"),
        ("what room did I leave my phone in", "object | phone"),
        ("I don't know where my keys are", "object | keys"),
        ("I can't seem to find my wallet", "object | wallet"),
        ("my keys are missing", "object | keys"),
        ("I think I left my keys in the kitchen", "object | keys | in kitchen"),
        ("where in the kitchen are my keys", "object | keys | in kitchen"),
        ("are my keys in the car", "object | keys | in car"),
        ("where did my wife put the remote", "object | remote"),
        ("where else have I seen my keys", "object | keys"),
        ("where did I move the scissors", "object | scissors"),
        ("where did I park", "object | car"),
        ("what's the last place I saw my keys", "object | keys"),
        ("what was the last time I saw my keys", "object | keys"),
        ("hi vis jacket", "object | hi vis jacket"),
        ("where is my after shave", "object | after shave"),
        ("where is the crème brûlée", "object | crème brûlée"),
        ("when did the parcel arrive", "first | object | parcel"),
        ("has the cat been fed", "object | cat | whether?"),
        ("show me when I opened the fridge", "activity | opening the fridge"),
        ("how long has it been since I watered the plants", "activity | watering the plants"),
        ("when did I set the table", "activity | setting the table"),
        ("when did I put the kettle on", "activity | putting the kettle on"),
        ("where was the knife before I left", "object | knife | before (activity | leaving)"),
        ("did I leave the stove on", "object | stove | whether?"),
        ("what happened yesterday", "all | scene"),
        ("What did I do last night", "all | scene"),
        ("is there a red mug", "object | red mug"),
        ("is there a coffee mug in the kitchen", "object | coffee mug | in kitchen"),
        ("did I leave the pan greasy", "object | pan | whether?"),
        ("did I leave the coffee grinder", "object | coffee grinder | whether?"),
        ("where am I", "scene"),
        ("who took my keys", "object | keys | who?"),
        ("how many eggs are in the fridge", "object | eggs"),
        ("why did I open the fridge", "activity | opening the fridge | why?"),
        ("how long did I wash the dishes", "activity | washing the dishes | how long?"),
        ("what colour is my mug", "object | mug"),
        ("what's in the fridge", "object | fridge | what?"),
        ("what was I doing at noon", "all | scene"),
        ("is the stove on", "object | stove | whether?"),
    ],
)
def test_phrasings(text, expected):
    assert describe(read(text)) == expected


@pytest.mark.parametrize(
    "text",
    [
        "waar is mijn portemonnee",
        "gdzie są moje klucze",
        "где мои ключи",
        "我的钥匙在哪里",
        "मेरी चाबियाँ कहाँ हैं",
    ],
)
def test_other_languages_are_named_as_the_problem(text):
    with pytest.raises(InputError, match="English"):
        read(text)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("keys at 25:00", "not a time of day"),
        ("where were my keys after work", "after work"),
        ("where were my keys at half past three", "half past three"),
        ("where were my keys on the 1st", "on the 1st"),
        ("keys on 3/4", "day/month"),
        ("keys on 31 February", "Cannot read"),
        ("keys after Wednesday and before Monday", "no time to search"),
    ],
)
def test_a_time_that_cannot_be_read_is_left_out_with_a_caveat(text, cause):
    intent = read(text)
    assert (intent.subject, intent.period) == ("keys", Period()) and cause in intent.caveats[0]


def test_a_season_is_said_to_be_left_out():
    intent = read("keys last summer")
    assert (intent.subject, intent.caveats) == (
        "keys",
        ('"last summer" was not understood, and was left out.',),
    )


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Where was the kettle before I picked it up?", "where kettle before picking the kettle up"),
        ("where was the kettle after i used", "where kettle after using"),
        ("Where was the ladle before the cook took it", "where ladle before taking the ladle"),
        ("Where did I get the ladle from?", "where ladle before getting the ladle"),
        ("In what location did I see the broom?", "where broom"),
        ("On which shelf did I put the jam", "where jam"),
        ("where did put the tape", "where tape"),
        ("where was the pan lastly", "where pan"),
        ("wher si teh scisors", "where scissors"),
        ("where is the bowl that I washed", "where bowl"),
        ("where did the ball fall", "where ball"),
        ("where are the keys to the shed", "where keys to the shed"),
        ("where did I move the keys to the shed", "where keys"),
        ("What did I put in the drawer?", "what drawer"),
        ("what did I put in the car", "what car"),
        ("What tool did I pick up?", "what tool"),
        ("what did I use to wipe the table", "what table"),
        ("what was the last thing I put in the bin", "what bin"),
        ("What colour was the towel that I folded?", "colour towel"),
        ("what is the color of the cloth", "colour cloth"),
        ("How many mugs were on the shelf?", "count mugs"),
        ("Did I leave the tap on?", "state tap"),
        ("did I lock the front door", "state front door"),
        ("is the bin full", "state bin"),
        ("Who did I talk to in the kitchen?", "who person"),
        ("when did I see the cat", "when cat"),
    ],
)
def test_what_is_asked_of_what(text, expected):
    understood = read(text).understood()
    assert " ".join(filter(None, [understood.asks, understood.subject, understood.relation])) == expected


@pytest.mark.parametrize(
    ("text", "described", "negated"),
    [
        ("the box that says cables", "box that says cables", ""),
        ("where is the box which reads FRAGILE", "box which reads fragile", ""),
        ("where is the mug that is blue", "blue mug", ""),
        ("the mug that's chipped", "mug that's chipped", ""),
        ("where did I leave the mug that has a cat on it", "mug with a cat on it", ""),
        ("where is the bowl that I washed", "bowl that i washed", ""),
        ("where is the mug that is not red", "mug", "red"),
        ("the mug that isn't striped", "mug", "striped"),
        ("my mug, not the red one", "mug", "red"),
        ("where is the jar without a lid", "jar", "with a lid"),
        ("where r my keys", "keys", ""),
        ("where've I left my keys", "keys", ""),
        ("where's me keys", "keys", ""),
        ("hijab", "hijab", ""),
        ("Makita", "makita", ""),
        ("moka pot", "moka pot", ""),
    ],
)
def test_the_description_is_kept_whole(text, described, negated):
    thing = read(text).thing
    assert (f"{thing.words} {thing.detail}".strip(), thing.negated, read(text).caveats) == (
        described,
        negated,
        (),
    )


@pytest.mark.parametrize(("typed", "meant"), [("kyes", "keys"), ("glases", "glasses"), ("walet", "wallet")])
@pytest.mark.parametrize("frame", ["{}", "where are my {}"])
def test_an_unknown_word_is_kept_beside_its_mending(frame, typed, meant):
    intent = understand(
        frame.format(typed), NOW, PLACES, things=("drinking glass", "glasses", "keys", "wallet")
    )
    assert (intent.thing.words, intent.as_typed.words) == (meant, typed)


def test_a_room_can_be_ruled_out():
    intent = read("where else did I see the cat, not in the kitchen?")
    assert (intent.subject, intent.place, intent.excluded_place) == ("cat", None, "kitchen")


@pytest.mark.parametrize(
    ("text", "english"),
    [
        ("Dove ho lasciato le chiavi?", "where is the keys"),
        ("dov'era la tazza rossa ieri", "where is the red mug yesterday"),
        ("¿Dónde dejé mis guantes de cuero?", "where is the leather glove"),
        ("donde esta la botella con el tapon verde", "where is the bottle with the green cap"),
        ("llaves", "where is the keys"),
        ("Où est-ce que j'ai mis mon sac à dos ?", "where is the backpack"),
        ("quand ai-je vu le chat dans la cuisine", "when did i see the cat in the kitchen"),
        ("Wo ist mein Schlüssel nicht in der Küche", "where is the keys not in the kitchen"),
        ("où sont mes clés, pas dans la cuisine", "where is the keys not in the kitchen"),
        ("wo ist mein Handy", "where is the phone"),
        ("Wo habe ich den kleinen Holzhammer hingelegt?", "where is the small wooden hammer"),
    ],
)
def test_four_other_languages(text, english):
    assert read(text).translation == english


def test_a_foreign_name_that_has_no_english_one_is_owned_up_to():
    intent = read("dove ho messo il cavatappi")
    assert (intent.subject, intent.is_named) == ("cavatappi", False) and "no English name" in intent.caveats[
        0
    ]


def test_gerunds():
    verbs = "chop wiped tie see ate left opened stir dye use wash cooking"
    expected = "chopping wiping tying seeing eating leaving opening stirring dyeing using washing cooking"
    assert [gerund(verb) for verb in verbs.split()] == expected.split()


WORDS = (
    "where when did was i my the keys open first last all times how many who before after between and at on "
    "in "
    "yesterday this night morning monday june 0 3 12 31 9999 9:30 pm days hours years ago noon kitchen "
    "washing what which colour to use put it up not dove ho wo ist mit con le"
)


@given(st.lists(st.sampled_from(WORDS.split()), max_size=12).map(" ".join) | st.text(max_size=60))
def test_any_question_is_understood_or_refused(text):
    try:
        intent = read(text)
    except InputError:
        return
    assert intent.subject or intent.action or intent.kind == "scene"
    assert not intent.period.is_empty


NOUNS = st.sampled_from(["mug", "wallet", "drill", "cable", "ladder", "shed", "basket", "coffee"])
NAMES = st.builds(
    "{} {}{}".format, *map(st.sampled_from, (["the", "my", "a"], ["", "red ", "leather "])), NOUNS
)
OPENINGS = "where is|where did I leave|is there|did I see|when did I see|what colour is|which room has|find|"
ENDINGS = (
    "|in {}|under {}|from {}|that I washed|I mended with {}|before I painted {}|not in {}|next to {}|and {}"
    "|that says cables|which has {} on it|that is not {}|without {}|in the kitchen"
)
SMALL = {"the", "my", "a", "i", "in", "under", "from", "that", "with", "before", "not", "next", "to", "and"}
SMALL |= {"which", "has", "on", "it", "is", "without"}


@settings(max_examples=500)
@given(
    st.sampled_from(OPENINGS.split("|")),
    NAMES,
    st.lists(st.tuples(st.sampled_from(ENDINGS.split("|")), NAMES), max_size=2),
)
def test_every_content_word_is_in_the_description_the_time_or_the_room(opening, name, endings):
    rest = " ".join([name, *(ending.format(other) for ending, other in endings)]).lower()
    intent = read(f"{opening} {rest}")

    def searched(each):
        event = searched(each.relation[1]) if each.relation else ""
        thing = each.thing and f"{each.thing.name} {each.thing.detail} {each.thing.negated}"
        return f"{each.words} {thing} {each.action} {each.place} {each.excluded_place} {event}"

    accounted = " ".join(map(searched, [intent, *intent.also])).split()
    dropped = [
        word for word in rest.split() if word not in SMALL and {word, gerund(word)}.isdisjoint(accounted)
    ]
    assert not dropped
