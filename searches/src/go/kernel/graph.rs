//! Every position of a board, and the moves between them.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use crate::go::rules::{BLACK, Board, EMPTY, Position};

/// The number of a position.
pub type Id = u32;

/// A list of positions for each position.
pub struct Lists {
    starts: Vec<u32>,
    items: Vec<Id>,
}

impl Lists {
    fn new(count: usize, mut pairs: Vec<(Id, Id)>) -> Self {
        pairs.sort_by_key(|pair| pair.0);
        let start = |id| pairs.partition_point(|pair| pair.0 < id) as u32;
        let starts = (0..=count as Id).map(start).collect();
        Self { starts, items: pairs.into_iter().map(|pair| pair.1).collect() }
    }

    #[inline]
    pub fn of(&self, id: Id) -> &[Id] {
        &self.items[self.starts[id as usize] as usize..self.starts[id as usize + 1] as usize]
    }
}

pub struct Graph {
    positions: IndexSet<Position, FxBuildHasher>,
    scores: Vec<i8>,
    /// For each colour, where its moves lead, how many there are, and where they come from.
    pub(super) next: [Lists; 2],
    pub(super) moves: [Vec<u8>; 2],
    pub(super) previous: [Lists; 2],
}

impl Graph {
    pub fn new(board: Board) -> Self {
        let (mut positions, mut scores) = (IndexSet::from_iter([EMPTY]), Vec::new());
        let mut pairs = [Vec::new(), Vec::new()];
        while let Some(&position) = positions.get_index(scores.len()) {
            for (colour, pairs) in pairs.iter_mut().enumerate() {
                for next in
                    (0..board.points()).filter_map(|point| board.play(position, colour, point))
                {
                    pairs.push((scores.len() as Id, positions.insert_full(next).0 as Id));
                }
            }
            scores.push(board.score(position) as i8);
        }
        let count = scores.len();
        let reversed = |pairs: &Vec<(Id, Id)>| pairs.iter().map(|&(from, to)| (to, from)).collect();
        let previous = pairs.each_ref().map(|pairs| Lists::new(count, reversed(pairs)));
        let next = pairs.map(|pairs| Lists::new(count, pairs));
        let moves = next
            .each_ref()
            .map(|next| (0..count as Id).map(|id| next.of(id).len() as u8).collect());
        Self { positions, scores, next, moves, previous }
    }

    pub fn size(&self) -> usize {
        self.scores.len()
    }

    pub fn id(&self, position: Position) -> Id {
        self.positions.get_index_of(&position).expect("play reaches the position") as Id
    }

    #[inline]
    pub fn suits(&self, id: Id, colour: usize, target: i32) -> bool {
        (i32::from(self.scores[id as usize]) >= target) == (colour == BLACK)
    }
}
