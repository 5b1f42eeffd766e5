//! A graph while its file is being read. Every format ends up here.

use std::collections::{BTreeSet, HashMap};

use num_integer::Integer;

use super::number::NotAWeight;
use super::{Mistake, Problem, number};
use crate::cycle::rules::{
    Fraction, Graph, MAX_DENOMINATOR, MAX_EDGES, MAX_VERTICES, Names, Player,
};
use crate::kit::wording::quote;

#[derive(Default)]
pub struct Draft {
    /// The line being read, from 1.
    pub line: usize,
    pub names: Names,
    pub vertices: Vec<Vertex>,
    pub edges: Vec<(u32, u32, i128)>,
    pub start: Option<u32>,
    pub notes: BTreeSet<String>,
    index: HashMap<String, u32>,
    /// Weights are kept as multiples of one over this, once there are any.
    denominator: Option<i128>,
    /// The lines of the first edge with no weight and with one, and of the largest weight.
    unweighted_edge: Option<usize>,
    weighted_edge: Option<usize>,
    largest: (i128, usize),
}

#[derive(Clone, Copy, Default)]
pub struct Vertex {
    /// Paid by each move that leaves it.
    pub weight: Option<i128>,
    pub owner: Option<Player>,
    /// Where it first appears.
    pub line: usize,
}

impl Draft {
    pub fn mistake(&self, problem: Problem) -> Mistake {
        Mistake::on(self.line, problem)
    }

    pub fn note(&mut self, note: impl Into<String>) {
        self.notes.insert(note.into());
    }

    /// Declares `count` vertices that are named by numbers.
    pub fn count_vertices(&mut self, first: u32, count: usize) -> Result<(), Mistake> {
        if count > MAX_VERTICES {
            return Err(self.mistake(Problem::TooLarge));
        }
        self.names = Names::CountedFrom(first);
        self.vertices.resize(count, Vertex { line: self.line, ..Vertex::default() });
        Ok(())
    }

    pub fn has_vertex(&self, name: &str) -> bool {
        self.index.contains_key(name)
    }

    /// The vertex of this name, which is added if it is new.
    pub fn vertex(&mut self, name: &str) -> Result<u32, Mistake> {
        if let Some(&known) = self.index.get(name) {
            return Ok(known);
        }
        let vertex = self.vertices.len();
        self.count_vertices(0, vertex + 1)?;
        self.index.insert(name.to_owned(), vertex as u32);
        Ok(vertex as u32)
    }

    pub fn edge(&mut self, from: u32, to: u32, weight: Option<&str>) -> Result<(), Mistake> {
        if self.edges.len() == MAX_EDGES {
            return Err(self.mistake(Problem::TooLarge));
        }
        let first =
            if weight.is_some() { &mut self.weighted_edge } else { &mut self.unweighted_edge };
        first.get_or_insert(self.line);
        let weight = weight.map_or(Ok(0), |text| self.scaled(text))?;
        self.edges.push((from, to, weight));
        Ok(())
    }

    pub fn weigh_vertex(&mut self, vertex: u32, weight: &str) -> Result<(), Mistake> {
        self.vertices[vertex as usize].weight = Some(self.scaled(weight)?);
        Ok(())
    }

    /// Returns the owner that the vertex had before, if that was another.
    pub fn own(&mut self, vertex: u32, owner: &str) -> Result<Option<Player>, Mistake> {
        let owner = match owner {
            _ if owner == "0" || owner.eq_ignore_ascii_case("max") => Player::Max,
            _ if owner == "1" || owner.eq_ignore_ascii_case("min") => Player::Min,
            _ => return Err(self.mistake(Problem::Owner(quote(owner)))),
        };
        Ok(self.vertices[vertex as usize].owner.replace(owner).filter(|&before| before != owner))
    }

    pub fn has_weights(&self) -> bool {
        self.denominator.is_some()
    }

    fn scaled(&mut self, text: &str) -> Result<i128, Mistake> {
        let scaled = number::weight(text).and_then(|w| self.scale(w).ok_or(NotAWeight::TooLong));
        scaled.map_err(|why| match why {
            NotAWeight::Malformed => self.mistake(Problem::Weight(quote(text))),
            NotAWeight::TooLong => self.mistake(Problem::Precision),
        })
    }

    fn scale(&mut self, weight: Fraction) -> Option<i128> {
        let denominator = *self.denominator.get_or_insert(1);
        let mut scaled = *weight.numer();
        if denominator != 1 || !weight.is_integer() {
            let factor = weight.denom() / weight.denom().gcd(&denominator);
            let denominator = denominator.checked_mul(factor).filter(|&d| d <= MAX_DENOMINATOR)?;
            if factor > 1 {
                self.largest.0 = self.largest.0.checked_mul(factor)?;
                self.edges.iter_mut().for_each(|edge| edge.2 *= factor);
                self.vertices.iter_mut().flat_map(|v| &mut v.weight).for_each(|w| *w *= factor);
                self.denominator = Some(denominator);
            }
            scaled = scaled.checked_mul(denominator / weight.denom())?;
        }
        if scaled.checked_abs()? > self.largest.0 {
            self.largest = (scaled.abs(), self.line);
        }
        Some(scaled)
    }

    /// Refuses weights or owners that are given only in part, and weights too large to add up.
    pub fn check(&mut self) -> Result<(), Mistake> {
        let at = |line: usize, problem| Err(Mistake::on(line, problem));
        if self.vertices.is_empty() {
            return Err(Mistake { line: None, problem: Problem::Empty });
        }
        if !self.index.is_empty() {
            let mut names = vec![String::new(); self.vertices.len()];
            self.index.drain().for_each(|(name, vertex)| names[vertex as usize] = name);
            self.names = Names::Listed(names);
        }
        let lacking = |has: fn(&Vertex) -> bool| {
            let vertex = self.vertices.iter().position(|vertex| !has(vertex))?;
            let found = (self.vertices[vertex].line, quote(&self.names.of(vertex)));
            self.vertices.iter().any(has).then_some(found)
        };
        if let Some((line, name)) = lacking(|vertex| vertex.owner.is_some()) {
            return at(line, Problem::NoOwner(name));
        }
        if let Some((line, name)) = lacking(|vertex| vertex.weight.is_some()) {
            return at(line, Problem::NoVertexWeight(name));
        }
        if let (Some(line), Some(_)) = (self.unweighted_edge, self.weighted_edge) {
            return at(line, Problem::NoWeight);
        }
        // An edge may get its vertex's weight as well as its own.
        if self.largest.0 > Graph::weight_limit(self.vertices.len()) / 2 {
            return at(self.largest.1, Problem::Precision);
        }
        if self.weighted_edge.is_some() && self.vertices[0].weight.is_some() {
            self.note(
                "both vertices and edges have weights, so a move pays its edge's and its source's",
            );
        }
        Ok(())
    }

    /// The mistake of having no weights where they are needed.
    pub fn no_weights(&self) -> Mistake {
        Mistake { line: self.unweighted_edge, problem: Problem::NoWeights }
    }

    pub fn dead_ends(&self) -> Vec<u32> {
        let mut has_move = vec![false; self.vertices.len()];
        self.edges.iter().for_each(|edge| has_move[edge.0 as usize] = true);
        (0..has_move.len() as u32).filter(|&vertex| !has_move[vertex as usize]).collect()
    }

    /// The graph, with a loop added at each of `looped`.
    pub fn into_graph(mut self, looped: &[u32]) -> Graph {
        self.edges.extend(looped.iter().map(|&vertex| (vertex, vertex, 0)));
        for (from, _, weight) in &mut self.edges {
            *weight += self.vertices[*from as usize].weight.unwrap_or(0);
        }
        let graph = Graph::new(self.vertices.len(), &self.edges);
        Graph {
            names: self.names,
            start: self.start.unwrap_or(0),
            owners: self.vertices.iter().filter_map(|vertex| vertex.owner).collect(),
            denominator: self.denominator.unwrap_or(1),
            added_loops: looped.iter().map(|&vertex| graph.first_edge[vertex as usize]).collect(),
            ..graph
        }
    }
}
