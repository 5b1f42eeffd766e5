//! Families of sets in which some moves are settled and the others are free.

/// The sets that have every `chosen` move, any of the `open` ones, and no other. Bit s - 1 stands
/// for the move s. The largest move is chosen.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cube {
    pub chosen: u64,
    pub open: u64,
}

impl Cube {
    /// Every set with this largest move, which is from 1 to 64.
    pub fn with_max_move(max_move: u32) -> Self {
        let chosen = 1 << (max_move - 1);
        Self { chosen, open: chosen - 1 }
    }

    pub fn max_move(self) -> u32 {
        u64::BITS - self.chosen.leading_zeros()
    }

    /// How many sets it has.
    pub fn size(self) -> u64 {
        1 << self.open.count_ones()
    }

    /// Its sets, in ascending order of the sum of 2^s.
    pub fn sets(self) -> impl Iterator<Item = u64> {
        let next = move |&subset: &u64| {
            (subset != self.open).then(|| subset.wrapping_sub(self.open) & self.open)
        };
        std::iter::successors(Some(0), next).map(move |subset| self.chosen | subset)
    }

    /// One of the 2^`cuts` equal cubes that make up this one: the low bits of `path` say whether to
    /// choose or drop each of `cuts` open moves.
    ///
    /// The moves are taken in the order in which they come to matter, so these are branches that
    /// the kernel would take anyway, and splitting adds no work.
    pub fn piece(mut self, cuts: u32, path: u64) -> Self {
        // Bit s - 1 says that the move s leads from the current heap to a P-position.
        let mut winning = 0_u64;
        let mut heaps_left = 8 * self.max_move();
        for cut in 0..cuts {
            while heaps_left > 0 && (winning & self.chosen != 0 || winning & self.open == 0) {
                winning = winning << 1 | u64::from(winning & self.chosen == 0);
                heaps_left -= 1;
            }
            let candidates = if heaps_left > 0 { winning & self.open } else { self.open };
            let largest = 1 << candidates.ilog2();
            self.open ^= largest;
            self.chosen |= largest * (path >> cut & 1);
        }
        self
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pieces_hold_every_set_once() {
        let whole = Cube::with_max_move(11);
        assert!(whole.sets().eq(1 << 10..1 << 11));
        for cuts in 0..=10 {
            let pieces = (0..1 << cuts).map(|path| whole.piece(cuts, path));
            let mut sets: Vec<u64> = pieces.flat_map(Cube::sets).collect();
            sets.sort_unstable();
            assert!(whole.sets().eq(sets), "{cuts} cuts");
        }
    }
}
