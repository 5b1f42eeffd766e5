//! Exact weights, as whole multiples of one fraction.

use num_integer::Integer;

use super::number::Fraction;

/// Keeps a cycle's length times the denominator within 128 bits.
pub const MAX_DENOMINATOR: i128 = 10_i128.pow(30);
/// No weight is this, since it has no absolute value.
const NONE: i128 = i128::MIN;

/// What has a weight.
#[derive(Clone, Copy)]
pub(super) enum Weighed {
    Vertex(u32),
    Edge(usize),
}

/// The file's weights times [`denominator`](Self::denominator).
#[derive(Debug, Default)]
pub struct Weights {
    /// These end with the last that has a weight.
    vertices: Vec<i128>,
    edges: Vec<i128>,
    denominator: Option<i128>,
    /// The greatest absolute value, and its line.
    pub largest: (i128, usize),
    /// The first edge that was added with no weight, and its line.
    pub first_bare_edge: Option<(usize, usize)>,
}

impl Weights {
    pub fn of_vertex(&self, vertex: usize) -> Option<i128> {
        self.vertices.get(vertex).copied().filter(|&weight| weight != NONE)
    }

    pub fn of_edge(&self, edge: usize) -> Option<i128> {
        self.edges.get(edge).copied().filter(|&weight| weight != NONE)
    }

    pub fn are_on_vertices(&self) -> bool {
        !self.vertices.is_empty()
    }

    pub fn are_on_edges(&self) -> bool {
        !self.edges.is_empty()
    }

    pub fn denominator(&self) -> i128 {
        self.denominator.unwrap_or(1)
    }

    /// Fails if the weights no longer fit in 128 bits.
    pub(super) fn set(&mut self, what: Weighed, weight: Fraction, line: usize) -> Option<()> {
        let scaled = self.scale(weight)?;
        if scaled.checked_abs()? > self.largest.0 {
            self.largest = (scaled.abs(), line);
        }
        let (list, index) = match what {
            Weighed::Vertex(vertex) => (&mut self.vertices, vertex as usize),
            Weighed::Edge(edge) => (&mut self.edges, edge),
        };
        list.resize(list.len().max(index + 1), NONE);
        list[index] = scaled;
        Some(())
    }

    fn scale(&mut self, weight: Fraction) -> Option<i128> {
        let before = self.denominator();
        if before == 1 && weight.is_integer() {
            return Some(*weight.numer());
        }
        let factor = weight.denom() / weight.denom().gcd(&before);
        let denominator = before.checked_mul(factor).filter(|&d| d <= MAX_DENOMINATOR)?;
        if factor > 1 {
            self.largest.0 = self.largest.0.checked_mul(factor)?;
            let all = self.vertices.iter_mut().chain(&mut self.edges);
            all.filter(|weight| **weight != NONE).for_each(|weight| *weight *= factor);
            self.denominator = Some(denominator);
        }
        weight.numer().checked_mul(denominator / weight.denom())
    }

    /// Repeats the weight of each edge as often as `copies` says.
    pub(super) fn repeat_edges(&mut self, copies: impl Iterator<Item = usize>) {
        let repeated = |(&weight, copies)| std::iter::repeat_n(weight, copies);
        self.edges = self.edges.iter().zip(copies).flat_map(repeated).collect();
    }
}
