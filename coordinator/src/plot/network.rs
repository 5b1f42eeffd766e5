//! Hasse diagrams and digraphs.

use nimgrid_shared::figure::{Edge, Network, Node, Tone};

use super::canvas::{Canvas, INK, Point, TICK, Type, colour, ink_on, shortened, text_width};
use super::layout::{self, distance};

const LABEL: f64 = 13.0;
const DETAIL: f64 = 11.0;
const RING: f64 = 3.5;
/// The length of a digraph's edges, for each edge that a node has.
const STEP: f64 = 52.0;
const BORDER: f64 = 10.0;
const ARROW: f64 = 10.0;

/// A node on the page.
#[derive(Clone, Copy)]
struct Shape {
    centre: Point,
    /// Half its width and height.
    reach: Point,
    is_square: bool,
}

impl Shape {
    fn of(node: &Node) -> Self {
        let text = text_width(&shortened(&node.label), LABEL)
            .max(text_width(&shortened(&node.detail), DETAIL));
        let (high, padding) = if node.detail.is_empty() { (13.0, 6.0) } else { (20.0, 9.0) };
        let ring = if node.is_ringed { RING } else { 0.0 };
        let reach = ((text / 2.0 + padding).max(high) + ring, high + ring);
        Self { centre: (0.0, 0.0), reach, is_square: node.is_square }
    }

    /// How far outside its outline a point is.
    fn clearance(self, (x, y): Point) -> f64 {
        let radius = if self.is_square { 0.0 } else { self.reach.1 };
        let beyond = |offset: f64, reach: f64| (offset.abs() - reach + radius).max(0.0);
        beyond(x - self.centre.0, self.reach.0).hypot(beyond(y - self.centre.1, self.reach.1))
            - radius
    }
}

/// A cubic Bézier curve from centre to centre.
#[derive(Clone, Copy)]
struct Curve([Point; 4]);

impl Curve {
    /// Its middle is `bend` to the left of the straight way.
    fn bent(from: Point, to: Point, bend: f64) -> Self {
        let (x, y) = (to.0 - from.0, to.1 - from.1);
        let side = bend / 0.75 / distance(from, to).max(1.0);
        let control = |along: f64| (from.0 + along * x + side * y, from.1 + along * y - side * x);
        Self([from, control(1.0 / 3.0), control(2.0 / 3.0), to])
    }

    fn at(self, t: f64) -> Point {
        let weights =
            [(1.0 - t).powi(3), 3.0 * t * (1.0 - t).powi(2), 3.0 * t * t * (1.0 - t), t.powi(3)];
        self.0
            .iter()
            .zip(weights)
            .fold((0.0, 0.0), |sum, (p, w)| (sum.0 + w * p.0, sum.1 + w * p.1))
    }

    fn points(self) -> impl Iterator<Item = Point> {
        (0..=200).map(move |step| self.at(f64::from(step) / 200.0))
    }
}

pub fn network(network: &Network) -> Canvas {
    let mut shapes: Vec<Shape> = network.nodes.iter().map(Shape::of).collect();
    place(network, &mut shapes);
    let curves: Vec<Curve> =
        (0..network.edges.len()).map(|edge| route(network, &shapes, edge)).collect();
    let corners = shapes.iter().flat_map(|&Shape { centre: (x, y), reach, .. }| {
        [(x - reach.0, y - reach.1), (x + reach.0, y + reach.1)]
    });
    let points = corners.chain(curves.iter().flat_map(|curve| curve.points()));
    let [left, top, right, bottom] = points
        .fold([0.0_f64; 4], |[left, top, right, bottom], (x, y)| {
            [left.min(x), top.min(y), right.max(x), bottom.max(y)]
        });
    let mut canvas = Canvas::new(right - left + 2.0 * BORDER, bottom - top + 2.0 * BORDER);
    canvas.group("network", (BORDER - left, BORDER - top), |canvas| {
        draw_edges(canvas, network, &shapes, curves);
        network.nodes.iter().zip(shapes).for_each(|(node, shape)| draw(canvas, node, shape));
    });
    canvas
}

/// Marked edges go on top, and each label goes where its edge has most room.
fn draw_edges(canvas: &mut Canvas, network: &Network, shapes: &[Shape], curves: Vec<Curve>) {
    let mut edges: Vec<(&Edge, Curve)> = network.edges.iter().zip(curves).collect();
    edges.sort_by_key(|(edge, _)| edge.tone);
    for &(edge, curve) in &edges {
        let ends = [shapes[edge.from], shapes[edge.to]];
        let outside =
            curve.points().filter(|&point| ends.iter().all(|end| end.clearance(point) > 0.5));
        stroke(canvas, outside.collect(), edge.tone, !network.is_hasse_diagram);
    }
    let mut taken = shapes.to_vec();
    for (edge, curve) in edges.iter().filter(|(edge, _)| !edge.label.is_empty()) {
        let label = shortened(&edge.label);
        let reach = (text_width(&label, DETAIL) / 2.0 + 2.0, 6.5);
        let room = |&place: &Point| {
            taken.iter().map(|shape| shape.clearance(place)).fold(reach.0 + 8.0, f64::min)
        };
        let choices = [0.68, 0.32, 0.59, 0.41, 0.5].map(|t| curve.at(t));
        let centre =
            choices.into_iter().max_by(|a, b| room(a).total_cmp(&room(b))).unwrap_or_default();
        let shape = Shape { centre, reach, is_square: true };
        taken.push(shape);
        outline(canvas, shape, "#fff", "none");
        canvas.text(centre, &label, Type { size: DETAIL, ..TICK });
    }
}

/// Gives each shape its centre.
fn place(network: &Network, shapes: &mut [Shape]) {
    let most = |of: fn(&Shape) -> f64| 2.0 * shapes.iter().map(of).fold(0.0, f64::max);
    let (width, height) = (most(|shape| shape.reach.0), most(|shape| shape.reach.1));
    let (places, across, down) = if network.is_hasse_diagram {
        let places = layout::layered(shapes.len(), &network.edges);
        let [half, layers] =
            [|p: &Point| p.0, |p: &Point| -p.1].map(|of| places.iter().map(of).fold(0.5, f64::max));
        let across = (width + 14.0).max((200.0 / half).min(84.0));
        (places, across, (half * across / layers).clamp(height + 34.0, 130.0))
    } else {
        let places = layout::stressed(shapes.len(), &network.edges);
        let pairs = (0..places.len()).flat_map(|a| (0..a).map(move |b| (a, b)));
        let nearest = pairs.map(|(a, b)| distance(places[a], places[b])).fold(1.0, f64::min);
        let degree = (network.edges.len() as f64 / shapes.len() as f64).clamp(1.0, 3.0);
        let step = ((width + 26.0) / nearest.max(0.25)).max(width + STEP * degree);
        (places, step, step)
    };
    shapes.iter_mut().zip(places).for_each(|(shape, (x, y))| shape.centre = (x * across, y * down));
}

/// Edges between the same two nodes fan out, and each bends further if it would cross a third.
fn route(network: &Network, shapes: &[Shape], index: usize) -> Curve {
    let Edge { from, to, .. } = network.edges[index];
    let twins = |edges: &[Edge], ends| {
        edges.iter().filter(|edge| (edge.from, edge.to) == ends).count() as f64
    };
    let (earlier, all) =
        (twins(&network.edges[..index], (from, to)), twins(&network.edges, (from, to)));
    let (start, end) = (shapes[from].centre, shapes[to].centre);
    if from == to {
        let others = shapes.iter().filter(|other| other.centre != start);
        let push = |other: &Shape| (distance(start, other.centre).powi(-3), other.centre);
        let away = others.map(push).fold((0.0, -1e-12), |sum, (weight, at)| {
            (sum.0 + weight * (start.0 - at.0), sum.1 + weight * (start.1 - at.1))
        });
        let angle = away.1.atan2(away.0) + 1.1 * (earlier - (all - 1.0) / 2.0);
        let length = 2.2 * shapes[from].reach.0.min(40.0) + 42.0;
        let control = |turn: f64| {
            (start.0 + length * (angle + turn).cos(), start.1 + length * (angle + turn).sin())
        };
        return Curve([start, control(-0.6), control(0.6), end]);
    }
    let is_two_way = twins(&network.edges, (to, from)) > 0.0;
    let bend = 24.0 * if is_two_way { earlier + 0.6 } else { earlier - (all - 1.0) / 2.0 };
    let is_clear = |curve: &Curve| {
        let mut others = shapes.iter().enumerate().filter(|(node, _)| ![from, to].contains(node));
        others.all(|(_, other)| curve.points().step_by(5).all(|point| other.clearance(point) > 3.0))
    };
    let detours = [0.0, 10.0, -10.0, 20.0, -20.0, 32.0, -32.0, 46.0, -46.0].into_iter();
    let curves = detours
        .filter(|&detour| detour >= 0.0 || !is_two_way)
        .map(|detour| Curve::bent(start, end, bend + detour));
    curves.into_iter().find(is_clear).unwrap_or(Curve::bent(start, end, bend))
}

fn stroke(canvas: &mut Canvas, mut points: Vec<Point>, tone: Tone, has_arrow: bool) {
    let (colour, width) = if tone == Tone::Plain { ("#7d7d7d", 1.0) } else { (colour(tone), 2.4) };
    let Some(&tip) = points.last() else { return };
    if has_arrow {
        while points.len() > 1
            && points.pop_if(|&mut point| distance(point, tip) < ARROW - 1.0).is_some()
        {}
        let base = points[points.len() - 1];
        let scale = ARROW / distance(base, tip).max(1.0);
        let (x, y, half) =
            ((base.0 - tip.0) * scale, (base.1 - tip.1) * scale, 0.25 + width / 12.0);
        let corners = [(0.0, 0.0), (x - half * y, y + half * x), (x + half * y, y - half * x)];
        let corners = corners.map(|(x, y)| format!("{:.1},{:.1}", tip.0 + x, tip.1 + y)).join(" ");
        canvas.add(&format!(r#"<polygon points="{corners}" fill="{colour}"/>"#));
    }
    let (first, last) = (points[0], points[points.len() - 1]);
    let length: f64 = points.windows(2).map(|step| distance(step[0], step[1])).sum();
    let every = if length < distance(first, last) + 0.01 { points.len() } else { 6 };
    let kept: Vec<Point> = points.into_iter().step_by(every).chain([last]).collect();
    canvas.line(&kept, colour, width, "none");
}

fn outline(canvas: &mut Canvas, Shape { centre, reach, is_square }: Shape, fill: &str, edge: &str) {
    canvas.add(&format!(
        r#"<rect x="{:.1}" y="{:.1}" width="{:.1}" height="{:.1}" rx="{:.1}" fill="{fill}" stroke="{edge}" stroke-width=".9"/>"#,
        centre.0 - reach.0,
        centre.1 - reach.1,
        2.0 * reach.0,
        2.0 * reach.1,
        if is_square { 2.0 } else { reach.1 }
    ));
}

fn draw(canvas: &mut Canvas, node: &Node, mut shape: Shape) {
    if node.is_ringed {
        outline(canvas, shape, "#fff", INK);
        shape.reach = (shape.reach.0 - RING, shape.reach.1 - RING);
    }
    outline(canvas, shape, colour(node.tone), INK);
    let ((x, y), style) = (shape.centre, Type { size: LABEL, colour: ink_on(node.tone), ..TICK });
    if node.detail.is_empty() {
        canvas.text((x, y), &shortened(&node.label), style);
    } else {
        canvas.text((x, y - 7.0), &shortened(&node.label), style);
        canvas.text((x, y + 8.0), &shortened(&node.detail), Type { size: DETAIL, ..style });
    }
}

/// For the legend: an edge of this tone if there are any, or else a node.
pub fn symbol(canvas: &mut Canvas, network: &Network, tone: Tone, (x, y): Point) {
    if tone != Tone::Plain && network.edges.iter().any(|edge| edge.tone == tone) {
        let points = (0..=20).map(|step| (x + f64::from(step), y));
        stroke(canvas, points.collect(), tone, !network.is_hasse_diagram);
    } else {
        outline(
            canvas,
            Shape { centre: (x + 13.0, y), reach: (7.0, 7.0), is_square: false },
            colour(tone),
            INK,
        );
    }
}
