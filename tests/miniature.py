"""Synthetic miniatures of the two full downloads, in the form that the real files are described to have."""

import gzip
import hashlib

import numpy as np
import pandas as pd
from scipy import io, sparse

import prescient_nb as pn


def renamed(adata, names):
    adata.var_names = [names.get(gene, gene) for gene in adata.var_names]
    return adata


def weinreb(folder):
    factors = "Lmo4 Cebpe Mxd1 Dach1".split(), "Irf8 Klf4 Nr4a1".split()  # noqa: SIM905
    names = {
        f"Drv{side}{i + 1}": gene
        for side, genes in zip("ab", factors, strict=True)
        for i, gene in enumerate(genes)
    }
    adata = renamed(
        pn.synthetic.branching(400), {**names, "Inert1": "Top2a", "Cyc1": "Cdk1", "Die1": "Bax"}
    )
    obs, rng = adata.obs, np.random.default_rng(0)
    types = obs.cell_type.map({"Progenitor": "undiff", "A": "Neutrophil", "B": "Monocyte"})
    barcoded = np.flatnonzero(obs.clone % 3 > 0)
    clones = sparse.csc_matrix(
        (np.ones(len(barcoded), bool), (barcoded, obs.clone.iloc[barcoded])), (1200, 133)
    )
    mates, later = np.zeros((400, 10)), np.arange(1200) >= 400
    for column, fate in ((5, "Neutrophil"), (6, "Monocyte")):
        mates[:, column] = clones[:400] @ (clones.T @ ((types == fate) & later).to_numpy(float))
    arrays = {
        "timepoints": obs.day,
        "neutrophil_monocyte_trajectory_mask": np.ones(1200, bool),
        "growth_score": obs.true_growth,
        "coordinates_x": adata.obsm["true_state"][:, 1],
        "coordinates_y": adata.obsm["true_state"][:, 0],
        "clonal_fate_matrix": mates,
        "early_cells": np.ones(400, bool),
        "heldout_mask": rng.random(400) < 0.5,
        "smoothed_groundtruth_from_heldout": rng.random(400),
        **{f"{method}_predictions": rng.random(400) for method in ("PBA", "WOT", "FateID")},
    }
    for name, array in arrays.items():
        np.save(folder / f"weinreb2020/{name}.npy", array)
    sparse.save_npz(folder / "weinreb2020/clone_annotation_in_vitro.npz", clones)
    pd.DataFrame({"Annotation": types}).to_csv(
        folder / "weinreb2020/cell_metadata_in_vitro.txt.gz", sep="\t"
    )

    with gzip.open(folder / "full/weinreb/normed_counts.mtx.gz", "wb") as file:
        io.mmwrite(file, adata.X.multiply(1e4 / adata.X.sum(axis=1)))
    pd.Series(adata.var_names).to_csv(
        folder / "full/weinreb/gene_names.txt.gz", index=False, header=False
    )
    table = pd.DataFrame(
        {
            "Library": "a",
            "Cell barcode": obs.index,
            "Time point": obs.day,
            "Cell type annotation": types,
        }
    )
    table.to_csv(folder / "full/weinreb/metadata.txt.gz", sep="\t", index=False)


def veres(folder):
    names = {
        "Drva1": "ARX",
        "Drvb1": "PAX4",
        "Drvb2": "NKX6-1",
        "Drvb3": "PDX1",
        "Late1": "NEUROG3",
        "Stem1": "HES1",
    }
    names |= {"Stem2": "PTF1A", "Inert1": "TOP2A", "Cyc1": "CDK1", "Die1": "BAX"}
    adata = renamed(pn.synthetic.branching(150, days=np.arange(8) * 0.6), names)
    u, v, _ = adata.obsm["true_state"].T
    precursors = np.array(
        ["prog_sox2", "prog_nkx61", "neurog3_early", "neurog3_mid", "neurog3_late"]
    )
    mature = np.array(["exo", "sc_beta", "sc_ec", "sc_alpha"])[np.digitize(v, [-0.9, 0, 0.8])]
    types = np.where(u < 0.6, precursors[np.digitize(u, [0.1, 0.2, 0.3, 0.4])], mature)
    counts = adata.to_df().astype(int).rename(columns=str.upper).rename_axis("# library.barcode")
    counts.to_csv(folder / "full/veres/processed_counts.tsv.gz", sep="\t")
    table = pd.DataFrame(
        {"Assigned_cluster": types, "CellWeek": np.arange(1200) // 150}, adata.obs_names
    )
    table.rename_axis("library.barcode").to_csv(
        folder / "full/veres/cell_metadata.tsv.gz", sep="\t"
    )


def write(folder, address):
    """Fill `folder`, which is served at `address`, and return the list of its files."""
    for part in ("weinreb2020", "full/weinreb", "full/veres", "gene_sets"):
        (folder / part).mkdir(parents=True)
    weinreb(folder)
    veres(folder)
    sets = "KEGG_CELL_CYCLE\tminiature\tCDK1\nKEGG_APOPTOSIS\tminiature\tBAX\n"
    (folder / "gene_sets/c2.cp.v7.5.1.symbols.gmt").write_text(sets)
    rows = []
    for path in sorted(filter(lambda path: path.is_file(), folder.rglob("*"))):
        name = path.relative_to(folder).as_posix()
        sha256 = "" if "mtx" in name else hashlib.sha256(path.read_bytes()).hexdigest()
        rows.append({"file": name, "sha256": sha256, "url": address + name})
    pd.DataFrame(rows).to_csv(sources := folder / "sources.csv", index=False)
    return sources
