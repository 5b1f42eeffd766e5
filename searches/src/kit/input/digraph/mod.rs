//! Reading labelled digraphs, as people and their tools write them.
//!
//! `format` recognises a file by its content, and that format's module fills a `draft`. `labels` gives
//! columns and attributes the same meaning in all of them.

mod digraph6;
mod dimacs;
mod dot;
mod draft;
mod format;
mod gml;
mod graphml;
mod labels;
mod matrix_market;
mod names;
mod nested;
mod number;
mod pgsolver;
mod problem;
mod report;
mod rows;
mod weights;

use self::draft::Draft;
pub use self::format::Format;
pub use self::names::Names;
pub use self::problem::Problem;
pub use self::report::Report;
pub use self::weights::{MAX_DENOMINATOR, Weights};

pub const MAX_VERTICES: usize = 4_000_000;
pub const MAX_EDGES: usize = 16_000_000;

pub type Mistake = super::Mistake<Problem>;

/// What a file says. Vertices and edges are in its order.
#[derive(Debug, Default)]
pub struct Digraph {
    /// The code of one that comes from a digraph6 stream.
    pub code: Option<String>,
    pub names: Names,
    pub vertices: Vec<Vertex>,
    /// An undirected edge is here twice, once each way.
    pub edges: Vec<(u32, u32)>,
    pub weights: Weights,
    pub start: Option<u32>,
    /// The columns and attributes that hold numbers, and were not taken for weights.
    pub unused: Vec<String>,
    /// Whether the vertices are drawn in several shapes, as owners often are.
    pub has_shapes: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Vertex {
    pub owner: Option<Owner>,
    /// Where it first appears.
    pub line: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Owner {
    Max,
    Min,
}

/// What the digraph is for. This settles lines such as `a -> b 3`, where `b 3` may be a name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    /// An edge leads from an element to one above it. Weights and owners are not read.
    Order,
    /// It may have weights.
    Graph,
    /// It must have weights.
    WeightedGraph,
}

/// How to read files, and what the user should be told about them.
pub struct Reader {
    pub purpose: Purpose,
    pub most_vertices: usize,
    pub format: Option<Format>,
    /// The name of a column or an attribute, or the number of a column.
    pub weight_column: Option<String>,
    pub report: Report,
}

impl Reader {
    pub fn new(purpose: Purpose, format: Option<Format>) -> Self {
        let report = Report::default();
        Self { purpose, most_vertices: MAX_VERTICES, format, weight_column: None, report }
    }

    /// Passes on each digraph in `text`. Only digraph6 holds several.
    pub fn read<P: From<Problem>>(
        &mut self,
        text: String,
        mut each: impl FnMut(Digraph, &mut Report) -> Result<(), super::Mistake<P>>,
    ) -> Result<(), super::Mistake<P>> {
        let widened = |Mistake { line, problem }| super::Mistake { line, problem: problem.into() };
        let format = self.format.map_or_else(|| Format::of(&text), Ok).map_err(widened)?;
        let read = match format {
            Format::Digraph6 => {
                return lines(&text).try_for_each(|(line, code)| {
                    let graph = self.draw(format, |draft| digraph6::read(line, code, draft));
                    each(graph.map_err(widened)?, &mut self.report)
                });
            }
            Format::Edges | Format::Csv => rows::read,
            Format::Dimacs => dimacs::read,
            Format::Dot => dot::read,
            Format::Gml => gml::read,
            Format::Graphml => graphml::read,
            Format::Json => nested::json::read,
            Format::MatrixMarket => matrix_market::read,
            Format::Pairs => nested::printed::read,
            Format::Pgsolver => pgsolver::read,
        };
        let graph = self.draw(format, |draft| read(&text, draft));
        drop(text);
        each(graph.map_err(widened)?, &mut self.report)
    }

    /// Says on stderr what the file or folder with this name was read as.
    pub fn tell(&self, name: &str) {
        self.report.lines(name, self.purpose).iter().for_each(|line| tracing::warn!("{line}"));
    }

    fn draw(
        &mut self,
        format: Format,
        fill: impl FnOnce(&mut Draft) -> Result<(), Mistake>,
    ) -> Result<Digraph, Mistake> {
        let mut draft = Draft::new(self, format);
        fill(&mut draft)?;
        draft.finish()
    }
}

/// The lines that are neither blank nor comments, trimmed, with their numbers.
fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> + Clone {
    let numbered = (1..).zip(text.lines().map(str::trim));
    numbered.filter(|(_, line)| !is_remark(line))
}

fn is_remark(line: &str) -> bool {
    line.is_empty()
        || line.starts_with(['#', '%'])
        || line.starts_with("//")
        || line.starts_with("```")
}

/// `text` from its first line that is no remark.
fn below_remarks(text: &str) -> &str {
    lines(text).next().map_or("", |(_, line)| &text[offset_in(text, line)..])
}

/// Where a slice of `text` starts.
fn offset_in(text: &str, slice: &str) -> usize {
    slice.as_ptr().addr() - text.as_ptr().addr()
}

/// Finds the lines of places in a text. Going through them in order takes linear time.
struct LineFinder<'a> {
    text: &'a [u8],
    offset: usize,
    line: usize,
}

impl<'a> LineFinder<'a> {
    fn new(text: &'a str) -> Self {
        Self { text: text.as_bytes(), offset: 0, line: 1 }
    }

    fn line_at(&mut self, offset: usize) -> usize {
        let offset = offset.min(self.text.len());
        if offset < self.offset {
            (self.offset, self.line) = (0, 1);
        }
        self.line += self.text[self.offset..offset].iter().filter(|&&byte| byte == b'\n').count();
        self.offset = offset;
        self.line
    }
}
