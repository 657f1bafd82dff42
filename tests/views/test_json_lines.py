import datetime
import json

import pyarrow as pa
from hypothesis import given
from hypothesis import strategies as st

from pipeline.core.escaping import UNPRINTABLE
from pipeline.views.json_lines import json_lines

TEXTS = st.text(st.sampled_from('a "\\/\t\n\r\x00\x7f\x9b\u2028\u202eé漢🙂')) | st.sampled_from(["NaN", "inf", "null"])
VALUES = {
    "text": (TEXTS, pa.string()),
    '"co\tded"': (TEXTS, pa.dictionary(pa.int32(), pa.string())),
    "whole": (st.integers(-(2**63), 2**63 - 1), pa.int64()),
    "real": (st.floats(allow_nan=False, allow_infinity=False), pa.float64()),
    "truth": (st.booleans(), pa.bool_()),
    "list": (st.lists(TEXTS, max_size=2), pa.list_(pa.string())),
}


@given(st.lists(st.fixed_dictionaries({name: st.none() | values for name, (values, _) in VALUES.items()}), max_size=4))
def test_every_row_reads_back_and_none_can_steer_a_terminal(rows):
    table = pa.Table.from_pylist(rows, pa.schema({name: type for name, (_, type) in VALUES.items()}))
    *lines, end = json_lines(pa.concat_tables([table, table])).decode().split("\n")
    assert (list(map(json.loads, lines)), end) == (rows * 2, "")
    assert not UNPRINTABLE.search("".join(lines))


def test_what_json_lacks_is_null_or_text():
    table = pa.table({"x": [float("nan"), -float("inf")], "day": [datetime.date(2020, 1, 2), None]})
    assert json_lines(table) == b'{"x":null,"day":"2020-01-02"}\n{"x":null,"day":null}\n'
