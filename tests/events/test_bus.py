from dataclasses import dataclass

from autosteer.events.bus import Bus


@dataclass
class Rang:
    times: int = 1


@dataclass
class Knocked:
    pass


def test_listeners_hear_only_their_kind_of_event_in_the_order_that_they_came():
    bus, heard = Bus(), []
    bus.subscribe(Rang, lambda event: heard.append(("first", event.times)))
    bus.subscribe(Knocked, heard.append)
    bus.subscribe(Rang, lambda event: heard.append(("second", event.times)))
    bus.publish(Rang(2))
    assert heard == [("first", 2), ("second", 2)]


def test_a_listener_that_fails_is_logged_and_stops_neither_the_publisher_nor_the_next(caplog):
    bus, heard = Bus(), []
    bus.subscribe(Rang, lambda _: 1 / 0)
    bus.subscribe(Rang, heard.append)
    bus.publish(Rang())
    assert heard == [Rang()]
    assert "ZeroDivisionError" in caplog.text


def test_a_listener_may_come_or_go_during_an_event_which_counts_from_the_next():
    bus, heard = Bus(), []

    def hand_over(event):
        heard.append(("old", event.times))
        unsubscribe()
        bus.subscribe(Rang, lambda later: heard.append(("new", later.times)))

    unsubscribe = bus.subscribe(Rang, hand_over)
    bus.publish(Rang(1))
    bus.publish(Rang(2))
    assert heard == [("old", 1), ("new", 2)]
