def test_the_walks_things_are_listed_once_and_each_name_is_seen_when_asked(walked):
    things = walked.things()
    names = [thing.name for thing in things]
    assert [names.count(name) for name in ("mug", "remote control", "laptop")] == [2, 1, 1]
    assert [thing.place for thing in things if "keys" in thing.name] == ["hallway"]
    assert {name: walked.ask(name).status for name in set(names)} == dict.fromkeys(names, "seen")
