"""A model on disk, and on cells that it has never seen."""

import errno
import pickle
from pathlib import Path

import anndata
import numpy as np
import pandas as pd
import pytest
import scanpy as sc

import prescient_nb as pn
from prescient_nb.base import storage


def same_states(model, cells, expected):
    np.testing.assert_allclose(model.states_of(cells), expected.obsm["X_state"], atol=1e-3)


def test_round_trip(model, early, tmp_path):
    model.save(tmp_path / "run.model")
    loaded = pn.load(tmp_path / "run.model")
    pd.testing.assert_frame_equal(pn.fates(loaded, early), pn.fates(model, early))
    pd.testing.assert_frame_equal(loaded.history, model.history)
    assert loaded.settings == model.settings and loaded.time_unit == "day"
    assert [path.name for path in tmp_path.iterdir()] == ["run.model"]


def test_genes_in_another_order_or_extra(model, adata, _counts):
    extra = anndata.AnnData(np.full((900, 1), 500.0), _counts.obs[[]], pd.DataFrame(index=["New"]))
    same_states(model, anndata.concat([_counts[:, ::-1], extra], axis=1), adata)


def test_prepared_again_is_projected_again(model, adata):
    subset = adata[:400].copy()
    pn.prepare(subset, "day", n_pcs=10, verbose=False)
    assert not np.allclose(subset.obsm["X_state"], adata.obsm["X_state"][:400], atol=0.1)
    same_states(model, subset, adata[:400])


def test_other_normalisation_is_handled_or_refused(model, adata, _counts):
    cells = _counts.copy()
    sc.pp.normalize_total(cells, target_sum=1e4)
    same_states(model, cells, adata)
    sc.pp.log1p(cells)
    same_states(model, cells, adata)
    scaled = cells.copy()
    sc.pp.scale(scaled)
    with pytest.raises(ValueError, match="look scaled"):
        pn.fates(model, scaled)

    pn.prepare(cells, "day", verbose=False)
    other = _counts.copy()
    sc.pp.normalize_total(other, target_sum=1e6)
    sc.pp.log1p(other)
    with pytest.raises(ValueError, match="1,000,000.*10,000"):
        pn.simulate(pn.fit(cells, steps=1), other)


def test_missing_genes_are_refused(model, _counts):
    with pytest.raises(ValueError, match="lack 1 of the model's 120 genes: 'Drva1'"):
        pn.fates(model, _counts[:, 1:])


def test_genes_missing_from_the_depth_are_refused(counts, _counts):
    pn.prepare(counts, "day", n_top_genes=30, verbose=False)
    model = pn.fit(counts, steps=1)
    with pytest.raises(ValueError, match="depth cannot be matched"):
        pn.simulate(model, _counts[:, model.genes])


def test_new_cells_in_another_time_unit(model, counts):
    counts.obs["hours"] = counts.obs.pop("day") * 24
    pn.prepare(counts, "hours", verbose=False)
    assert set(model.times_of(counts)) == {2, 4, 6}


def test_recomputed_embedding_is_refused(adata, embedded):
    points, day = adata.obsm["X_state"], adata.obs.day.to_numpy()
    model = pn.fit(embedded(points, day), steps=1)
    same_states(model, embedded(points[:9], day[:9]), adata[:9])
    with pytest.raises(ValueError, match="has changed since the fit"):
        pn.simulate(model, embedded(-points, day))
    with pytest.raises(ValueError, match="3 dimensions"):
        pn.simulate(model, embedded(points[:, :3], day))


def test_full_disk_keeps_the_earlier_file(model, tmp_path, monkeypatch):
    model.save(path := tmp_path / "run.model")
    whole, write = path.read_bytes(), Path.write_bytes

    def half(self, data):
        write(self, data[:100])
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(Path, "write_bytes", half)
    with pytest.raises(OSError, match="No space left.*unchanged"):
        model.save(path)
    assert path.read_bytes() == whole and list(tmp_path.iterdir()) == [path]


def test_files_that_are_not_models(model, tmp_path, monkeypatch):
    path = tmp_path / "run.model"
    with pytest.raises(FileNotFoundError):
        pn.load(path)
    path.write_bytes(pickle.dumps({"a": 1}))
    with pytest.raises(ValueError, match="not a prescient-nb model"):
        pn.load(path)
    with monkeypatch.context() as future:
        future.setattr(storage, "FORMAT", 3)
        model.save(path)
    with pytest.raises(ValueError, match="format 3.*Upgrade"):
        pn.load(path)


def test_stale_states_are_not_reused(model, adata, _counts):
    edited = adata[:50].copy()
    edited.X = edited.X.toarray() * (np.arange(120) >= 10)
    np.testing.assert_array_equal(model.states_of(edited), model.projection.transform(edited))

    other = _counts[450:].copy()
    pn.prepare(other, "day", n_pcs=10, verbose=False)
    same_states(model, anndata.concat([adata[:450], other], uns_merge="first"), adata)
    for merge in ("first", "same"):
        with pytest.raises(ValueError, match="pn.prepare"):
            pn.fit(anndata.concat([adata[:450], other], uns_merge=merge))

    sc.pp.log1p(adata)  # as users do after prepare; the states still hold
    same_states(model, adata, adata)


def test_another_log_is_refused(counts):
    sc.pp.normalize_total(counts, target_sum=1e4)
    sc.pp.log1p(counts)
    base_two = anndata.AnnData(counts.X / np.log(2), counts.obs, counts.var)
    pn.prepare(counts, "day", verbose=False)
    with pytest.raises(ValueError, match="form that pn.prepare saw"):
        pn.simulate(pn.fit(counts, steps=1), base_two)


def test_recomputed_embedding_of_numbered_cells_is_refused(adata):
    adata.obs_names = [str(i) for i in range(900)]
    pn.prepare(adata, "day", use_rep="true_state", verbose=False)
    model = pn.fit(adata, steps=1)
    adata.obsm["true_state"] = -adata.obsm["true_state"]
    pn.prepare(adata, "day", use_rep="true_state", verbose=False)
    with pytest.raises(ValueError, match="has changed since the fit"):
        pn.simulate(model, adata[:20])


@pytest.mark.parametrize("dense", [False, True])
def test_cells_on_disk(model, adata, tmp_path, dense):
    adata.X = adata.X.toarray() if dense else adata.X
    adata.write_h5ad(tmp_path / "a.h5ad")
    backed = anndata.read_h5ad(tmp_path / "a.h5ad", backed="r")
    pd.testing.assert_frame_equal(
        *(pn.perturb(model, each[:99], "Drva1") for each in (backed, adata))
    )
    pd.testing.assert_frame_equal(
        *(pn.diagnose(model, each, n_cells=20) for each in (backed, adata))
    )
    assert len(pn.validate(backed, 4, n_cells=20, steps=1)) == 6


@pytest.mark.parametrize("where", [0.2, 0.6, 0.999])
def test_a_damaged_model_is_refused(model, tmp_path, where):
    model.save(path := tmp_path / "run.model")
    content = bytearray(path.read_bytes())
    content[int(where * len(content))] ^= 1
    path.write_bytes(content)
    with pytest.raises(ValueError, match="damaged"):
        pn.load(path)


def test_a_model_of_intervals_from_zarr_saves(adata, tmp_path):
    pn.clonal_growth(adata)
    adata.write_zarr(tmp_path / "cells.zarr")
    cells = anndata.read_zarr(tmp_path / "cells.zarr")
    cells.obs["cell_type"] = pd.cut(cells.obs.true_growth, [0, 0.3, 1])
    fitted = pn.fit(cells, steps=2)
    fitted.save(tmp_path / "run.model")
    loaded = pn.load(tmp_path / "run.model")
    fates = pn.fates(loaded, cells[:20])
    assert list(fates) == ["(0.0, 0.3]", "(0.3, 1.0]"] and loaded.genes.equals(fitted.genes)
    np.testing.assert_array_equal(fates, pn.fates(fitted, cells[:20]))
    observed = pn.pl.composition(loaded, cells).collections[0].get_offsets()[:, 1]
    np.testing.assert_allclose(
        observed, (cells.obs.true_growth <= 0.3).groupby(cells.obs.day).mean()
    )
