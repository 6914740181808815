"""The explorer, without a browser."""

import prescient_nb as pn


def test_explorer_shows_errors_as_text_and_recovers(counts):
    counts.var_names = ["<b>$x$", *counts.var_names[1:]]
    counts.X = counts.X.toarray()
    counts.X[:, 1] = 0
    pn.prepare(counts, "day", "cell_type", keep_genes=["Drva2"], verbose=False)
    widget = pn.explore(pn.fit(counts, steps=5), counts)
    widget.search.value = "drva3"
    assert "Did you mean" in widget.message.value and not widget.genes.value
    widget.genes.value = ["Drva2"]
    assert "same in every cell" in widget.message.value and widget.image.layout.display == "none"
    before = widget.image.value
    widget.genes.value, widget.search.value = [], "<b>$x$"
    assert (
        not widget.message.value
        and widget.image.value != before
        and widget.image.layout.display is None
    )
    assert "<b>" not in widget.listing.value and "&lt;b&gt;" in widget.listing.value
    widget.knockout.value = True
    assert widget.table.perturbation[0] == "<b>$x$=knockout"
