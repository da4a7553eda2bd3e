from random import Random


def test_the_fields_of_an_object_show_above_its_many_events(compressor):
    rng = Random(1)
    fields = [
        "Name: till-4",
        "Drawer:",
        "  State: Jammed",
        "  Cause: CoinInRail",
        "Trays:",
        "  80g",
        "  15",
        "  300g",
        "Events:",
    ]
    kinds = [
        "Normal   Opened   drawer opened by",
        "Warning  Failed   could not close for",
        "Normal   Counted  by",
    ]
    events = [
        f"  {rng.choice(kinds)} clerk-{rng.getrandbits(48):x} {rng.randrange(99)}m (x{rng.randrange(900)})"
        for _ in range(260)
    ]
    view = compressor.compress("\n".join(fields + events), tool="tillctl describe till-4")
    assert view.fidelity == "summary"
    assert [field for field in fields if field not in view.text] == []
