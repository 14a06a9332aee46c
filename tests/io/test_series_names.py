"""An XDMF series takes just those names that an XML parser reads back."""

import os
from xml.etree import ElementTree

import pytest


@pytest.mark.parametrize("name", ["caf\xe9", "\u0800\ud7ff\ue000\ufffd", "\U00010000\U0010fffd"])
def test_a_name_in_utf_8_reaches_the_index(tealeaf, deck, tmp_path, name):
    deck(end_step=1, dump_frequency=1)
    tealeaf("--dump", f"{name}.h5", report=False)
    index = ElementTree.parse(tmp_path / f"{name}.xmf")
    assert {item.text.partition(".")[0] for item in index.iter("DataItem")} == {name}


@pytest.mark.parametrize(
    "name",
    [
        pytest.param(b"\xa9\xa9", id="no-first-byte"),
        pytest.param(b"\xe2\x82", id="cut-short"),
        pytest.param(b"\xc1\x81", id="overlong"),
        pytest.param(b"\xed\xa0\x80", id="surrogate"),
        pytest.param(b"\xef\xbf\xbe", id="no-character"),
        pytest.param(b"\xf4\x90\x80\x80", id="beyond-unicode"),
        pytest.param(b"\xf8\x90\x80\x80", id="five-bytes"),
    ],
)
def test_any_other_is_refused(tealeaf, deck, name):
    deck(end_step=1, dump_frequency=1)
    assert "must be UTF-8" in tealeaf("--dump", os.fsdecode(name + b".h5"), status=2).error
