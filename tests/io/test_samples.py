"""Many samples, their sheet, and a table of their cells."""

import anndata
import numpy as np
import pandas as pd
import pytest
from written import BARCODES, GENES, IDS, sample, write, write_h5, write_triple

import prescient_nb as pn

DESIGN = [(day, replicate) for day in (0, 1, 1.5, 10) for replicate in (1, 2)]
NAMES = [f"day{day}_rep{replicate}" for day, replicate in DESIGN]
GEO = [f"GSM{i + 8}_{name}" for i, name in enumerate(NAMES)]


def cell_ranger(folder, name, adata):
    write_triple(folder / name / "outs/filtered_feature_bc_matrix", adata)
    write_triple(folder / name / "outs/raw_feature_bc_matrix", sample(99))
    write_h5(folder / name / "outs/filtered_feature_bc_matrix.h5", adata)
    write(folder / name / "outs/metrics_summary.csv", "cells,reads\n3,9\n")


def filtered_and_raw(folder, name, adata):
    write_h5(folder / f"{name}_filtered_feature_bc_matrix.h5", adata)
    write_h5(folder / f"{name}_raw_feature_bc_matrix.h5", sample(99))


LAYOUTS = {
    "folders": lambda folder, name, x: write_triple(folder / name, x),
    "nested": lambda folder, name, x: write_triple(folder.joinpath(*name.split("_")), x),
    "prefixes": lambda folder, name, x: write_triple(folder, x, name + "_{}.{}.gz"),
    "suffixes": lambda folder, name, x: write_triple(folder, x, "{}_" + name + ".{}"),
    "cell ranger": cell_ranger,
    "h5": filtered_and_raw,
    "h5ad": lambda folder, name, x: x.write_h5ad(folder / f"{name}.h5ad"),
    "tables": lambda folder, name, x: x.to_df().T.to_csv(folder / f"{name}_counts.csv.gz"),
}


def sheet(names=NAMES, title="sample"):
    return pd.DataFrame(DESIGN, columns=["day", "replicate"]).assign(**{title: names})[::-1]


def numbers(adata):
    """The sample and the cell that each row's counts say it is."""
    return np.divmod(adata[:, "Sox2"].X.toarray().ravel().astype(int) // 10, 10)


def check(adata):
    assert adata.shape == (24, 4) and adata.obs_names.is_unique
    samples, cells = numbers(adata)
    assert list(zip(adata.obs.day, adata.obs.replicate, strict=True)) == [
        DESIGN[i] for i in samples
    ]
    assert adata.obs.barcode.tolist() == [BARCODES[i] for i in cells]


@pytest.fixture
def geo(tmp_path):
    for i, name in enumerate(GEO):
        LAYOUTS["prefixes"](tmp_path / "geo", name, sample(i))
    return tmp_path / "geo"


@pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)
def test_eight_samples_and_a_sheet(tmp_path, layout, capsys):
    for i, name in enumerate(NAMES):
        layout(tmp_path, name, sample(i))
    sheet().to_csv(tmp_path / "design.csv", index=False)
    check(adata := pn.read(tmp_path, samples=tmp_path / "design.csv"))
    assert adata.obs["sample"].tolist() == [NAMES[i] for i in numbers(adata)[0]]
    assert list(adata.obs) == ["sample", "barcode", "day", "replicate"]
    assert "share 4 genes" in capsys.readouterr().out
    adata.write_h5ad(tmp_path / "all.h5ad")
    check(anndata.read_h5ad(tmp_path / "all.h5ad"))


def test_lists_and_dicts(tmp_path, capsys):
    for i, name in enumerate(NAMES):
        cell_ranger(tmp_path, name, sample(i))
    for inner in ("", "outs", "outs/filtered_feature_bc_matrix/matrix.mtx.gz"):
        check(pn.read([tmp_path / x / inner for x in NAMES], samples=sheet(), verbose=False))
    paths = {i: tmp_path / name for i, name in enumerate(NAMES)}
    check(pn.read(paths, samples=sheet(range(8)).set_index("sample"), verbose=False))
    assert not capsys.readouterr().out
    with pytest.raises(ValueError, match="each sample once"):
        pn.read([paths[0], paths[0]])
    with pytest.raises(ValueError, match="empty"):
        pn.read([])


@pytest.mark.parametrize(
    "names",
    [
        GEO,
        NAMES,
        [name.split("_")[0] for name in GEO],
        [name.replace("_", " ").title() for name in NAMES],
        [f"geo\\{name}_matrix.mtx.gz" for name in GEO],
    ],
)
def test_names_as_people_write_them(geo, names):
    check(pn.read(geo, samples=sheet(names, "library name")))


@pytest.mark.parametrize(
    "table, words",
    [
        (sheet()[1:], "no row for 'GSM15_day10_rep2'"),
        (sheet([*NAMES[:7], "day11_rep2"]), "no sample for 'day11_rep2'.*no row for 'GSM15"),
        (sheet([*NAMES[:6], "day10", "day10"]), "'day10' in the sample sheet could be any of"),
        (pd.concat([sheet(), sheet()[:1].assign(day=3)]), "several rows for 'GSM15"),
        (sheet(title="a").assign(b=NAMES), "'a', 'b' could each name"),
    ],
)
def test_bad_sheets(geo, table, words):
    with pytest.raises(ValueError, match=words):
        pn.read(geo, samples=table)


def test_unlisted_samples_are_dropped_on_request(geo):
    assert set(numbers(pn.read(geo, samples=sheet()[:2], drop_unlisted=True))[0]) == {6, 7}


def test_spare_rows_are_skipped_on_request(geo):
    paths = sorted(geo.glob("GSM1[01]*mtx.gz"))
    with pytest.raises(ValueError, match="no sample for .*drop_unlisted"):
        pn.read(paths, samples=sheet())
    assert set(pn.read(paths, samples=sheet(), drop_unlisted=True).obs.day) == {1}
    with pytest.raises(ValueError, match="no sample for 'day11_rep2'"):
        pn.read(geo, samples=sheet([*NAMES[:7], "day11_rep2"]), drop_unlisted=True)


def test_samples_take_the_sheets_names(geo):
    check(adata := pn.read(geo, samples=sheet(list("ABCDEFGH")).assign(files=GEO[::-1])))
    assert adata["C_" + BARCODES[1], "Sox2"].X.sum() == 210


def test_arguments_in_the_wrong_places(geo, tmp_path):
    sheet().to_csv(table := tmp_path / "sheet.csv", index=False)
    for other in (geo, write_h5(tmp_path / "a.h5", sample()), [geo]):
        with pytest.raises(ValueError, match="expression comes first"):
            pn.read(table, other)
    with pytest.raises(ValueError, match="pass it as samples="):
        pn.read(geo, table)
    with pytest.raises(ValueError, match="goes in metadata="):
        pn.read(geo, samples=pd.DataFrame({"cell": BARCODES}))
    with pytest.raises(ValueError, match="Pass their folder"):
        pn.read(sorted(geo.iterdir()))


def test_a_sheet_for_a_file_of_many_samples(geo, tmp_path):
    pn.read(geo).write_h5ad(tmp_path / "all.h5ad")
    check(pn.read(tmp_path / "all.h5ad", samples=sheet()))


def cells(naming):
    rows = [
        naming(name, barcode, i) | {"truth": 10 * i + j}
        for i, name in enumerate(NAMES)
        for j, barcode in enumerate(BARCODES)
    ]
    return pd.DataFrame(rows).sample(frac=1, random_state=0)


NAMINGS = {
    "two columns": lambda s, b, i: {"barcode": b, "sample": s},
    "no -1": lambda s, b, i: {"gsm": f"GSM{i + 8}", "cell": b[:-2]},
    "sample first": lambda s, b, i: {"cell": f"{GEO[i]}_{b}"},
    "sample last": lambda s, b, i: {"cell": f"{b}_{s}"},
    "sample for -1": lambda s, b, i: {"cell": f"{b[:-2]}-{s}"},
    "R": lambda s, b, i: {"cell": f"{s}_{b}".replace("-", ".")},
    "Seurat": lambda s, b, i: {"cell": f"{b}_{8 - i}", "orig.ident": s},
    "aggr": lambda s, b, i: {"cell": f"{b[:-2]}-{8 - i}", "library": s},
    "with a control": lambda s, b, i: {"control": NAMES[i - 1], "sample": s, "cell": b},
}


@pytest.mark.parametrize("naming", NAMINGS.values(), ids=NAMINGS)
def test_each_cell_gets_its_own_row(geo, tmp_path, naming):
    cells(naming).to_csv(tmp_path / "cells.csv")
    check(adata := pn.read(geo, tmp_path / "cells.csv", samples=sheet()))
    np.testing.assert_array_equal(np.divmod(adata.obs.truth, 10), numbers(adata))
    # The rows of samples that are not read go to no cell.
    adata = pn.read(sorted(geo.glob("GSM1[01]*mtx.gz")), cells(naming))
    assert adata.obs.truth.tolist() == [20, 21, 22, 30, 31, 32]


def test_cells_may_go_by_the_sheets_other_names(geo):
    table = cells(lambda s, b, i: {"cell": f"mouse{i}:{b}"})
    adata = pn.read(geo, table, samples=sheet().assign(title=[f"mouse{7 - i}" for i in range(8)]))
    np.testing.assert_array_equal(np.divmod(adata.obs.truth, 10), numbers(adata))


@pytest.mark.parametrize("drop", [False, True])
@pytest.mark.parametrize(
    "naming",
    [
        lambda s, b, i: {"cell": b},
        lambda s, b, i: {"cell": f"{b[:-2]}-{i + 1}"},
        lambda s, b, i: {"cell": f"{b}_{i + 1}"},
        lambda s, b, i: {"cell": b, "stage": s.split("_")[0]},
        lambda s, b, i: {"cell": b, "a": s, "b": NAMES[i - 1]},
    ],
)
def test_rows_that_could_be_several_cells_are_refused(geo, naming, drop):
    with pytest.raises(ValueError, match="metadata|more than one cell"):
        pn.read(geo, cells(naming), drop_unlisted=drop)


def test_the_two_tables_may_not_disagree(geo):
    table = cells(lambda s, b, i: {"cell": f"{s}_{b}", "day": DESIGN[i][0]})
    check(pn.read(geo, table, samples=sheet()))
    with pytest.raises(ValueError, match="disagree about 'day'"):
        pn.read(geo, table.assign(day=1), samples=sheet())


def joined(folder, other):
    sample(0).write_h5ad(folder / "a.h5ad")
    other.write_h5ad(folder / "b.h5ad")
    return pn.read(folder)


def test_genes_are_matched_by_id_and_never_filled_in(tmp_path, capsys):
    other = sample(1)[:, [3, 1, 0]].copy()
    other.var_names = ["Sox2", "New", "Nanog"]
    other.var["gene_ids"] += ".7"
    table = joined(tmp_path, other).to_df()
    assert table.iloc[3].to_dict() == {"Sox2": 100, "Gata6": 101, "Nanog": 103}
    assert "share 3 genes (3 to 4 each), matched by id" in capsys.readouterr().out


@pytest.mark.parametrize(
    "genes, words", [([x.upper() for x in GENES], "differ in case"), (list("wxyz"), "species")]
)
def test_unlike_genes_are_refused(tmp_path, genes, words):
    other = anndata.AnnData(sample(1).X, var=pd.DataFrame(index=genes))
    with pytest.raises(ValueError, match=f"share only 0 genes.*{words}"):
        joined(tmp_path, other)


def test_a_sample_named_by_ids_alone(tmp_path):
    other = anndata.AnnData(sample(1).X, var=pd.DataFrame(index=IDS[::-1]))
    assert joined(tmp_path, other)[3, "Sox2"].X.sum() == 103


def test_counts_are_not_joined_to_logarithms(tmp_path):
    other = sample(1)
    other.X = other.X.log1p()
    with pytest.raises(ValueError, match="'a' hold counts, but 'b' logged"):
        joined(tmp_path, other)


def test_columns_of_some_samples_are_kept_and_embeddings_are_not(tmp_path):
    other = sample(1)
    other.obs["type"], other.obsm["X_pca"] = list("xyz"), np.ones((3, 2))
    adata = joined(tmp_path, other)
    assert adata.obs.type.isna().tolist() == [True] * 3 + [False] * 3 and not adata.obsm


@pytest.mark.parametrize("lost", ["matrix.mtx", "barcodes.tsv", "features.tsv"])
def test_a_missing_file_is_named(geo, lost):
    (geo / f"{GEO[2]}_{lost}.gz").unlink()
    with pytest.raises(FileNotFoundError, match=f"{GEO[2]}.*{lost}"):
        pn.read(geo)
