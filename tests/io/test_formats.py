"""One sample in each format, whole and damaged."""

import anndata
import h5py
import numpy as np
import pandas as pd
import pytest
from written import BARCODES, GENES, sample, write, write_h5, write_triple

import prescient_nb as pn
from prescient_nb.io import matrix_market


def check(adata):
    assert (list(adata.obs_names), list(adata.var_names)) == (BARCODES, GENES)
    assert adata.X.toarray().tolist() == [[0, 1, 2, 3], [10, 11, 12, 13], [20, 21, 22, 23]]


@pytest.mark.parametrize(
    "form",
    [
        {"pattern": "GSM1_d0_{}.{}.gz"},
        {"pattern": "{}.{}"},
        {"genes": "genes", "columns": slice(2)},
        {"columns": slice(1, 2)},
        {"columns": slice(1, 3)},
    ],
)
def test_10x_folders(tmp_path, form):
    check(adata := pn.read(write_triple(tmp_path, sample(), **form)))
    assert adata.obs.empty


def test_lists_with_headers_and_row_numbers(tmp_path):
    write_triple(tmp_path, sample())
    pd.DataFrame({"x": BARCODES}).to_csv(tmp_path / "barcodes.tsv.gz", sep="\t")
    pd.DataFrame({"gene": GENES}).to_csv(tmp_path / "features.tsv.gz", index=False)
    check(pn.read(tmp_path))
    write(tmp_path / "barcodes.tsv.gz", "\n".join(BARCODES[:2]))
    with pytest.raises(ValueError, match="4 x 3.*2 cells"):
        pn.read(tmp_path)


@pytest.mark.parametrize("mark", [" \t", ",", ";"])
def test_gene_lists_saved_by_a_spreadsheet(tmp_path, mark):
    rows = [mark.join([f"id{gene}", gene, "Gene Expression "]) for gene in GENES]
    write(write_triple(tmp_path, sample()) / "features.tsv.gz", "\r\n".join(rows))
    check(pn.read(tmp_path))


@pytest.mark.filterwarnings("error::anndata.ImplicitModificationWarning")
def test_a_slice_of_a_backed_file_takes_results(tmp_path):
    pn.prepare(adata := pn.synthetic.branching(40), "day", "cell_type", verbose=False)
    adata.write_h5ad(tmp_path / "a.h5ad")
    backed = anndata.read_h5ad(tmp_path / "a.h5ad", backed="r")
    ends = {"sources": [adata.obs.cell_type.iloc[0]], "sinks": ["A", "B"], "use_rep": "X_state"}
    for call, column in [
        (lambda x: pn.prepare(x, "day", n_pcs=3, verbose=False), "day"),
        (lambda x: pn.estimate_growth(x, birth=["Cyc1"], death=["Die1"]), "growth"),
        (lambda x: pn.population_balance(x, label_key="cell_type", **ends), "pba_potential"),
    ]:
        call(ours := backed[::2])
        call(expected := adata[::2].copy())
        np.testing.assert_allclose(ours.obs[column], expected.obs[column], rtol=1e-4)
        np.testing.assert_allclose(ours.obsm["X_state"], expected.obsm["X_state"], atol=1e-3)
    assert backed.isbacked and "growth" not in backed.obs and backed[:2].X.shape[0] == 2


def test_a_matrix_in_pieces_that_is_not_as_whole_as_it_says(tmp_path, monkeypatch):
    monkeypatch.setattr(matrix_market, "_PIECE", 8)
    text = "%%MatrixMarket matrix coordinate integer general\n%\n2 2 3\n1 1 1e+05\n2 1 0.5\n2 2 7\n"
    X = matrix_market.read_mtx(write(tmp_path / "a.mtx", text))
    assert X.toarray().tolist() == [[100_000, 0], [0.5, 7]]
    with pytest.raises(ValueError, match="should have 3 entries, but has 2"):
        matrix_market.read_mtx(write(tmp_path / "a.mtx", text.removesuffix("2 2 7\n")))


@pytest.mark.filterwarnings("ignore:.*zarr")
def test_zarr_loom_and_gzipped_files(tmp_path):
    sample().write_zarr(tmp_path / "store")
    sample().write_h5ad(tmp_path / "a.h5ad")
    write_h5(tmp_path / "a.h5", sample())
    with h5py.File(tmp_path / "a.loom", "w") as file:
        file["matrix"] = file["layers/spliced"] = sample().X.T.toarray()
        file["row_attrs/Gene"], file["col_attrs/CellID"] = np.array(GENES, "S"), BARCODES
    check(pn.read(tmp_path / "store"))
    for name in ("a.h5ad", "a.h5", "a.loom"):
        check(pn.read(write(tmp_path / f"{name}.gz", (tmp_path / name).read_bytes())))


@pytest.mark.parametrize(
    "damage",
    [lambda x: x[: len(x) // 2], lambda x: x[:10] + b"\xff" * 20 + x[30:], lambda x: b"<html>"],
)
@pytest.mark.parametrize(
    "name", ["x/matrix.mtx.gz", "x/barcodes.tsv.gz", "a.csv.gz", "a.h5", "a.h5ad.gz"]
)
def test_damaged_files_are_named(tmp_path, name, damage):
    write_triple(tmp_path / "x", sample())
    write(tmp_path / "a.csv.gz", sample().to_df().to_csv())
    write(tmp_path / "a.h5ad.gz", write_h5(tmp_path / "a.h5", sample()).read_bytes())
    (tmp_path / name).write_bytes(damage((tmp_path / name).read_bytes()))
    with pytest.raises(ValueError, match=f"{name.split('/')[-1]}.*incomplete"):
        pn.read(tmp_path / name.split("/")[0])


@pytest.mark.parametrize(
    "name, words",
    [
        ("a.rds.gz", "write10xCounts"),
        ("a.tar.gz", "tar -xf"),
        ("a.zip", "Unpack"),
        ("a.h5mu", "rna"),
    ],
)
def test_the_next_step(tmp_path, name, words):
    for path in (write(tmp_path / name, "x"), tmp_path):
        with pytest.raises(ValueError, match=words):
            pn.read(path)


def test_repeated_names_become_distinct(tmp_path):
    text = "gene,c1,c1,c2\n1-Mar,1,2,3\n1-Mar,4,5,6\n"
    adata = pn.read(path := write(tmp_path / "a.csv", text))
    assert adata.to_df().loc["c1-1"].to_dict() == {"1-Mar": 2, "1-Mar-1": 5}
    assert adata.obs.barcode.tolist() == ["c1", "c1", "c2"]
    with pytest.raises(ValueError, match="expression has more than one cell called 'c1'"):
        pn.read(path, pd.DataFrame({"day": [0, 1]}, index=["c1", "c2"]))


@pytest.fixture
def seurat(tmp_path):
    """Two scaled genes in X, all four in raw, and factors as codes."""
    adata = sample()
    adata.obs = pd.DataFrame(
        {"nCount_RNA": 9.0, "day": np.int32([2, 0, 1]), "hour": [0.0, 1, 2]}, index=BARCODES
    )
    adata.obs["seurat_clusters"] = np.int32([0, 1, 1])
    adata.raw = adata
    adata = adata[:, :2].copy()
    adata.X = adata.X.toarray() - 10
    adata.write_h5ad(tmp_path / "seurat.h5ad")
    return tmp_path / "seurat.h5ad"


@pytest.mark.filterwarnings("ignore:Element .* without encoding metadata")
def test_a_seuratdisk_file_has_its_labels_and_all_its_genes(seurat):
    with h5py.File(seurat, "a") as file:
        file["obs/__categories/day"] = ["D0", "D4", "D14"]
        file["obs"].attrs["encoding-version"] = "0.1.0"
        del file["raw/var"]
        file["raw/var/_index"] = GENES
        file["raw/var"].attrs["_index"] = "_index"
        for group in (file, file["raw"]):
            group.attrs.clear()
    check(adata := pn.read(seurat))
    assert adata.obs.day.tolist() == ["D14", "D0", "D4"]
    adata.write_h5ad(seurat)


def test_codes_without_labels_do_not_pass_for_days(seurat):
    check(adata := pn.read(seurat))
    assert adata.obs.hour.tolist() == [0, 1, 2] and adata.obs.seurat_clusters.tolist() == [0, 1, 1]
    cells = anndata.concat([adata] * 20, index_unique="-")
    with pytest.raises(ValueError, match="time_map"):
        pn.prepare(cells, "day")


def test_other_files_keep_their_days_and_their_x(tmp_path):
    adata = sample()
    adata.obs["day"], adata.raw = [0, 1, 2], adata
    adata[:, :2].copy().write_h5ad(tmp_path / "a.h5ad")
    adata = pn.read(tmp_path / "a.h5ad")
    assert adata.obs.day.tolist() == [0, 1, 2] and adata.n_vars == 2
