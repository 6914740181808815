"""References too large for exact search, with annoy and without."""

import sys

import numpy as np
import pytest

from prescient_nb.numerics.classifier import Classifier
from prescient_nb.numerics.neighbors import Neighbors


@pytest.fixture(params=["annoy", "products"])
def method(request, monkeypatch):
    """The search that a large reference should get."""
    if request.param == "annoy":
        pytest.importorskip("annoy")
    else:
        monkeypatch.setitem(sys.modules, "annoy", None)
    return request.param


@pytest.fixture
def line():
    """4,000 points on a line in ten dimensions, a unit apart."""
    return np.arange(4000.0)[:, None] * np.eye(1, 10)


def test_a_large_reference_finds_its_neighbours(line, method):
    search = Neighbors(line, 21, exact_up_to=1000)
    assert search.method == method
    assert sorted(search(line[[1500]])[0]) == list(range(1490, 1511))


def test_a_large_reference_votes(line, method):
    codes = np.repeat(range(3), [1970, 60, 1970])
    classifier = Classifier(line, codes, ["left", "rare", "right"], exact_up_to=1000)
    assert classifier.predict(line[[500, 2000, 3500]]).tolist() == np.eye(3).tolist()
    assert classifier.neighbors.method == method
