"""Small samples with known values, written as other programs write them."""

import gzip
from io import BytesIO

import h5py
import numpy as np
import pandas as pd
from anndata import AnnData
from scipy import io, sparse

GENES = ["Sox2", "Gata6", "Actb", "Nanog"]
IDS = [f"ENSMUSG0000000000{i}" for i in range(4)]
BARCODES = ["AAACCTGAGT-1", "CCCTTGAGTA-1", "TTTGGTCACC-1"]


def sample(number=0):
    """Each count's hundreds give the sample, its tens the cell, and its units the gene."""
    X = 100 * number + 10 * np.arange(3)[:, None] + np.arange(4)
    var = pd.DataFrame({"gene_ids": IDS}, index=GENES)
    return AnnData(sparse.csr_matrix(X, dtype=np.float32), pd.DataFrame(index=BARCODES), var)


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    data = content.encode("utf-8") if isinstance(content, str) else content
    path.write_bytes(gzip.compress(data) if path.suffix == ".gz" else data)
    return path


def write_triple(folder, adata, pattern="{}.{}.gz", genes="features", columns=slice(3)):
    io.mmwrite(matrix := BytesIO(), adata.X.T.astype(int))
    rows = [[id_, name, "Gene Expression"][columns] for name, id_ in adata.var.gene_ids.items()]
    write(folder / pattern.format("matrix", "mtx"), matrix.getvalue())
    write(folder / pattern.format("barcodes", "tsv"), "\n".join(adata.obs_names) + "\n")
    write(folder / pattern.format(genes, "tsv"), "\n".join(map("\t".join, rows)) + "\n")
    return folder


def write_h5(path, adata):
    path.parent.mkdir(parents=True, exist_ok=True)
    with h5py.File(path, "w") as file:
        for name in ("data", "indices", "indptr"):
            file[f"matrix/{name}"] = getattr(adata.X, name)
        file["matrix/shape"] = adata.shape[::-1]
        for name, values in {
            "barcodes": adata.obs_names,
            "features/name": adata.var_names,
            "features/id": adata.var.gene_ids,
            "features/feature_type": ["Gene Expression"] * adata.n_vars,
        }.items():
            file[f"matrix/{name}"] = np.array(list(values), "S")
    return path
