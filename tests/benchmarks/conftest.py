import pytest

from tealeaf_study import plots
from tealeaf_study.document import Picture


@pytest.fixture
def figures(monkeypatch):
    """The plots, unsaved, since saving takes most of a page's time."""
    kept = []

    def keep(figure, path, title):
        kept.append(figure)
        path.with_suffix(".svg").touch()
        return Picture(path, title)

    monkeypatch.setattr(plots, "save", keep)
    return kept
