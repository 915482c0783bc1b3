from hypothesis import given, settings
from hypothesis import strategies as st

from autosteer.sessions.terminal.queries import QueryFilter

QUERIES = [
    *(b"\x1b[" + q for q in b"c 0c >c =c 5n 6n ?6n ?u >q ?2026$p 4$p 18t 21t ?4m ?2048h".split()),
    *(b"\x1b]11;?\x07", b"\x1b]4;1;?\x1b\\", b"\x1b]52;c;?\x07", b"\x1bP$qm\x1b\\", b"\x1bZ"),
    *(b"\x1bP+q544e\x1b\\", b"\x1b_Gi=1,a=q;AAAA\x1b\\"),
]
OUTPUT = [
    *(b"text?", b"\r\n", "한".encode(), b"\x1bc", b"\x1b7"),
    *(b"\x1b[" + s for s in b"31m ?25h 2J 2S u >1u >4;2m 22;0t 8C".split()),
    *(b"\x1b[5 q", b"\x1b]0;ready?\x07", b"\x1b]8;;https://example.com/?\x1b\\"),
]


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(st.sampled_from(QUERIES + OUTPUT)), st.integers(1, 30))
def test_only_queries_are_removed_however_the_output_is_cut(pieces, size):
    output, without_queries = b"".join(pieces), QueryFilter()
    shown = [without_queries(output[at : at + size]) for at in range(0, len(output), size)]
    assert b"".join(shown) == b"".join(piece for piece in pieces if piece in OUTPUT)
