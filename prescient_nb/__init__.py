"""Landscapes of cell differentiation from single-cell time series."""

__version__ = "0.1.0"

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from . import datasets as datasets
    from . import plotting as pl  # noqa: F401
    from . import synthetic as synthetic
    from .data import prepare as prepare
    from .fate import fate_bias as fate_bias
    from .fate import fates as fates
    from .growth import clonal_growth as clonal_growth
    from .growth import estimate_growth as estimate_growth
    from .model import Model as Model
    from .reading import read as read
    from .simulation import simulate as simulate
    from .training import fit as fit
    from .validation import validate as validate

# Names load on first use, so that importing the package costs neither torch nor scanpy.
_MODULES = {"datasets": "datasets", "pl": "plotting", "synthetic": "synthetic"}
_NAMES = {
    "data": ["prepare"],
    "growth": ["estimate_growth", "clonal_growth"],
    "reading": ["read"],
    "model": ["Model", "load"],
    "training": ["fit"],
    "simulation": ["simulate", "sample_cells", "population", "Trajectories"],
    "fate": ["fates", "fate_bias", "fate_counts", "clonal_fate_bias", "score_fate_bias"],
    "validation": ["validate"],
    "perturbation": ["perturb", "dose_response", "interaction"],
    "screening": ["screen"],
    "ranking": ["rank_genes", "design"],
    "explorer": ["explore"],
    "pba": [
        "population_balance",
        "passage_times",
        "diffusion_sweep",
        "pba_bootstrap",
        "pba_stages",
    ],
}
_HOMES = {name: module for module, names in _NAMES.items() for name in names}
__all__ = sorted([*_MODULES, *_HOMES])


def __getattr__(name: str) -> Any:
    if name in _MODULES:
        return import_module(f".{_MODULES[name]}", __name__)
    if name in _HOMES:
        return getattr(import_module(f".{_HOMES[name]}", __name__), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
