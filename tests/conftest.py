import functools

import pytest

pytest.register_assert_rewrite("support")
import support  # noqa: E402


@pytest.fixture
def tealeaf(tmp_path):
    """support.run() in the test's own folder."""
    return functools.partial(support.run, tmp_path)


@pytest.fixture
def deck(tmp_path):
    """support.write_deck() to tea.in in the test's own folder."""
    return functools.partial(support.write_deck, tmp_path)
