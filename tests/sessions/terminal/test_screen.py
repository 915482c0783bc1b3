import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autosteer.sessions.terminal.screen import Screen

MODES = [1, 6, 7, 25, 66, 1000, 1002, 1004, 1006, 2004]
PIECES = [
    *("word ", "x" * 23, "한글", "é", "\r\n", "\r\n\r\n\r\n", "\r", "\t"),
    *("\x1b[31m", "\x1b[1;48;2;1;2;3m", "\x1b[0m", "\x1b[K", "\x1b[2K", "\x1b[J", "\x1b[H\x1b[2J"),
    *("\x1b[A", "\x1b[3;7H", "\x1b[2;4r", "\x1b[r", "\x1b[L", "\x1b[2P", "\x1bM"),
    *(f"\x1b[?{mode}{state}" for mode in [*MODES, 1049] for state in "hl"),
]


def screen_of(text, cols=20, rows=5):
    screen = Screen(cols, rows)
    screen.feed(text.encode())
    return screen


def rebuilt(screen, history=10_000):
    copy = Screen(screen.cols, screen.rows)
    copy.feed(screen.snapshot(history)[0] + screen.unfinished_sequence())
    return copy


def looks(screen):
    modes = [screen.mode(mode) for mode in MODES]
    return screen.visible_text().rstrip(), screen.cursor, screen.alternate, modes


def numbered(count):
    return "".join(f"\x1b[3{n % 7}mline {n}\x1b[0m\r\n" for n in range(count))


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=40))
def test_a_snapshot_rebuilds_text_cursor_and_modes(pieces):
    screen = screen_of("".join(pieces))
    assert looks(rebuilt(screen)) == looks(screen)


def test_history_keeps_wrapped_lines_and_blank_rows():
    screen = screen_of("a" * 50 + "\r\n\r\n" + "b" * 130 + "\r\n" * 2)
    assert rebuilt(screen).text() == "a" * 50 + "\n\n" + "b" * 130
    screen.feed(b"\r\n" * 9)
    assert rebuilt(screen).history_rows == screen.history_rows


def test_a_short_snapshot_says_that_there_is_more():
    screen = screen_of(numbered(5000))
    assert [screen.snapshot(rows)[1] for rows in (0, 100, 10_000)] == [True, True, False]
    assert rebuilt(screen, 100).text().splitlines() == screen.text().splitlines()[-104:]
    assert rebuilt(screen, 0).text() == screen.visible_text()


def test_the_screen_behind_a_full_screen_program_comes_back():
    copy = rebuilt(screen_of(numbered(9) + "$ vi\x1b[?1049h\x1b[Hediting\x1b[3"))
    assert copy.visible_text() == "editing"
    copy.feed(b"1m\x1b[?1049l!")
    assert copy.text().endswith("line 8\n$ vi!")
    assert copy.text().startswith("line 0\n")


@pytest.mark.parametrize("cut", range(1, 11))
def test_a_snapshot_may_fall_inside_a_sequence_or_character(cut):
    output, screen = "\x1b[31m한글".encode(), Screen(20, 5)
    screen.feed(output[:cut])
    copy = rebuilt(screen)
    copy.feed(output[cut:])
    assert copy.text() == "한글"


def test_cursor_shape_and_the_colour_of_erased_rows_are_kept():
    drawing, _ = screen_of("\x1b[6 q\x1b[44m\x1b[K\n\x1b[48;2;1;2;3m\x1b[K\x1b[0m").snapshot()
    for sequence in (b"\x1b[6 q", b"\x1b[48;5;4m\x1b[K", b"\x1b[48;2;1;2;3m\x1b[K"):
        assert sequence in drawing


def test_a_transcript_fits_another_size_and_sets_no_mode():
    screen = screen_of("y" * 50 + "\r\n\x1b[?1000h\x1b[?1049h\x1b[Hlast screen")
    restored = screen_of(screen.transcript().decode(), cols=80)
    assert restored.visible_text() == "y" * 50 + "\nlast screen"
    assert (restored.mode(1000), restored.alternate, restored.cursor) == (False, False, (0, 2))


def test_compression_and_copying_lose_nothing():
    screen = screen_of(numbered(9000), cols=120, rows=40)
    screen.compress()
    expected = [f"line {n}" for n in range(9000)]
    assert screen.copy().text().splitlines() == screen.text().splitlines() == expected


def test_binary_output_and_an_endless_sequence_still_give_a_snapshot():
    screen = screen_of("\x1b[?1049h")
    screen.feed(random.Random(1).randbytes(200_000) + b"\x1b[?1049h\x1bPq" + b"#" * (2 << 20))
    assert rebuilt(screen).alternate
