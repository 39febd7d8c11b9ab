import copy
import datetime
import json

import numpy as np
import orjson
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ranker.base.errors import InputError
from ranker.base.json_values import dumps, loads


@pytest.mark.parametrize(
    "typed",
    ["1.10", "1e400", "1E2", "1e-07", "0.00001", "-0", "-0.0", "0.1234567890123456789012", str(2**64), "9" * 5000],
)
@pytest.mark.parametrize("beside", ['"a"', '"\\ud800"'])
def test_numbers_come_back_as_typed(typed, beside):
    text = f'{{"n":[{typed},{beside}]}}'
    assert dumps(loads(text)).decode() == text
    assert dumps(copy.deepcopy(loads(text))).decode() == text


@pytest.mark.parametrize("number", [1e-7, 2.5e-5, 1e16, np.float64(1e-7), np.array([1e-7])])
def test_a_number_is_spelt_the_same_whatever_stands_beside_it(number):
    alone = orjson.dumps(np.asarray(number).tolist())
    assert dumps([("jev", None), {1e-7: number}]) == b'[["jev",null],{"1e-07":%s}]' % alone


def test_numbers_stay_usable():
    price, count = loads("[1.10, 3]")
    assert (price * 2, type(count)) == (2.2, int)


def test_no_control_character_is_written_raw():
    assert dumps("\x1b\x7f\x85\u2028\u202eé") == '"\\u001b\\u007f\\u0085\\u2028\\u202eé"'.encode()


@pytest.mark.parametrize("value", [float("nan"), {"a": [float("inf")]}, np.float32("nan"), {1, 2}])
def test_what_json_cannot_hold_is_an_error_and_never_null(value):
    with pytest.raises(InputError, match="cannot be written"):
        dumps(value)


def test_values_from_numpy_and_yaml_are_written():
    assert dumps({1: np.float64(0.5), "on": datetime.date(2031, 2, 3)}) == b'{"1":0.5,"on":"2031-02-03"}'


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        ('["a", tr', "cut short"),
        ('{"a": "b', "cut short"),
        ("[1,\n,2]", "malformed at line 2, column 1"),
        ("[1,]", "malformed at column"),
        ("// Prices\n[1]", "malformed at line 1, column 1"),
        ("[NaN]", "NaN is not valid"),
        ("[" * 201 + "]" * 201, "more than 200 deep"),
        (b'"\xff"', "not UTF-8"),
    ],
)
def test_bad_json_names_its_fault(text, message):
    with pytest.raises(InputError, match=message):
        loads(text)


def test_depth_counts_brackets_outside_strings_and_can_be_raised():
    assert loads('["\\"' + "[" * 500 + '"]') == ['"' + "[" * 500]
    deep = "[" * 400 + "]" * 400
    assert dumps(loads(deep, max_depth=400)).decode() == deep


STRINGS = st.text(st.characters() | st.just("\ud800"), max_size=5).filter(lambda s: json.loads(json.dumps(s)) == s)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | STRINGS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(STRINGS, inner, max_size=3),
    max_leaves=8,
)


@given(VALUES, st.booleans())
def test_any_value_survives_writing_and_reading(value, indent):
    written = dumps(value, indent=indent)
    assert loads(written) == json.loads(written) == value
    assert indent or len(written.decode().splitlines()) == 1
