"""Growth from genes and from clones."""

import numpy as np
import pandas as pd
import pytest
import scanpy as sc
from scipy import sparse

import prescient_nb as pn
from prescient_nb.cells.rates import growth_rates
from prescient_nb.gene_sets import gene_set, match_genes

SETS = {"birth": [f"Cyc{i}" for i in range(1, 6)], "death": [f"Die{i}" for i in range(1, 6)]}


def estimated(adata, time_key="day", prepare=(), **options):
    pn.prepare(adata, time_key, n_pcs=5, verbose=False, **dict(prepare))
    pn.estimate_growth(adata, **{**SETS, **options})
    return adata.obs.growth


def test_cell_order_does_not_matter(counts):
    shuffled = counts[np.random.default_rng(0).permutation(counts.n_obs)].copy()
    np.testing.assert_allclose(estimated(shuffled)[counts.obs_names], estimated(counts), atol=2e-3)


def test_rates_follow_the_time_unit(counts):
    counts.obs["label"] = (counts.obs.day * 24).map("{:g}h".format)
    per_day, per_hour = estimated(counts.copy()), estimated(counts, "label")
    np.testing.assert_allclose(per_hour * 24, per_day, atol=1e-9)
    pn.prepare(counts, "day", verbose=False)  # rates made per hour are not misread as per day
    np.testing.assert_allclose(growth_rates(counts, unit="day"), per_day, atol=1e-9)


def test_unknown_unit_is_refused(counts):
    counts.obs["stage"] = counts.obs.day
    with pytest.raises(ValueError, match="time_unit"):
        estimated(counts, "stage")
    assert estimated(counts, "stage", time_unit="day").corr(counts.obs.true_growth) > 0.8


def test_genes_that_are_not_variable_still_score(counts, capsys):
    rates = estimated(counts, prepare={"n_top_genes": 20}, birth=[*SETS["birth"], "Absent", "Die1"])
    assert rates.corr(counts.obs.true_growth) > 0.8
    assert "5 of 7 birth genes and 4 of 5 death genes; 1 in both" in capsys.readouterr().out


STEPS = {
    "raw": lambda a: setattr(a, "raw", a.copy()),
    "layer": lambda a: a.layers.update(counts=a.X.copy()),
    "filter": lambda a: sc.pp.filter_genes(a, min_cells=3),
    "normalise": lambda a: sc.pp.normalize_total(a, target_sum=1e4),
    "log": sc.pp.log1p,
    "choose": lambda a: sc.pp.highly_variable_genes(
        a, n_top_genes=40, subset=True, flavor="seurat"
    ),
    "regress": lambda a: sc.pp.regress_out(a, "true_growth"),
    "scale": sc.pp.scale,
}


def after(counts, steps, **prepare):
    """Prepare the cells and take those scanpy steps. Returns the rates from before the steps."""
    counts.X = counts.X.toarray()
    before = estimated(counts.copy(), prepare=prepare)
    pn.prepare(counts, "day", n_pcs=5, verbose=False, **prepare)
    for step in steps.split():
        STEPS[step](counts)
    return before


@pytest.mark.parametrize("use_rep", [None, "X_rep"])
@pytest.mark.parametrize(
    "steps",
    [
        "log",
        "filter normalise log",
        "normalise log scale",
        "layer normalise log regress scale",
        "normalise log raw choose regress scale",
    ],
)
def test_scanpy_steps_after_prepare_change_nothing(adata, steps, use_rep):
    adata.obsm["X_rep"] = adata.obsm["X_state"].copy()
    before = after(adata, steps, use_rep=use_rep)
    pn.estimate_growth(adata, **SETS)
    np.testing.assert_allclose(adata.obs.growth, before, atol=1e-4)


@pytest.mark.parametrize("steps", ["choose", "regress", "regress scale"])
def test_steps_that_lose_the_expression_are_refused(counts, steps):
    after(counts, f"normalise log {steps}")
    with pytest.raises(ValueError, match="keep .* in adata.raw"):
        pn.estimate_growth(counts, **SETS)


def test_an_embedding_with_no_map_still_reads_the_layer_and_the_symbols(counts):
    counts.obsm["X_rep"] = np.random.default_rng(0).normal(size=(counts.n_obs, 5))
    expected = estimated(counts.copy(), prepare={"use_rep": "X_rep"})
    counts.layers["counts"], counts.X = counts.X, counts.X[::-1]
    counts.var["symbol"] = counts.var_names
    counts.var_names = [f"id{i}" for i in range(counts.n_vars)]
    options = {"use_rep": "X_rep", "layer": "counts", "gene_key": "symbol"}
    np.testing.assert_allclose(estimated(counts, prepare=options), expected)


def test_no_overlap_is_refused(adata):
    with pytest.raises(ValueError, match="No gene of the birth set"):
        pn.estimate_growth(adata, birth=["Absent"], death=None)
    assert "growth" not in adata.obs


@pytest.mark.parametrize("options", [{"birth": None}, {"death": 3}, {"max_rate": "fast"}])
def test_bad_options_are_refused(counts, options):
    with pytest.raises(ValueError, match="A gene set is|max_rate must"):
        estimated(counts, **options)


@pytest.mark.parametrize("death", [SETS["death"], None])
def test_default_rates_differ_about_as_much_as_the_true_ones(counts, death):
    rates = estimated(counts, death=death)
    by_type = rates.groupby(counts.obs.cell_type, observed=True).mean()
    assert by_type["A"] - by_type["B"] == pytest.approx(0.3, abs=0.1)
    assert rates.between(0, 0.4).all() and rates.corr(counts.obs.true_growth) > 0.7


def test_max_rate_gives_the_papers_scale(counts):
    paper = estimated(counts.copy(), max_rate=1.2)
    np.testing.assert_allclose(paper, 6 * estimated(counts) - 1.2, atol=1e-9)


def test_folds_estimate_growth_without_death_genes_too(counts):
    estimated(counts, death=None)  # the default death genes are not among these
    assert np.isfinite(pn.validate(counts, 4, steps=1, n_cells=20).energy).all()


def renamed(counts, birth, death, others="{}"):
    """The cells with real names for their birth and death genes, and a pattern for the rest."""
    names = dict(zip(SETS["birth"] + SETS["death"], birth.split() + death.split(), strict=True))
    counts.var_names = [names.get(g, others.format(g, i)) for i, g in enumerate(counts.var_names)]
    return counts


MOUSE = "Top2a Mki67 Cdk1 Pcna Mcm2", "Casp3 Casp8 Casp9 Bid Fasl"
FLY = "PCNA Mcm2 Mcm5 Cdk1 Cdc6", "Sod1 Sod2 Wee1 Cdk2 dap"


@pytest.mark.parametrize("others", ["{}", "gene{1}"])
@pytest.mark.parametrize("spell", [str, str.upper])
def test_default_lists_serve_mouse_and_human(counts, spell, others):
    expected = estimated(counts.copy())
    renamed(counts, *MOUSE, others)
    counts.var_names = counts.var_names.map(spell)
    rates = estimated(counts, birth="proliferation", death="apoptosis")
    assert rates.corr(expected) > 0.99


@pytest.mark.parametrize(
    "names",
    [
        (*map(str.lower, MOUSE), "si:ch211-{1}"),
        (*FLY, "CG1{1:03}"),
        (*map(str.upper, FLY), "AT1G{1:05}"),
        ("cdk-1 pcn-1 mcm-2 cyb-1 air-1", "ced-3 ced-4 ced-9 egl-1 cep-1", "unc-{1}"),
    ],
    ids=["zebrafish", "fly", "Arabidopsis", "worm"],
)
def test_another_species_is_told_to_pass_its_own_genes(counts, names):
    renamed(counts, *names)
    with pytest.raises(ValueError, match=r"human and mouse symbols only.*birth=\[\.\.\.\]"):
        estimated(counts, birth="proliferation", death="apoptosis")
    rates = estimated(counts, birth=names[0].split(), death=names[1].split())
    assert rates.corr(counts.obs.true_growth) > 0.8


def test_human_lists_can_be_asked_for_by_any_species(counts):
    renamed(counts, *map(str.lower, MOUSE))
    rates = estimated(counts, birth="human_proliferation", death="HALLMARK_APOPTOSIS")
    assert rates.corr(counts.obs.true_growth) > 0.8


def test_apoptosis_is_the_hallmark_set_in_both_species(monkeypatch, tmp_path):
    monkeypatch.setenv("PRESCIENT_NB_DATA", str(tmp_path))  # nothing is downloaded
    mouse, human = pd.Index(["Actb"]), pd.Index(["ACTB"])
    hallmark = gene_set("HALLMARK_APOPTOSIS", human)
    assert len(hallmark) == 161 and set(gene_set("apoptosis", human)) == set(hallmark)
    assert len(match_genes(hallmark, pd.Index(gene_set("apoptosis", mouse)))) == 161
    p53 = pd.Index(gene_set("mouse_p53_pathway", mouse))
    assert (len(p53), len(match_genes(hallmark, p53))) == (193, 21)
    with pytest.raises(KeyError, match="Did you mean 'HALLMARK_APOPTOSIS'"):
        gene_set("HALLMARK_APOPTOSYS", human)


def test_human_gmt_on_mouse_names(counts, tmp_path):
    lines = ["\t".join([name, "about", *map(str.upper, genes), ""]) for name, genes in SETS.items()]
    (tmp_path / "sets.gmt").write_bytes(("\ufeff" + "\r\n\r\n".join(lines)).encode())
    from_file = estimated(counts.copy(), birth="birth", death="death", gmt=tmp_path / "sets.gmt")
    np.testing.assert_array_equal(from_file, estimated(counts))


@pytest.mark.parametrize("form", ["text", "numbers", "matrix"])
def test_clonal_growth_by_hand(embedded, form, capsys):
    clone = pd.Series(["a", "b", None, "a", "a", "a", ""])
    adata = embedded([[0.0], [9], [1], [0], [0], [0], [9]], [2, 2, 2, 4, 4, 4, 4])
    if form == "matrix":
        adata.obsm["clone"] = sparse.csr_matrix(np.column_stack([clone == "a", clone == "b"]))
    else:
        numbers = clone.map({"a": 0, "b": 1}).fillna(-1).astype(int)
        adata.obs["clone"] = (clone if form == "text" else numbers).to_numpy()
    pn.clonal_growth(adata, clone_key="clone", n_neighbors=1)
    np.testing.assert_allclose(adata.obs.growth[:3], np.log([4 / 2, 1 / 2, 4 / 2]) / 2)
    assert np.isfinite(adata.obs.growth).all() and "1 with no barcode" in capsys.readouterr().out


def test_clones_that_never_recur_are_refused(adata):
    adata.obs["clone"] = adata.obs_names
    with pytest.raises(ValueError, match="No clone"):
        pn.clonal_growth(adata)


def test_rates_of_another_time_column_are_refused(counts):
    estimated(counts)
    counts.obs["t"] = counts.obs.day * 24
    pn.prepare(counts, "t", verbose=False)
    with pytest.raises(ValueError, match="no longer the time column"):
        pn.fit(counts)


def test_a_column_of_ones_own_is_kept(adata, recwarn):
    adata.obs["growth"], adata.obs["own_growth"] = "2i medium", 1
    with pytest.warns(UserWarning, match="kept as obs..own_growth_"):
        pn.clonal_growth(adata)
    assert (adata.obs.own_growth_ == "2i medium").all() and (adata.obs.own_growth == 1).all()
    columns = list(adata.obs)
    pn.clonal_growth(adata)  # our own rates are simply replaced, as they are in each fold
    pn.validate(adata, 4, steps=1, n_cells=20)
    assert list(adata.obs) == columns and not [w for w in recwarn if "kept" in str(w.message)]
