"""What each tuned kernel gains over the plain form, on one thread."""

from functools import partial

import numpy as np
import pandas as pd
import torch
from geomloss import SamplesLoss
from threadpoolctl import threadpool_limits
from torch.nn.functional import softplus

from benchmarks.common import in_fresh_process, side_by_side, timed
from prescient_nb.base.devices import threads
from prescient_nb.numerics.graphs import regions
from prescient_nb.numerics.integrator import euler_maruyama, gaussian, last, tabulated
from prescient_nb.numerics.slope import downhill
from prescient_nb.numerics.transport import sinkhorn_divergence

CALLS = 300


def each(call, *args) -> float:
    return timed(lambda: all(call(*args) is not None for _ in range(CALLS)))[0] / CALLS


def k_means(ours: bool) -> float:
    """Seconds for the regions of a fit at the paper's size, with whatever has to be imported."""
    x = torch.randn(49_302, 50, generator=torch.Generator().manual_seed(0))

    def theirs() -> None:
        from sklearn.cluster import KMeans

        with threadpool_limits(1):
            KMeans(128, init=x[::386].numpy(), n_init=1, max_iter=8, tol=0).fit(x.numpy())

    with threads(1):
        return timed(partial(regions, x, 128) if ours else theirs)[0]


def run() -> pd.DataFrame:
    generator = torch.Generator().manual_seed(0)
    shapes = (512, 50), (50, 64), (1, 64), (64, 64), (1, 64), (1, 64)
    x, W1, b1, W2, b2, w3 = (torch.randn(4, *shape, generator=generator) / 4 for shape in shapes)

    def formula(x: torch.Tensor, b1: torch.Tensor) -> torch.Tensor:
        h1 = x @ W1 + b1
        return -(((softplus(h1) @ W2 + b2).sigmoid() * w3) @ W2.mT * h1.sigmoid()) @ W1.mT

    table = tabulated(np.random.SeedSequence(0))
    slope, sigma = downhill(W1, W2, b2, w3), torch.ones(50)

    def step(noise) -> torch.Tensor:
        return last(euler_maruyama(lambda x, t: slope(x, b1), x, [0, 0.1], sigma, noise))

    clouds = torch.randn(2, 1000, 50, generator=generator)
    divergences = (
        partial(sinkhorn_divergence, torch.full((1000,), 1 / 1000)),
        SamplesLoss("sinkhorn", blur=0.1, scaling=0.7),
    )
    stopwatches = {
        "a block's slope, against chapter 3's formula": [
            partial(each, form, x, b1) for form in (slope, formula)
        ],
        "a block's noise from the table, against torch.randn": [
            partial(each, noise, x) for noise in (table, gaussian(generator))
        ],
        "a whole step with that noise": [
            partial(each, step, noise) for noise in (table, gaussian(generator))
        ],
        "Sinkhorn's divergence of 1,000 cells with the floor, against without": [
            lambda form=form: timed(form, *clouds)[0] for form in divergences
        ],
        "a fit's k-means in a new process, against scikit-learn's": [
            lambda ours=ours: in_fresh_process(k_means, ours)[0] for ours in (True, False)
        ],
    }
    with threads(1):
        times = {name: 1000 * side_by_side(*pair, rounds=5) for name, pair in stopwatches.items()}
    result = pd.DataFrame(times, ["ours (ms)", "plain (ms)"]).T.rename_axis("kernel")
    return result.assign(ratio=result["plain (ms)"] / result["ours (ms)"])
