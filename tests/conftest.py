import os

import numpy as np
import pandas as pd
import pytest
from anndata import AnnData

import prescient_nb as pn
from prescient_nb.base import downloads

os.environ.update(PRESCIENT_NB_OFFLINE="1", TQDM_DISABLE="1", MPLBACKEND="agg")


@pytest.fixture(scope="session", autouse=True)
def _plain_subprocesses():
    """`make test` warns of missing encodings. In a subprocess no filter would hide other libraries'."""
    os.environ.pop("PYTHONWARNDEFAULTENCODING", None)


@pytest.fixture(scope="session")
def real_data():
    """Skips a test when the real data are not cached, or fails it where they are required."""
    try:
        downloads.fetch_all()
    except downloads.NotCachedError as error:
        (pytest.fail if os.environ.get("PRESCIENT_NB_REQUIRE_DATA") else pytest.skip)(str(error))


@pytest.fixture(scope="session")
def _counts():
    return pn.synthetic.branching(300, n_genes=120, seed=7)


@pytest.fixture
def counts(_counts):
    """Synthetic counts, not yet prepared."""
    return _counts.copy()


@pytest.fixture
def adata(counts):
    pn.prepare(counts, "day", "cell_type", n_pcs=10, verbose=False)
    return counts


@pytest.fixture
def early(adata):
    return adata[adata.obs.day == 2][:40]


@pytest.fixture(scope="session")
def model(_counts):
    """A short fit of `adata`."""
    adata = _counts.copy()
    pn.prepare(adata, "day", "cell_type", n_pcs=10, verbose=False)
    return pn.fit(adata, growth_key="true_growth", steps=60)


@pytest.fixture
def embedded():
    """Makes a prepared AnnData with no genes from states and times."""

    def make(states, times, key="day", **columns):
        obs = pd.DataFrame({key: times, **columns}, [f"cell{i}" for i in range(len(times))])
        adata = AnnData(obs=obs, obsm={"X_rep": np.asarray(states)})
        label = "cell_type" if "cell_type" in columns else None
        pn.prepare(adata, key, label, use_rep="X_rep", verbose=False)
        return adata

    return make
