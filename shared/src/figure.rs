//! What a search says to draw. The engine chooses the layout, the colours and the type.

/// One picture of a job's results.
#[derive(Clone, Debug, PartialEq)]
pub struct Figure {
    /// What it shows, in a line.
    pub title: String,
    /// The picture.
    pub drawing: Drawing,
    /// What each tone that the picture uses stands for. An entry may end in a power, as `2^{m}`.
    pub legend: Vec<(Tone, String)>,
    /// How to read it, or what it leaves out. It may be empty.
    pub note: String,
}

/// The kinds of picture.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Drawing {
    /// Points and curves on two axes.
    Chart(Chart),
    /// A count for each of some labels.
    Bars(Bars),
    /// A grid of coloured cells.
    Matrix(Matrix),
    /// Nodes joined by edges.
    Network(Network),
    /// A grid whose colours follow a number.
    HeatMap(HeatMap),
    /// Positions, each beside its thermograph.
    Thermographs(Vec<Thermograph>),
}

/// The part that a mark plays, which gives it its colour.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Tone {
    /// Nothing special.
    #[default]
    Plain,
    /// The main thing shown.
    First,
    /// What contrasts with it.
    Second,
    /// A third class.
    Third,
    /// A fourth.
    Fourth,
    /// A fifth.
    Fifth,
    /// What is unknown or set aside.
    Muted,
}

/// Points and curves on two axes. The horizontal one counts in whole numbers.
#[derive(Clone, Debug, PartialEq)]
pub struct Chart {
    /// The name of the horizontal axis.
    pub x_label: String,
    /// The name of the vertical axis.
    pub y_label: String,
    /// Whether the vertical axis is logarithmic.
    pub is_logarithmic: bool,
    /// Later ones are drawn on top.
    pub series: Vec<Series>,
}

/// Some points of a [`Chart`].
#[derive(Clone, Debug, PartialEq)]
pub struct Series {
    /// Its colour.
    pub tone: Tone,
    /// Whether to draw a curve through the points in place of the points.
    pub is_curve: bool,
    /// Each as (x, y).
    pub points: Vec<(f64, f64)>,
}

/// A count for each of some labels.
#[derive(Clone, Debug, PartialEq)]
pub struct Bars {
    /// What the labels are.
    pub x_label: String,
    /// What is counted.
    pub y_label: String,
    /// From left to right.
    pub bars: Vec<(String, u64, Tone)>,
}

/// A grid of coloured cells.
#[derive(Clone, Debug, PartialEq)]
pub struct Matrix {
    /// What the columns are.
    pub x_label: String,
    /// What the rows are.
    pub y_label: String,
    /// The name of each column, from the left.
    pub columns: Vec<String>,
    /// The name of each row, from the top.
    pub rows: Vec<String>,
    /// Row by row, each with a few short lines of text or none.
    pub cells: Vec<(Tone, Vec<String>)>,
}

/// A grid whose colours follow a number.
#[derive(Clone, Debug, PartialEq)]
pub struct HeatMap {
    /// The cells. One with no shade has its tone.
    pub matrix: Matrix,
    /// For each cell, from 0 to 1.
    pub shades: Vec<Option<f64>>,
    /// What the shades 0 and 1 stand for.
    pub ends: [String; 2],
}

/// Nodes joined by edges.
#[derive(Clone, Debug, PartialEq)]
pub struct Network {
    /// Whether it is a Hasse diagram, whose edges go upward without arrows and form no cycle.
    pub is_hasse_diagram: bool,
    /// Edges name these by their index.
    pub nodes: Vec<Node>,
    /// Loops and parallel edges are allowed.
    pub edges: Vec<Edge>,
}

/// One node of a [`Network`].
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Node {
    /// Its name.
    pub label: String,
    /// A second line, such as its value. It may be empty.
    pub detail: String,
    /// Its colour.
    pub tone: Tone,
    /// Whether its corners are square.
    pub is_square: bool,
    /// Whether it has a second outline.
    pub is_ringed: bool,
}

/// One edge of a [`Network`].
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Edge {
    /// Where it starts.
    pub from: usize,
    /// Where it ends.
    pub to: usize,
    /// Such as its weight. It may be empty.
    pub label: String,
    /// Its colour.
    pub tone: Tone,
}

/// A position on squares, with its thermograph.
#[derive(Clone, Debug, PartialEq)]
pub struct Thermograph {
    /// A few words above it.
    pub caption: String,
    /// Row by row from the top, whether each square is part of the position.
    pub squares: Vec<Vec<bool>>,
    /// Left's and Right's, as (value, temperature) from the base to the foot of the mast.
    pub walls: [Vec<(f64, f64)>; 2],
}

/// A position of a game that is played on squares.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Playboard {
    /// The position, as the search reads and writes it.
    pub position: String,
    /// Who wins, in a sentence or two.
    pub verdict: String,
    /// Row by row, from the top left. Rows may differ in length.
    pub squares: Vec<Vec<Square>>,
}

/// One square of a [`Playboard`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Square {
    /// A few characters to show on it.
    pub text: String,
    /// The position after playing here, if that is a move.
    pub leads_to: Option<String>,
    /// Whether that move wins.
    pub wins: bool,
}
