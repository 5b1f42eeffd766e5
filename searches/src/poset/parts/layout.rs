//! Cutting a poset's ranks into slabs, and gathering the slabs into pieces and stages.
//!
//! A slab is all the down-sets that agree on the first elements, where few enough do. The moves
//! from a slab lead to slabs that have taken only some of the elements that it has taken.
//!
//! A few marked elements sort the slabs into cells, by which of them a slab has taken. A move stays
//! in its cell or leads to one that has taken fewer, so that number is the cell's stage. Marking
//! elements that about halve the cells gives wide stages, and only about log2(cells) of them. A piece is
//! some cells of one stage: its values are one block.

use std::cmp::Reverse;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::poset::kernel::{NodeId, Ranks};

/// Which element is marked to split a cell.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Marking {
    /// The one that halves it best. Stored jobs may have this.
    #[default]
    Even,
    /// The first that leaves three tenths on each side. Nearly every slab has decided an early
    /// element, so there are fewer cells, and each reads from fewer others.
    Early,
}

impl Marking {
    pub fn is_even(&self) -> bool {
        *self == Self::Even
    }

    /// Halves of a cell of this size count as equal if they differ by no more.
    fn tolerance(self, size: u64) -> u64 {
        if self.is_even() { 0 } else { size / 5 * 2 }
    }

    /// Small cells are gathered into pieces of up to this size.
    fn gathered(self, piece_size: u32) -> usize {
        piece_size as usize / if self.is_even() { 2 } else { 8 }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Slab {
    /// The rank of its first down-set.
    pub rank: u64,
    pub node: NodeId,
    pub size: u32,
    pub piece: u32,
    /// Where it starts in its piece.
    pub offset: u32,
}

#[derive(Clone, Debug, Default)]
pub struct Piece {
    /// In an order in which they can be solved.
    pub slabs: Vec<u32>,
    pub size: usize,
    /// A bit for each of the first marked elements that its first cell has taken.
    pub marks: u32,
}

pub struct Layout {
    /// In order of rank.
    pub slabs: Vec<Slab>,
    /// In order of stage. The first stage has one piece.
    pub pieces: Vec<Piece>,
    pub stages: Vec<Range<usize>>,
}

/// For each element, the runs of slabs that have taken it.
type Takers = Vec<Vec<Range<u32>>>;

impl Layout {
    /// Slabs and pieces of at most these sizes, with `1 <= slab_size <= piece_size`.
    pub fn new(
        ranks: &Ranks,
        elements: usize,
        slab_size: u32,
        piece_size: u32,
        marking: Marking,
    ) -> Self {
        let (mut slabs, takers) = cut(ranks, elements, slab_size);
        let mut cells = sort_into_cells(&slabs, &takers, piece_size, marking);
        cells.sort_by_key(|(stage, _)| *stage);
        let (mut pieces, mut stages) = (Vec::<Piece>::new(), Vec::new());
        for cells in cells.chunk_by(|a, b| a.0 == b.0) {
            let first = pieces.len();
            for (_, cell) in cells {
                match pieces[first..].last_mut() {
                    Some(piece) if piece.size + cell.size <= marking.gathered(piece_size) => {
                        piece.slabs.extend(&cell.slabs);
                        piece.size += cell.size;
                    }
                    _ => pieces.push(cell.clone()),
                }
            }
            // Small pieces come last, so that workers end a stage together.
            pieces[first..].sort_by_key(|piece| Reverse(piece.size));
            stages.push(first..pieces.len());
        }
        for (number, piece) in (0..).zip(&pieces) {
            let mut offset = 0;
            for &index in &piece.slabs {
                let slab = &mut slabs[index as usize];
                (slab.piece, slab.offset) = (number, offset);
                offset += slab.size;
            }
        }
        Self { slabs, pieces, stages }
    }

    /// The piece that holds a rank, and its offset there.
    #[inline]
    pub fn locate(&self, rank: u64) -> (u32, usize) {
        let slab = self.slabs[self.slabs.partition_point(|slab| slab.rank <= rank) - 1];
        (slab.piece, slab.offset as usize + (rank - slab.rank) as usize)
    }
}

fn cut(ranks: &Ranks, elements: usize, slab_size: u32) -> (Vec<Slab>, Takers) {
    enum Step {
        Visit(NodeId),
        Take(usize),
        Release(usize),
    }
    let (mut slabs, mut takers): (Vec<Slab>, Takers) = (Vec::new(), vec![Vec::new(); elements]);
    let (mut steps, mut rank) = (vec![Step::Visit(Ranks::ROOT)], 0);
    while let Some(step) = steps.pop() {
        let next = slabs.len() as u32;
        match step {
            Step::Take(element) => takers[element].push(next..next),
            Step::Release(element) => {
                takers[element].last_mut().into_iter().for_each(|run| run.end = next);
            }
            Step::Visit(id) => {
                let node = ranks.node(id);
                if node.size <= slab_size.into() {
                    let size = node.size as u32;
                    slabs.push(Slab { rank, node: id, size, piece: 0, offset: 0 });
                    rank += node.size;
                } else {
                    let first = node.first as usize;
                    steps.extend([Step::Release(first), Step::Visit(node.with)]);
                    steps.extend([Step::Take(first), Step::Visit(node.without)]);
                }
            }
        }
    }
    (slabs, takers)
}

#[derive(Clone, Copy)]
struct Cell {
    stage: u32,
    marks: u32,
    size: u64,
}

/// Marks an element that splits the largest cell, until none is over `most`. Returns each cell with
/// how many marked elements it has taken.
fn sort_into_cells(
    slabs: &[Slab],
    takers: &Takers,
    most: u32,
    marking: Marking,
) -> Vec<(u32, Piece)> {
    let mut cell_of = vec![0; slabs.len()];
    let size = slabs.iter().map(|slab| u64::from(slab.size)).sum();
    let (mut cells, mut mark) = (vec![Cell { stage: 0, marks: 0, size }], 1_u32);
    while let Some((largest, &Cell { size, .. })) =
        cells.iter().enumerate().max_by_key(|(_, cell)| cell.size)
        && size > most.into()
    {
        let mut before = vec![0];
        before.extend(slabs.iter().zip(&cell_of).scan(0, |sum, (slab, &cell)| {
            *sum += if cell == largest { u64::from(slab.size) } else { 0 };
            Some(*sum)
        }));
        let weight = |run: &Range<u32>| before[run.end as usize] - before[run.start as usize];
        let imbalance = |runs: &&Vec<_>| {
            size.abs_diff(2 * runs.iter().map(weight).sum::<u64>()).max(marking.tolerance(size))
        };
        let mut is_taker = vec![false; slabs.len()];
        for run in takers.iter().min_by_key(imbalance).into_iter().flatten() {
            is_taker[run.start as usize..run.end as usize].fill(true);
        }
        let (mut halves, mut finer) = (vec![[None; 2]; cells.len()], Vec::new());
        for ((slab, cell), is_taker) in slabs.iter().zip(&mut cell_of).zip(is_taker) {
            *cell = *halves[*cell][usize::from(is_taker)].get_or_insert_with(|| {
                let (Cell { stage, marks, .. }, taken) = (cells[*cell], u32::from(is_taker));
                finer.push(Cell { stage: stage + taken, marks: marks | (taken * mark), size: 0 });
                finer.len() - 1
            });
            finer[*cell].size += u64::from(slab.size);
        }
        (cells, mark) = (finer, mark << 1);
    }
    let empty = |Cell { stage, marks, size }| {
        (stage, Piece { slabs: Vec::new(), size: size as usize, marks })
    };
    let mut cells: Vec<(u32, Piece)> = cells.into_iter().map(empty).collect();
    (0..).zip(cell_of).for_each(|(slab, cell)| cells[cell].1.slabs.push(slab));
    cells
}
