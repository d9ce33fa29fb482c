"""Seeded fuzzing. scripts/fuzz drives the same targets at length, with atheris."""

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from tests.support.fuzz_targets import DOCUMENTS, TARGETS


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.slow
def test_no_input_crashes(target):
    @settings(max_examples=15 if target == "client" else 100, phases=[Phase.generate])
    @given(st.binary(min_size=200, max_size=600))
    def survives(data):
        TARGETS[target](data)

    survives()


@given(
    st.sampled_from(DOCUMENTS),
    st.integers(0, 80),
    st.integers(0, 5),
    st.text(":-[]{}&*!|>\"'#,?\n\t %<0e.", max_size=4),
)
@settings(max_examples=500)
def test_no_damaged_document_crashes_the_loader(document, start, length, insertion):
    TARGETS["loader"](document[:start] + insertion.encode() + document[start + length :])
