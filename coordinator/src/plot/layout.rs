//! Where to put the nodes of a network. Neighbours end up about one unit apart.

use std::f64::consts::TAU;

use nimgrid_shared::figure::Edge;

use super::canvas::Point;

const SWEEPS: usize = 12;
const RELAXATIONS: usize = 200;
const STARTS: usize = 8;

/// Each node one layer above the highest below it, with y growing downward. Each layer is sorted by
/// the mean place of its nodes' neighbours, which undoes most crossings.
pub fn layered(nodes: usize, edges: &[Edge]) -> Vec<Point> {
    let mut heights = vec![0; nodes];
    for _ in 0..nodes {
        edges
            .iter()
            .for_each(|edge| heights[edge.to] = heights[edge.to].max(heights[edge.from] + 1));
    }
    let mut layers = vec![Vec::new(); heights.iter().max().map_or(0, |top| top + 1)];
    (0..nodes).for_each(|node| layers[heights[node]].push(node));
    let mut x = vec![0.0; nodes];
    let spread = |layer: &[usize], x: &mut [f64]| {
        for (place, &node) in layer.iter().enumerate() {
            x[node] = place as f64 - (layer.len() - 1) as f64 / 2.0;
        }
    };
    layers.iter().for_each(|layer| spread(layer, &mut x));
    for sweep in 0..=SWEEPS {
        let is_upward = sweep % 2 == 0;
        for step in 0..layers.len() {
            let layer = if is_upward { step } else { layers.len() - 1 - step };
            let pull = |node: usize| {
                let ends =
                    edges.iter().map(|e| if is_upward { (e.to, e.from) } else { (e.from, e.to) });
                let near: Vec<f64> =
                    ends.filter(|ends| ends.0 == node).map(|ends| x[ends.1]).collect();
                if near.is_empty() { x[node] } else { near.iter().sum::<f64>() / near.len() as f64 }
            };
            let mut pulled: Vec<(f64, usize)> =
                layers[layer].iter().map(|&node| (pull(node), node)).collect();
            pulled.sort_by(|a, b| a.0.total_cmp(&b.0));
            layers[layer] = pulled.into_iter().map(|(_, node)| node).collect();
            spread(&layers[layer], &mut x);
        }
    }
    (0..nodes).map(|node| (x[node], -(heights[node] as f64))).collect()
}

/// Distances on the page follow distances in the graph, by stress majorisation from a few fixed
/// starts. The result lies on its long side.
pub fn stressed(nodes: usize, edges: &[Edge]) -> Vec<Point> {
    let wanted = distances(nodes, edges);
    let stress = |places: &Vec<Point>| -> f64 {
        let pairs = (0..nodes).flat_map(|a| (0..a).map(move |b| (a, b)));
        pairs.map(|(a, b)| (distance(places[a], places[b]) / wanted[a][b] - 1.0).powi(2)).sum()
    };
    let relaxed = (0..STARTS).map(|start| {
        let turn = if start == 0 { 1.0 / nodes as f64 } else { (start as f64 * 0.618).fract() };
        let on_circle = |node| (TAU * turn * node as f64).sin_cos();
        relax((0..nodes).map(on_circle).collect(), &wanted)
    });
    lying(relaxed.min_by(|a, b| stress(a).total_cmp(&stress(b))).unwrap_or_default())
}

fn relax(mut places: Vec<Point>, wanted: &[Vec<f64>]) -> Vec<Point> {
    for node in (0..places.len()).cycle().take(RELAXATIONS * places.len()) {
        let (here, mut sum, mut total) = (places[node], (0.0, 0.0), 0.0);
        for (other, &there) in places.iter().enumerate().filter(|&(other, _)| other != node) {
            let weight = wanted[node][other].powi(-2);
            let stretch = wanted[node][other] / distance(here, there).max(1e-9);
            sum.0 += weight * (there.0 + stretch * (here.0 - there.0));
            sum.1 += weight * (there.1 + stretch * (here.1 - there.1));
            total += weight;
        }
        if total > 0.0 {
            places[node] = (sum.0 / total, sum.1 / total);
        }
    }
    places
}

/// Steps along edges in either direction. Separate components are a little further than any.
fn distances(nodes: usize, edges: &[Edge]) -> Vec<Vec<f64>> {
    let mut steps = vec![vec![f64::INFINITY; nodes]; nodes];
    for &Edge { from, to, .. } in edges {
        (steps[from][to], steps[to][from]) = (1.0, 1.0);
    }
    (0..nodes).for_each(|node| steps[node][node] = 0.0);
    for via in 0..nodes {
        for (a, b) in (0..nodes).flat_map(|a| (0..nodes).map(move |b| (a, b))) {
            steps[a][b] = steps[a][b].min(steps[a][via] + steps[via][b]);
        }
    }
    let longest = steps.iter().flatten().copied().filter(|d| d.is_finite()).fold(0.0, f64::max);
    steps.iter_mut().flatten().for_each(|d| *d = d.min(longest + 1.0));
    steps
}

/// Turns points so that they are widest from left to right, with the first on the left.
fn lying(places: Vec<Point>) -> Vec<Point> {
    let mean =
        |of: &dyn Fn(&Point) -> f64| places.iter().map(of).sum::<f64>() / places.len() as f64;
    let (x, y) = (mean(&|p| p.0), mean(&|p| p.1));
    let skew = mean(&|p| 2.0 * (p.0 - x) * (p.1 - y));
    let (sin, cos) = (skew.atan2(mean(&|p| (p.0 - x).powi(2) - (p.1 - y).powi(2))) / 2.0).sin_cos();
    let turned = |p: &Point| ((p.0 - x) * cos + (p.1 - y) * sin, (p.1 - y) * cos - (p.0 - x) * sin);
    let side = if places.first().is_some_and(|first| turned(first).0 > 0.0) { -1.0 } else { 1.0 };
    places.iter().map(turned).map(|(x, y)| (side * x, y)).collect()
}

pub fn distance(a: Point, b: Point) -> f64 {
    (a.0 - b.0).hypot(a.1 - b.1)
}
