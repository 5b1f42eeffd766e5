//! Playing many subtraction games at once: the arithmetic of the kernel.

use super::cube::Cube;
use crate::kit::simd::{Lanes, Word, splat};

/// Where moves and heaps are in a word.
///
/// They take its top max S + 1 bits. *Forward* words count them from the top bit down, and
/// *backward* words from the lowest of those bits up, both from 0. Either way, going on to a later
/// heap is a shift to the left.
#[derive(Clone, Copy)]
pub struct Layout<V> {
    /// How many bits are below bit 0 of a backward word.
    unused: u32,
    /// Bit 0 of a backward word, which is bit max S of a forward one.
    origin: V,
}

impl<V: Lanes> Layout<V> {
    #[inline(always)]
    pub fn new(max_move: u32) -> Self {
        let unused = V::Word::BITS - 1 - max_move;
        Self { unused, origin: splat(1 << unused) }
    }

    /// The branch of all of `cube`, at heap 0.
    #[inline(always)]
    pub fn root(self, cube: Cube) -> Branch<V> {
        let chosen = (u128::from(cube.chosen) << 1 | 1).reverse_bits() >> (128 - V::Word::BITS);
        Branch {
            chosen: splat(chosen),
            open: splat(u128::from(cube.open) << (self.unused + 1)),
            // There is no copy yet, and `lost` never equals this.
            copy: self.origin,
            ..Branch::idle()
        }
    }

    /// The cube of a branch with these words.
    #[inline(always)]
    pub fn cube(self, chosen: V::Word, open: V::Word) -> Cube {
        Cube {
            chosen: (chosen.into().reverse_bits() >> (129 - V::Word::BITS)) as u64,
            open: (open.into() >> (self.unused + 1)) as u64,
        }
    }
}

/// A branch in each lane, standing at a heap n that no chosen move wins.
#[derive(Clone, Copy)]
pub struct Branch<V> {
    /// Forward: the chosen moves, and 0.
    pub chosen: V,
    /// Forward: bit i says that a chosen move wins heap n + i, by going below n.
    won: V,
    /// Backward: the open moves.
    pub open: V,
    /// Backward: bit i says that heap n - i is a P-position. Bit 0 is clear.
    lost: V,
    /// `lost`, as it was `age` heaps ago.
    copy: V,
    pub age: V,
    /// The age past which the copy is renewed. It more than doubles each time.
    lifetime: V,
}

/// How many words a branch has.
pub const FIELDS: usize = 7;

impl<V: Lanes> Branch<V> {
    /// What fills a lane that has no work: all zeros, so closed with a period of 0.
    #[inline(always)]
    pub fn idle() -> Self {
        Self::from_fields([splat(0); FIELDS])
    }

    #[inline(always)]
    pub fn from_fields([chosen, won, open, lost, copy, age, lifetime]: [V; FIELDS]) -> Self {
        Self { chosen, won, open, lost, copy, age, lifetime }
    }

    #[inline(always)]
    pub fn fields(self) -> [V; FIELDS] {
        [self.chosen, self.won, self.open, self.lost, self.copy, self.age, self.lifetime]
    }

    /// Whether any lane has work.
    #[inline(always)]
    pub fn is_busy(&self) -> bool {
        V::bits(self.chosen.equals(splat(0))) != V::ALL
    }

    /// The lanes that have closed their cycle. There, `age` is the period.
    #[inline(always)]
    pub fn closed(&self) -> V::Mask {
        self.lost.equals(self.copy)
    }

    /// Makes heap n a P-position and jumps on, except in lanes that must split or have closed.
    #[inline(always)]
    pub fn step(&mut self, layout: Layout<V>) {
        self.advance(self.going(), layout);
    }

    /// A [`step`](Self::step) that first renews the copies that have had their time.
    #[inline(always)]
    pub fn renew_and_step(&mut self, layout: Layout<V>) {
        let going = self.going();
        let due = self.age.exceeds(self.lifetime, going);
        self.copy = self.copy.replace_where(due, self.lost);
        self.lifetime = self.lifetime.replace_where(due, self.age.add(self.lifetime));
        self.age = self.age.replace_where(due, splat(0));
        self.advance(going, layout);
    }

    /// Chooses the largest open move that wins heap n, in the lanes that have one. Returns those
    /// lanes, and the branch that drops the move instead.
    #[inline(always)]
    pub fn split(&mut self, layout: Layout<V>) -> (u32, Self) {
        let splitting = V::bits(self.agreed()) ^ V::ALL;
        // In the other lanes this is the whole width, and the shifts by it give zero.
        let below_max = self.lost.and(self.open).leading_zeros();
        self.open = self.open.xor(splat::<V>(1 << (V::Word::BITS - 1)).shr(below_max));
        let dropped = *self;
        self.chosen = self.chosen.or(layout.origin.shl(below_max));
        self.won = self.won.or(self.lost.shl(below_max));
        self.jump();
        (splitting, dropped)
    }

    /// The lanes in which no open move wins heap n.
    #[inline(always)]
    fn agreed(&self) -> V::Mask {
        self.lost.disjoint(self.open)
    }

    #[inline(always)]
    fn going(&self) -> V::Mask {
        match V::as_vector(self.closed()) {
            // `lost` is never all ones, so this is false where the cycle has closed.
            Some(closed) => self.lost.and(self.open).equals(closed),
            None => self.lost.differs(self.copy, self.agreed()),
        }
    }

    #[inline(always)]
    fn advance(&mut self, going: V::Mask, layout: Layout<V>) {
        if let Some(going) = V::as_vector(going) {
            // In the other lanes heap n stays unmarked, so the jump goes nowhere.
            self.won = self.won.or(self.chosen.and(going));
            self.lost = self.lost.or(layout.origin.and(going));
            return self.jump();
        }
        // The jump is worked out for every lane, so that it need not wait for `going`.
        let mut next = *self;
        next.won = self.won.or(self.chosen);
        next.lost = self.lost.or(layout.origin);
        next.jump();
        self.won = self.won.replace_where(going, next.won);
        self.lost = self.lost.replace_where(going, next.lost);
        self.age = self.age.replace_where(going, next.age);
    }

    /// Goes on to the first heap, from n, that is not marked in `won`.
    #[inline(always)]
    fn jump(&mut self) {
        let heaps = self.won.leading_ones();
        self.won = self.won.shl(heaps);
        self.lost = self.lost.shl(heaps);
        self.age = self.age.add(heaps);
    }
}
