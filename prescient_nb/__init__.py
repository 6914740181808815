"""Landscapes of cell differentiation from single-cell time series."""

__version__ = "0.1.0"

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from . import datasets, synthetic
    from . import plotting as pl
    from .data import prepare
    from .diagnosis import diagnose
    from .explorer import explore
    from .fate import clonal_fate_bias, fate_bias, fate_counts, fate_spread, fates, score_fate_bias
    from .gene_trends import expression_along, fate_genes
    from .growth import clonal_growth, estimate_growth
    from .model import Model, load
    from .pba import diffusion_sweep, passage_times, pba_bootstrap, pba_stages, population_balance
    from .perturbation import dose_response, interaction, perturb
    from .ranking import design, rank_genes
    from .reading import read
    from .screening import screen
    from .simulation import Trajectories, population, sample_cells, simulate
    from .training import fit
    from .validation import validate

# Names load on first use, so that importing the package costs neither torch nor scanpy.
_MODULES = {"datasets": "datasets", "pl": "plotting", "synthetic": "synthetic"}
_NAMES = {
    "data": ["prepare"],
    "diagnosis": ["diagnose"],
    "explorer": ["explore"],
    "fate": [
        "clonal_fate_bias",
        "fate_bias",
        "fate_counts",
        "fate_spread",
        "fates",
        "score_fate_bias",
    ],
    "gene_trends": ["expression_along", "fate_genes"],
    "growth": ["clonal_growth", "estimate_growth"],
    "model": ["Model", "load"],
    "pba": [
        "diffusion_sweep",
        "passage_times",
        "pba_bootstrap",
        "pba_stages",
        "population_balance",
    ],
    "perturbation": ["dose_response", "interaction", "perturb"],
    "ranking": ["design", "rank_genes"],
    "reading": ["read"],
    "screening": ["screen"],
    "simulation": ["Trajectories", "population", "sample_cells", "simulate"],
    "training": ["fit"],
    "validation": ["validate"],
}
_HOMES = {name: module for module, names in _NAMES.items() for name in names}


def __getattr__(name: str) -> Any:
    if name in _MODULES:
        return import_module(f".{_MODULES[name]}", __name__)
    if name in _HOMES:
        return getattr(import_module(f".{_HOMES[name]}", __name__), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted([*_MODULES, *_HOMES])


__all__ = __dir__()
