//! Where the moves within and between nodes lead, worked out when first needed.

use rustc_hash::FxHashMap;

use super::{DECIDED, NodeId, Ranks};

/// The most down-sets in a leaf. A byte can name each of them, and one more for padding.
pub const LEAF: u64 = 255;
/// The tables start again once they take this much.
pub const MOST_BYTES: usize = 96 << 20;

/// Takes each down-set of a node to its intersection with the open elements of a node within it.
#[derive(Clone, Copy, Debug)]
pub enum Map {
    Same {
        size: u32,
    },
    Constant {
        size: u32,
    },
    Table {
        start: u32,
        size: u32,
    },
    /// The place of its [`Halves`].
    Split(u32),
}

/// The maps of the down-sets without and with a node's first element.
#[derive(Clone, Copy, Debug)]
pub struct Halves {
    pub without: Map,
    pub with: Map,
    /// Where the second half starts, and where its images do.
    pub skipped: u32,
    pub images_skipped: u32,
}

/// A down-set of a leaf and seven of its options, padded with [`LEAF`].
pub type Step = [u8; 8];

#[derive(Default)]
pub struct Maps {
    known: FxHashMap<(NodeId, NodeId), Map>,
    pub halves: Vec<Halves>,
    pub tables: Vec<u8>,
    leaves: FxHashMap<NodeId, (u32, u32)>,
    steps: Vec<Step>,
    options: Vec<Vec<u8>>,
}

impl Maps {
    pub fn bytes(&self) -> usize {
        32 * (self.known.len() + self.halves.len()) + self.tables.len() + 8 * self.steps.len()
    }

    pub fn map(&mut self, ranks: &Ranks, from: NodeId, to: NodeId) -> Map {
        let (node, image) = (ranks.node(from), ranks.node(to));
        let size = node.size as u32;
        if from == to {
            return Map::Same { size };
        } else if to == DECIDED {
            return Map::Constant { size };
        } else if let Some(&map) = self.known.get(&(from, to)) {
            return map;
        }
        let (without, with, images_skipped) = if node.first == image.first {
            (image.without, image.with, image.skipped as u32)
        } else {
            (to, to, 0)
        };
        let without = self.map(ranks, node.without, without);
        let with = self.map(ranks, node.with, with);
        let map = if node.size <= LEAF {
            let start = self.tables.len() as u32;
            self.append(without, 0);
            self.append(with, images_skipped as u8);
            Map::Table { start, size }
        } else {
            let skipped = node.skipped as u32;
            self.halves.push(Halves { without, with, skipped, images_skipped });
            Map::Split(self.halves.len() as u32 - 1)
        };
        self.known.insert((from, to), map);
        map
    }

    fn append(&mut self, map: Map, offset: u8) {
        let end = self.tables.len();
        match map {
            Map::Same { size } => self.tables.extend(0..size as u8),
            Map::Constant { size } => self.tables.resize(end + size as usize, 0),
            Map::Table { start, size } => {
                self.tables.extend_from_within(start as usize..(start + size) as usize);
            }
            Map::Split(_) => unreachable!("the halves of a leaf are leaves"),
        }
        self.tables[end..].iter_mut().for_each(|image| *image += offset);
    }

    /// Every move within a leaf. Down-sets come by size, so a step seldom waits for the last.
    pub fn steps(&mut self, ranks: &Ranks, leaf: NodeId) -> &[Step] {
        let (start, end) = match self.leaves.get(&leaf) {
            Some(&known) => known,
            None => self.list_steps(ranks, leaf),
        };
        &self.steps[start as usize..end as usize]
    }

    fn list_steps(&mut self, ranks: &Ranks, leaf: NodeId) -> (u32, u32) {
        let size = ranks.node(leaf).size as usize;
        self.options.resize(LEAF as usize, Vec::new());
        self.options[..size].iter_mut().for_each(Vec::clear);
        self.list_options(ranks, leaf, 0);
        let mut by_size: Vec<u8> = (0..size as u8).collect();
        by_size.sort_by_key(|&index| self.options[usize::from(index)].len());
        let start = self.steps.len() as u32;
        for index in by_size {
            let options = &self.options[usize::from(index)];
            for options in options.chunks(7).chain(options.is_empty().then_some(&[][..])) {
                let mut step = [LEAF as u8; 8];
                step[0] = index;
                step[1..=options.len()].copy_from_slice(options);
                self.steps.push(step);
            }
        }
        let listed = (start, self.steps.len() as u32);
        self.leaves.insert(leaf, listed);
        listed
    }

    fn list_options(&mut self, ranks: &Ranks, mut id: NodeId, mut offset: u8) {
        while id != DECIDED {
            let node = ranks.node(id);
            self.list_options(ranks, node.without, offset);
            let map = self.map(ranks, node.with, node.without);
            let end = self.tables.len();
            self.append(map, offset);
            (id, offset) = (node.with, offset + node.skipped as u8);
            let lists = self.options[offset.into()..].iter_mut();
            lists.zip(self.tables.drain(end..)).for_each(|(list, option)| list.push(option));
        }
    }
}
