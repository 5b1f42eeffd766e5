use nimgrid_shared::figure::{Bars, Chart, Edge, Matrix, Network, Node, Series, Thermograph};

use super::axis::Axis;
use super::*;

const AWKWARD: &str = "<a>&\u{1}";

fn edges(ends: &[(usize, usize)]) -> Vec<Edge> {
    ends.iter()
        .map(|&(from, to)| Edge { from, to, label: AWKWARD.into(), tone: Tone::First })
        .collect()
}

/// Each kind of drawing with `size` things in it, all with the same value and name.
fn drawings(size: usize) -> [Drawing; 7] {
    let text = || AWKWARD.to_owned();
    let chart = |is_logarithmic| {
        let series =
            vec![Series { tone: Tone::First, is_curve: false, points: vec![(1.0, 1.0); size] }];
        Drawing::Chart(Chart { x_label: text(), y_label: text(), is_logarithmic, series })
    };
    let network = |is_hasse_diagram, ends: Vec<_>| {
        let nodes = vec![Node { label: text(), detail: text(), ..Node::default() }; size];
        Drawing::Network(Network { is_hasse_diagram, nodes, edges: edges(&ends) })
    };
    let (names, cells) = (vec![text(); size], vec![(Tone::First, vec![text()]); size * size]);
    [
        chart(false),
        chart(true),
        Drawing::Bars(Bars {
            x_label: text(),
            y_label: text(),
            bars: vec![(text(), 0, Tone::First); size],
        }),
        Drawing::Matrix(Matrix {
            x_label: text(),
            y_label: text(),
            columns: names.clone(),
            rows: names,
            cells,
        }),
        network(true, (1..size).map(|node| (0, node)).collect()),
        network(false, (0..2 * size).map(|node| (node / 2, 0)).collect()),
        Drawing::Thermographs(vec![
            Thermograph {
                caption: text(),
                squares: vec![vec![true; size - size.min(1)]],
                walls: [vec![(1.0, 0.0); size], Vec::new()],
            };
            size
        ]),
    ]
}

#[test]
fn degenerate_figures_are_drawn_and_text_stays_text() {
    for drawing in [0, 1, 2, 5].into_iter().flat_map(drawings) {
        let (title, note, legend) =
            (AWKWARD.into(), AWKWARD.into(), vec![(Tone::First, AWKWARD.into())]);
        let svg = svg(&Figure { title, drawing, legend, note }, true);
        assert!(svg.contains("&lt;a&gt;&amp;\u{fffd} (partial)"));
        assert!(!["<a>", "\u{1}", "NaN", "inf"].iter().any(|bad| svg.contains(bad)), "{svg}");
    }
}

#[test]
fn ticks_are_round_and_decades_are_evenly_spaced() {
    let labels =
        |axis: Axis| axis.ticks.into_iter().map(|tick| tick.1).collect::<Vec<_>>().join(" ");
    assert_eq!(labels(Axis::linear([1.0, 30.0].into_iter(), 1.0, true)), "0 5 10 15 20 25 30");
    assert_eq!(labels(Axis::linear([0.5, 1.0].into_iter(), 0.0, true)), "0.5 0.6 0.7 0.8 0.9 1.0");
    let axis = Axis::logarithmic([2.0, 5296.0].into_iter());
    assert!(
        (axis.share(1000.0) - 3.0 * axis.share(10.0)).abs() < 1e-12 && axis.share(5296.0) < 1.0
    );
}

#[test]
fn a_hasse_diagram_rises_along_its_edges_and_is_untangled() {
    let covers = edges(&[(0, 1), (0, 2), (1, 4), (2, 3), (3, 5), (0, 5)]);
    let places = layout::layered(6, &covers);
    assert!(covers.iter().all(|edge| places[edge.to].1 < places[edge.from].1));
    assert_eq!(places[1].0 < places[2].0, places[4].0 < places[3].0);
}

#[test]
fn a_ring_is_drawn_with_even_steps() {
    let ring = edges(&[(0, 3), (3, 1), (1, 5), (5, 2), (2, 4), (4, 0)]);
    let places = layout::stressed(6, &ring);
    let length = |edge: &Edge| layout::distance(places[edge.from], places[edge.to]);
    assert!(ring.iter().all(|edge| (0.9..1.3).contains(&length(edge))), "{places:?}");
}
