"""`pn.read`, on files as people save them."""

import gzip

import h5py
import numpy as np
import pytest
from scipy import io, sparse

import prescient_nb as pn

COUNTS = "cell,Sox2,Gata6,Actb\nc1,5,0,1.5\nc2,0,7,2\nc3,1,2,0\n"
CELLS = "cell,day,type\nc3,0.5,mid\nc1,0,stem\nc2,2,endoderm\n"
X = [[5, 0, 1.5], [0, 7, 2], [1, 2, 0]]
FORMS = {
    "clean": lambda text: text,
    "tabs": lambda text: text.replace(",", "\t"),
    "semicolons": lambda text: text.replace(",", ";").replace(".", ","),
    "windows": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "empty rows": lambda text: "\n" + text.replace("\n", "\n\n,,\n"),
    "title": lambda text: "Experiment 12\n\n" + text,
    "title with a comma": lambda text: "Experiment 12, repeat 2\n" + text,
    "spaces": lambda text: text.replace(",", " , "),
    "as R writes it": lambda text: text.removeprefix("cell,"),
    "no name for the names": lambda text: text.removeprefix("cell"),
}


def read(folder, counts=COUNTS, cells=CELLS, **options):
    (folder / "counts.csv.gz").write_bytes(gzip.compress(counts.encode()))
    (folder / "cells.csv").write_bytes(cells.encode())
    return pn.read(folder / "counts.csv.gz", metadata=folder / "cells.csv", **options)


def check(adata):
    np.testing.assert_array_equal(
        adata.to_df().loc[["c1", "c2", "c3"], ["Sox2", "Gata6", "Actb"]], X
    )
    assert adata.obs.to_dict("list") == {"day": [0, 2, 0.5], "type": ["stem", "endoderm", "mid"]}


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_forms_of_one_table(tmp_path, form):
    check(read(tmp_path, form(COUNTS), form(CELLS)))


def test_genes_by_cells_with_names_in_a_later_column(tmp_path):
    counts = "gene,c1,c2,c3\nSox2,5,0,1\nGata6,0,7,2\nActb,1.5,2,0\n"
    check(read(tmp_path, counts, "day,cell,type\n2,c2,endoderm\n0,c1,stem\n0.5,c3,mid\n9,c9,x\n"))


def test_cell_ranger_folder_and_h5(tmp_path):
    (tmp_path / "cells.csv").write_text(CELLS)
    genes, cells, matrix = ["Sox2", "Gata6", "Actb"], ["c1", "c2", "c3"], sparse.csr_matrix(X)
    with gzip.open(tmp_path / "matrix.mtx.gz", "wb") as file:
        io.mmwrite(file, matrix.T)
    features = "".join(f"id{gene}\t{gene}\tGene Expression\n" for gene in genes)
    (tmp_path / "features.tsv.gz").write_bytes(gzip.compress(features.encode()))
    (tmp_path / "barcodes.tsv.gz").write_bytes(gzip.compress("\n".join(cells).encode()))
    check(pn.read(tmp_path, tmp_path / "cells.csv"))

    with h5py.File(tmp_path / "matrix.h5", "w") as file:
        for name in ("data", "indices", "indptr", "shape"):
            file[f"matrix/{name}"] = getattr(matrix, name)
        file["matrix/barcodes"] = np.array(cells, "S")
        for name, values in {
            "name": genes,
            "id": genes,
            "feature_type": ["Gene Expression"] * 3,
        }.items():
            file[f"matrix/features/{name}"] = np.array(values, "S")
    check(pn.read(tmp_path / "matrix.h5", tmp_path / "cells.csv"))


def test_unlisted_cells_are_dropped_only_on_request(tmp_path):
    with pytest.raises(ValueError, match="1 of 4 cells are not in the metadata, such as 'c4'"):
        read(tmp_path, COUNTS + "c4,1,1,1\n")
    check(read(tmp_path, COUNTS + "c4,1,1,1\n", drop_unlisted=True))


@pytest.mark.parametrize(
    "counts, cells, words",
    [
        (COUNTS, CELLS.replace("c", "cell_"), "3 of 3 cells"),
        (COUNTS, CELLS + "c1,9,stem\n", "more than one cell called 'c1'"),
        (COUNTS.replace("7", "seven"), CELLS, "row 'c2', column 'Gata6' holds 'seven'"),
        ("", CELLS, "not a table"),
    ],
)
def test_bad_tables(tmp_path, counts, cells, words):
    with pytest.raises(ValueError, match=words):
        read(tmp_path, counts, cells)


@pytest.mark.parametrize(
    "name, words",
    [
        ("a.rds", "write10xCounts"),
        ("a.xlsx", "workbook"),
        ("a.h5ad", "complete"),
        ("a.csv", "UTF-8"),
    ],
)
def test_other_files(tmp_path, name, words):
    with pytest.raises(FileNotFoundError):
        pn.read(tmp_path / name)
    (tmp_path / name).write_bytes(COUNTS.encode("utf-16"))
    with pytest.raises(ValueError, match=words):
        pn.read(tmp_path / name)


def test_row_numbers_are_not_taken_for_names(tmp_path):
    counts, cells = "cell,A,B\n1,1,0\n2,0,1\n3,1,1\n", '"",cell,day\n1,3,6\n2,1,2\n3,2,4\n'
    with pytest.raises(ValueError, match="cell_key"):
        read(tmp_path, counts, cells)
    assert read(tmp_path, counts, cells, cell_key="cell").obs.day.tolist() == [2, 4, 6]


def test_a_column_headed_gene_holds_genes(tmp_path):
    (tmp_path / "a.tsv").write_text("gene\ts1\ts2\nActb\t1\t2\nAlb\t3\t4\n")
    assert pn.read(tmp_path / "a.tsv").var_names.tolist() == ["Actb", "Alb"]
