"""Tables, queries and explanations, with their types."""

import logging
from fractions import Fraction
from pathlib import Path

import networkx
import nimgrid
import pandas
import pytest


def test_sets_and_positions_are_tuples(store):
    def last(job, table, *columns):
        return [job.table(table)[column].iloc[-1] for column in columns]

    assert last(store.run("periods", max_move=7), "records", "moves", "period") == [(2, 5, 7), 22]
    chomp = store.run("chomp", rows=3, cols=4)
    assert chomp.table("openings").moves.tolist()[::11] == [(), ((2, 3),)]
    assert set(chomp.table("positions").position) >= {(1,), (4, 2, 2)}
    cube = store.run("poset", boolean=3)
    assert last(cube, "positions", "position", "moves") == [((1, 2, 3),)] * 2
    assert last(store.run("poset", divisors=12), "summary", "exponents", "moves") == [(2, 1), (12,)]
    cycles = store.run("tournament", max_move="1..4").table("cycles")
    assert cycles.values.tolist() == [[(1, 3), (2, 3), (1, 4), 4]]


def test_names_stay_text(store):
    names = ["007", "b c", 'say "x"', "(a)(b)", "1,2", "-0", "f(1,2)"]
    order = networkx.DiGraph([("root", name) for name in names])
    widest = max(store.run("poset", file=order).table("positions").position, key=len)
    assert sorted(widest) == sorted(names)
    loop = networkx.DiGraph([("1/2", "{1,2}", {"weight": 1}), ("{1,2}", "1/2", {"weight": 2})])
    values = store.run("cycle", file=loop, game="mean-payoff").table()
    assert set(values.vertex) == {"1/2", "{1,2}"}


def test_numbers_are_exact(store):
    store.run("periods", family="{s,2s+1}", param="s=1..9", max_steps=20)
    sets = store.query("SELECT period, moves AS m, min(moves) OVER () AS least FROM periods_sets")
    assert sets.period.dtype == "Int64" and sets.period.isna().any()
    assert sets.m[1] == (2, 5) and sets.least[0] == (1, 3)
    row = store.query("SELECT 9007199254740993, number('1' || '000000000000000000000'), 0.5, NULL")
    assert row.values.tolist() == [[2**53 + 1, 10**21, 0.5, None]]
    assert sets.iloc[:0].columns.tolist() == ["period", "m", "least"]
    assert store.query("SELECT period FROM periods_sets WHERE s < 0").shape == (0, 1)


def test_a_networkx_graph_stands_for_a_file(store, caplog):
    graph = networkx.DiGraph()
    graph.add_weighted_edges_from([((0, 0), "b", Fraction(1, 3)), ("b", (0, 0), 0.5)])
    graph.add_edge("b", "b", weight=2)
    with caplog.at_level(logging.WARNING, "nimgrid"):
        job = store.run("cycle", file=graph, game="mean-payoff", owner="min")
    assert "2 vertices and 3 edges" in caplog.text
    assert set(job.table().value) == {Fraction(5, 12)}
    assert store.query("SELECT max(value) FROM cycle_values").iat[0, 0] == Fraction(5, 12)
    assert nimgrid.solve("cycle", file=graph, game="mean-payoff", owner="max").rows[0]["value"] == 2
    with pytest.raises(nimgrid.BadInputError, match="print alike"):
        store.run("poset", file=networkx.DiGraph([(1, "1")]))


def test_chunks_make_up_the_table(store):
    job = store.run("chomp", rows=9, cols=9, grundy=True)
    whole, chunks = job.table("positions"), list(job.chunks("positions", rows=1001))
    assert len(whole) == 48619 and whole.grundy.dtype == "int64"
    assert {len(chunk) for chunk in chunks[:-1]} == {1001}
    assert pandas.concat(chunks).equals(whole)
    endless = "WITH c(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM c) SELECT n FROM c"
    assert next(store.query_chunks(endless, rows=3)).n.tolist() == [1, 2, 3]


def test_a_position_is_explained(store, command):
    explained = nimgrid.solve("chomp", "24,13,13")
    assert f"{explained}\n" == command("solve chomp 24,13,13").stdout
    assert explained.rows[0]["position"] == (24, 13, 13)
    assert nimgrid.solve("partizan", {1, 3}, (2, 3)).table.winner[0] == (1, 3)
    heaps = nimgrid.solve("subtraction", 1, 3, 4, heaps=range(10_000)).table
    assert heaps.nim_value.tolist()[-7:] == [2, 3, 2, 0, 1, 0, 1]
    assert not store.path.exists()
    store.run("chomp", rows=7, cols=8)
    assert store.solve("chomp", "7x8").rows[0]["source"] == "store"


def test_results_display_themselves_and_names_are_no_html(store):
    shown = nimgrid.solve("poset", file=networkx.DiGraph([("a", "<b>")]))._repr_html_()
    assert "&lt;b&gt;" in shown and "<b>" not in shown
    plot = store.run("periods", max_move="1..9").plot()
    plot.save("plot.svg")
    assert "<svg" in plot._repr_svg_() == Path("plot.svg").read_text()
