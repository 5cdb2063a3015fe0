def test_the_walks_things_are_listed_once_and_each_name_is_seen_when_asked(walked):
    things = walked.things()
    names = [thing.name for thing in things]
    assert [names.count(name) for name in ("remote control", "laptop")] == [1, 1]
    # Whether the blue one is named surely enough depends on the processor's int8 arithmetic.
    mugs = [thing.place for thing in things if thing.name == "mug"]
    assert mugs in (["kitchen"], ["living room", "kitchen"])
    assert [thing.place for thing in things if "keys" in thing.name] == ["hallway"]
    assert {name: walked.ask(name).status for name in set(names)} == dict.fromkeys(names, "seen")
