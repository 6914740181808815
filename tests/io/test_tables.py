"""Tables whose layout or values could be misread."""

import pandas as pd
import pytest
from written import write

import prescient_nb as pn


@pytest.fixture
def read(tmp_path):
    def read(counts, cells=None, **options):
        metadata = cells and write(tmp_path / "cells.csv", cells)
        return pn.read(write(tmp_path / "counts.txt", counts), metadata, **options)

    return read


@pytest.mark.parametrize(
    "text",
    [
        '"c1" "c2"\n"Gata1" 1 2\n"Spi1" 3 4\n',
        "gene_id\tsymbol\tc1\tc2\nENSG1\tGata1\t1\t2\nENSG2\tSpi1\t3\t4\n",
        "gene,c1,c2,Total\nN_unmapped,9,9,18\nGata1,1,2,3\nSpi1,3,4,7\n__no_feature,9,7,16\nTotal,4,6,10\n",
        "sample,d0,d0\ncell,c1,c2\ngene,,\nGata1,1,2\nSpi1,3,4\n",
        ",d0,\n,c1,c2\nGata1,1,2\nSpi1,3,4\n",
        "day,0,2\ncell,c1,c2\nGata1,1,2\nSpi1,3,4\n",
        ",c1,c2\n,0,2\nGata1,1,2\nSpi1,3,4\n",
        "c1,c2\ntype,a,a\nGata1,1,2\nSpi1,3,4\n",
        "# featureCounts\nGeneid\tChr\tStart\tStrand\tLength\tc1\tc2\nGata1\tX\t5\t+\t9\t1\t2\nSpi1\t2\t7\t-\t8\t3\t4\n",
        ",cell,day,Gata1,Spi1,type\n1,c1,0,1,3,a\n2,c2,2,2,4,b\n",
    ],
)
def test_only_genes_become_genes(read, text):
    assert read(text).to_df().to_dict() == {"Gata1": {"c1": 1, "c2": 2}, "Spi1": {"c1": 3, "c2": 4}}


def test_labels_that_begin_as_numbers_or_blanks(read):
    rows = "".join(f"ENSG{i},,1,1,2\n" for i in range(99))
    adata = read(f"id,symbol,Chr,c1,c2\n{rows}ENSG99,Xist,X,3,4\n")
    assert adata.shape == (2, 100) and adata["c2", "Xist"].X.sum() == 4


@pytest.mark.parametrize(
    "text",
    [
        "cell;cluster;day;Gata1\nc1;1.1;0,5;1\nc2;1.10;2;3\n",
        "gene;c1;c2\ncluster;1.1;1.10\nGata1;1;3\nday;0,5;2\n",
    ],
)
def test_labels_inside_the_table_stay_text(read, text):
    assert read(text).obs.to_dict("list") == {"cluster": ["1.1", "1.10"], "day": [0.5, 2]}


@pytest.mark.parametrize(
    "text, words",
    [
        ("Gata1\t5\nSpi1\t3\nSox2\t0\n", "columns .* no names"),
        ("Gata1,5,0,0\nSpi1,3,1,1\nSox2,0,2,2\n", "columns .* no names"),
        ("Gata1,Spi1\n1,2\n0,5\n0,1\n", "rows .* no names"),
        ("gene,c1,c2\n,1,2\n,3,4\n", "rows .* no names"),
        ("gene,c1,c2\nGata1,1,inf\nSpi1,3,4\n", "holds 'inf'"),
        ("gene\tc1\tc2\nGata1\t1.204\t950\nSpi1\t3\t4\n", "'1.204' could have"),
    ],
)
def test_tables_that_would_be_misread(read, text, words):
    with pytest.raises(ValueError, match=words):
        read(text)


def test_numerals_as_names_and_rounded_logarithms(read):
    assert read("gene,0,2\n2623,1,2\n6688,3,4\n")["2", "6688"].X.sum() == 4
    assert read("gene\tc1\tc2\nx\t1.585\t1\ny\t2\t3\n")["c1", "x"].X.sum() == pytest.approx(1.585)


def test_only_matched_rows_decide_a_columns_type(read):
    cells = "cell,growth,type\n,per day,\na,\u22120.5,mid gut\nb,n/a,mid\u00a0gut\nTotal,-,\n"
    obs = read("gene,a,b\nx,1,2\n", cells).obs
    assert obs.growth.dropna().tolist() == [-0.5] and set(obs.type) == {"mid gut"}


@pytest.mark.parametrize(
    "cells", ["cell,day,type\nc1,0,a\nc2,2,b\n", "cell,day,umis\nc1,0,6\nc2,2,9\n"]
)
def test_swapped_tables(read, cells):
    for counts in ("cell,A,B,C\nc1,1,2,3\nc2,2,3,4\n", "gene,c1,c2,c3\nA,1,2,3\nB,2,3,4\n"):
        with pytest.raises(ValueError, match=r"pn.read\(counts, metadata=cells"):
            read(cells, counts)


def test_which_way_round(read):
    assert list(read(",a,b\nCG1001,1,2\nCG1002,3,4\n").obs_names) == ["a", "b"]
    assert list(read(",a,b\nAT1G01010,1,2\nAT1G01020,3,4\n").obs_names) == ["a", "b"]
    text = ",a,b\nfoo,1,2\nbar,3,4\n"
    with pytest.raises(ValueError, match="rows .'foo', 'bar'.*cells_in"):
        read(text)
    assert read(text, cells_in="rows")["foo", "b"].X.sum() == 2
    assert read(text, cells_in="columns")["b", "foo"].X.sum() == 2
    assert read(text, "cell,day\na,0\nb,1\n")["b", "foo"].X.sum() == 2
    with pytest.raises(ValueError, match="cells_in must be one of"):
        read(text, cells_in="cols")


@pytest.mark.parametrize("before", ["", "".join(f"g{i};1;2\n" for i in range(80))])
def test_thousands_marks_are_not_decimal_marks(read, before):
    for rest in ("x;1.204;0,5\n", "x;1.204;3\n"):
        with pytest.raises(ValueError, match="1.204.*thousands"):
            read("gene;a;b\n" + before + rest)
    for rest in ("x;1.125;0.5\n", "x;1,125;0,5\n"):
        assert read("gene;a;b\n" + before + rest)[:, "x"].X.sum() == 1.625


def test_names_are_text_and_quantities_are_numbers(read):
    columns = {
        "cluster": ["1.1", "1.10", "2"],
        "subtype": ["1.10", "1.2", "3"],
        "clone": ["01", "1", "001"],
        "day": ["02", "2.0", "2"],
        "growth_rate": ["0.5", "0.50", "1e-1"],
        "leiden": ["0", "1", "10"],
    }
    table = pd.DataFrame(columns, index=["a", "b", "c"])
    obs = read("gene,a,b,c\nx,1,2,3\n", table.to_csv()).obs
    numbers = {"day": [2, 2, 2], "growth_rate": [0.5, 0.5, 0.1], "leiden": [0, 1, 10]}
    assert obs.to_dict("list") == columns | numbers


@pytest.mark.parametrize("ours", ["", "-1", ".1"])
@pytest.mark.parametrize("theirs", ["", "-1", ".1"])
def test_barcode_suffixes(read, ours, theirs):
    cells = f"cell,day\nTTTG{theirs},4\nAAAC{theirs},0\n"
    assert read(f",AAAC{ours},TTTG{ours}\nx,1,2\n", cells).obs.day.tolist() == [0, 4]


def test_a_suffix_that_tells_cells_apart_is_kept(read):
    cells = "cell,day\nAAAC-2,4\nAAAC-1,0\n"
    assert read("gene,AAAC.1,AAAC.2\nx,1,2\n", cells).obs.day.tolist() == [0, 4]
    with pytest.raises(ValueError, match="not in the metadata, such as 'AAAC'"):
        read("gene,AAAC,TTTG\nx,1,2\n", cells)
