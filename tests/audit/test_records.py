"""Files as people save them, and what becomes of the rest of a file after a bad record."""

import io
import json
import tracemalloc

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from errcontract.audit import records

VALUES = [{"a": 'é😀\u2028"\\', "b": [1, {"c": None}]}, {"n": -12.5e10}, "text", 1234, {}, None]
LAYOUTS = {
    "lines": lambda values: "".join(json.dumps(each, ensure_ascii=False) + "\n" for each in values),
    "blank lines": lambda values: "\n \n".join(map(json.dumps, values)),
    "pretty": lambda values: "\n".join(json.dumps(each, indent=2) for each in values),
    "array": lambda values: json.dumps(values, ensure_ascii=False),
    "pretty array": lambda values: json.dumps(values, indent="\t"),
    "joined files": lambda values: "\n\ufeff".join(map(json.dumps, values)),
}


def scan(data):
    return list(records.read_records(io.BytesIO(data.encode() if isinstance(data, str) else data)))


@pytest.mark.parametrize("layout", LAYOUTS)
def test_layouts_encodings_and_line_ends(layout, monkeypatch):
    for chunk in (1, 7, 16384):
        monkeypatch.setattr(records, "_CHUNK", chunk)
        for encoding in ("utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32"):
            for end in ("\n", "\r\n", "\r"):
                found = scan(LAYOUTS[layout](VALUES * 3).replace("\n", end).encode(encoding))
                assert [(each.value, each.fault) for each in found] == [(v, "") for v in VALUES * 3]


@pytest.mark.parametrize(
    "bad",
    [
        b'{"a": "cut',
        b'{"a":',
        b'{"a": [1,',
        b"{",
        b"}",
        b"2026-01-02 starting",
        b"[INFO] starting",
        b"[2026-01-02] starting",
        b"{'a': 1}",
        b'{"a": NaN}',
        b'{"a": "caf\xe9"}',
        b"\0\xff\xfe",
        pytest.param(b'{"a": %b}' % (b"1" * 5000), id="digits"),
        pytest.param(b'{"a":' * 100_000, id="deep"),
    ],
)
def test_a_bad_line_costs_only_itself(bad):
    found = scan(b'{"n": 1}\n%b\n{"n": 3}\n\n%b\n  {"n": 6}' % (bad, bad))
    expected = [(1, {"n": 1}), (2, None), (3, {"n": 3}), (5, None), (6, {"n": 6})]
    if bad == b"{":  # What is indented under a lone bracket belongs to it.
        expected.pop()
    assert [(each.line, each.value) for each in found] == expected
    assert [bool(each.fault) for each in found] == [value is None for _, value in expected]


@pytest.mark.parametrize("layout", ["pretty", "pretty array"])
def test_a_bad_pretty_record_costs_only_itself(layout):
    text = LAYOUTS[layout]([{"n": n, "inner": {"list": [{}]}} for n in (1, 2, 3)])
    found = scan(text.replace('"n": 2', '"n": oops'))
    assert [each.value and each.value["n"] for each in found] == [1, None, 3]
    assert f"on line {found[1].line + 1}" in found[1].fault


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("[\n {},\n {}", [{}, {}, "never closed"]),
        ("[\n {}\n {}\n]", [{}, "comma", {}]),
        ("[\n {},\n]", [{}]),
        ("[{}, oops, {}]\n{}", [{}, "the rest of the line is skipped", {}]),
        ("[{}\n{}\n{}", [{}, "comma", {}, {}]),
        ("{}{} x", [{}, {}, "not JSON"]),
    ],
)
def test_broken_arrays_and_trailing_text(text, expected):
    for record, wanted in zip(scan(text), expected, strict=True):
        assert wanted in record.fault if wanted else record.value == {}


def test_a_record_past_the_limit_is_skipped(monkeypatch):
    monkeypatch.setattr(records, "MAX_RECORD", 100_000)
    found = scan("\n".join(json.dumps({"a": "x" * n}) for n in (99_991, 99_992, 900_000, 1)))
    assert ["limit of 100,000" in each.fault for each in found] == [False, True, True, False]
    assert [each.line for each in found] == [1, 2, 3, 4]


@pytest.mark.parametrize("layout", ["lines", "pretty", "array", "pretty array"])
def test_memory_does_not_grow_with_the_file(layout):
    stream = io.BytesIO(LAYOUTS[layout]([{"a": "x" * 2000}] * 2000).encode())
    tracemalloc.start()
    count = sum(not each.fault for each in records.read_records(stream))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (count, peak < 400_000) == (2000, True)


@settings(max_examples=200)
@given(st.text('{}[]",: \n1a\\', max_size=30))
def test_any_text_is_read_to_its_end(text):
    last = scan(text + '\n{"end": 1}' * 4)[-2:]
    assert {"end": 1} in [each.value for each in last]
