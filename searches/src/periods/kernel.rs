//! The outcome periods of all the sets in a cube, found together.
//!
//! Why it is right:
//!
//! - A *branch* is a cube whose sets agree on every heap so far. They go on agreeing until a heap
//!   that no chosen move wins but an open one would. There the branch splits in two, with and
//!   without the largest such move, so every set is always in exactly one branch.
//! - Each P-position marks the heaps that the chosen moves win from it. The next unmarked heap is
//!   the only one that needs a look, so a step jumps straight to it.
//! - The last max S outcomes fix all later ones. So when they first equal an earlier copy, the
//!   heaps between are the least period of every set in the branch. A copy stays good across a
//!   split, because both halves share its past; and no jump passes over its first return, because
//!   choosing moves only ever adds marks. Copies are taken ever more rarely (Brent's method), so
//!   one of them lies on the cycle and is kept until it returns.
//!
//! Branches wait on a stack. A round takes a few vectors of them, one to a lane, and steps them
//! together; a lane idles once it must split or has closed its cycle.

use nimgrid_shared::SearchError;

use super::census::{Census, Tally};
use super::cube::Cube;
use super::lanes::{self, Lanes, Task, Word};
use crate::VectorPath;

/// The steps in a round.
const STEPS: usize = 8;
/// The most vectors, and the most branches, in a round.
const MAX_VECTORS: usize = 4;
const MAX_ROUND: usize = 64;
/// The rounds between two calls of `poll`: well under a millisecond.
const ROUNDS_PER_POLL: usize = 1024;
/// Room for branches. It is no multiple of a page, so that the columns use different cache sets.
const CAPACITY: usize = 2048 + 80;
/// A stack higher than this is worked one branch at a time. That adds at most one branch for each
/// open move, so the stack cannot overflow.
const CROWDED: usize = CAPACITY - 2 * MAX_ROUND - 64;

/// The census of `cube`, with `top` leaders. It calls `poll` often, and stops if that fails.
pub fn census(
    path: VectorPath,
    cube: Cube,
    top: usize,
    poll: &mut dyn FnMut() -> Result<(), SearchError>,
) -> Result<Census, SearchError> {
    let mut tally = Tally::new(top);
    lanes::run(path, cube.max_move() + 1, Walk { cube, tally: &mut tally, poll })?;
    Ok(tally.finish())
}

/// A branch, or one in each lane, standing at a heap n that no chosen move wins.
///
/// Only the top max S + 1 bits of a word hold moves or heaps. *Forward* words count them from the
/// top bit down, and *backward* words from the lowest of those bits up, both from 0. Either way,
/// going on to a later heap is a shift to the left.
#[derive(Clone, Copy)]
struct Branch<T> {
    /// Forward: the chosen moves, and 0.
    chosen: T,
    /// Forward: bit i says that a chosen move wins heap n + i, by going below n.
    won: T,
    /// Backward: the open moves.
    open: T,
    /// Backward: bit i says that heap n - i is a P-position. Bit 0 is clear.
    lost: T,
    /// `lost`, as it was `age` heaps ago.
    copy: T,
    age: T,
    /// The age past which the copy is renewed.
    lifetime: T,
}

const FIELDS: usize = 7;

impl<T> Branch<T> {
    #[inline(always)]
    fn from_fields([chosen, won, open, lost, copy, age, lifetime]: [T; FIELDS]) -> Self {
        Self { chosen, won, open, lost, copy, age, lifetime }
    }

    #[inline(always)]
    fn fields(self) -> [T; FIELDS] {
        [self.chosen, self.won, self.open, self.lost, self.copy, self.age, self.lifetime]
    }
}

#[inline(always)]
fn splat<V: Lanes>(value: u128) -> V {
    V::splat(Word::truncate(value))
}

impl<V: Lanes> Branch<V> {
    /// Goes on to the next heap that is not yet won.
    #[inline(always)]
    fn jump(&mut self) {
        let heaps = self.won.leading_ones();
        self.won = self.won.shl(heaps);
        self.lost = self.lost.shl(heaps);
        self.age = self.age.add(heaps);
    }

    /// Makes heap n a P-position, except in lanes where an open move would win it or `lost` equals
    /// `stop`. `here` is bit 0 of a backward word.
    #[inline(always)]
    fn step(&mut self, here: V, stop: V) {
        let going = self.lost.differs(stop, self.lost.disjoint(self.open));
        self.won = self.won.or_where(going, self.chosen);
        self.lost = self.lost.or_where(going, here);
        self.jump();
    }

    /// Drops the largest open move that wins heap n, and returns the branch that chooses it
    /// instead. Lanes with no such move do not change.
    #[inline(always)]
    fn split(&mut self, here: V) -> Self {
        let below_max = self.lost.and(self.open).leading_zeros();
        self.open = self.open.xor(splat::<V>(1 << (V::Word::BITS - 1)).shr(below_max));
        let mut other = *self;
        other.chosen = self.chosen.or(here.shl(below_max));
        other.won = self.won.or(self.lost.shl(below_max));
        other.jump();
        other
    }

    /// Takes a new copy where the old one has had its time.
    #[inline(always)]
    fn renew_copy(&mut self) {
        let due = self.age.exceeds(self.lifetime);
        self.copy = self.copy.replace_where(due, self.lost);
        self.lifetime = self.lifetime.replace_where(due, self.lifetime.add(self.lifetime));
        self.age = self.age.replace_where(due, splat(0));
    }

    /// `copy`, except where it has only just been taken: there, a word that `lost` never equals.
    #[inline(always)]
    fn old_copy(&self, here: V) -> V {
        self.copy.or_where(self.age.disjoint(self.age), here)
    }
}

/// A stack of records with `N` fields, kept field by field so that vectors can be read off it.
struct Stack<V: Lanes, const N: usize> {
    columns: Box<[[V::Word; CAPACITY]; N]>,
    len: usize,
}

impl<V: Lanes, const N: usize> Stack<V, N> {
    fn new() -> Self {
        Self { columns: Box::new([[V::Word::default(); CAPACITY]; N]), len: 0 }
    }

    /// Pushes the lanes named by `bits`.
    #[inline(always)]
    fn push(&mut self, bits: u32, fields: [V; N]) {
        let (packing, at) = (V::packing(bits), self.len);
        for (column, field) in self.columns.iter_mut().zip(fields) {
            field.pack(packing).store(&mut column[at..]);
        }
        self.len = at + bits.count_ones() as usize;
    }

    /// The records from `at` on. Lanes past the end of the stack hold stale ones.
    #[inline(always)]
    fn read(&self, at: usize) -> [V; N] {
        let mut fields = [splat(0); N];
        for (field, column) in fields.iter_mut().zip(self.columns.iter()) {
            *field = V::load(&column[at..]);
        }
        fields
    }
}

/// The walk through all the branches of a cube.
struct Walk<'a> {
    cube: Cube,
    tally: &'a mut Tally,
    poll: &'a mut dyn FnMut() -> Result<(), SearchError>,
}

impl Task for Walk<'_> {
    type Output = Result<(), SearchError>;

    #[inline(always)]
    fn run<V: Lanes>(self) -> Self::Output {
        let Self { cube, tally, poll } = self;
        let bits = V::Word::BITS;
        let unused_bits = bits - 1 - cube.max_move();
        let here: V = splat(1 << unused_bits);
        let mut waiting = Stack::<V, FIELDS>::new();
        let mut closed = Stack::<V, 3>::new();
        let root = Branch {
            chosen: splat((u128::from(cube.chosen) << 1 | 1).reverse_bits() >> (128 - bits)),
            won: splat(0),
            open: splat(u128::from(cube.open) << (unused_bits + 1)),
            lost: splat(0),
            copy: splat(0),
            age: splat(0),
            lifetime: splat(40),
        };
        waiting.push(1, root.fields());
        while waiting.len > 0 {
            for _ in 0..ROUNDS_PER_POLL {
                round(&mut waiting, &mut closed, here);
                if closed.len > 256 || waiting.len == 0 {
                    let [periods, chosen, open] = &*closed.columns;
                    let mut qualifying = tally.qualifying_period();
                    for i in 0..closed.len {
                        let (period, open) = (periods[i].into() as u64, open[i].into());
                        tally.count(period, 1 << open.count_ones());
                        if period >= qualifying {
                            let chosen = (chosen[i].into().reverse_bits() >> (129 - bits)) as u64;
                            let open = (open >> (unused_bits + 1)) as u64;
                            tally.nominate(period, Cube { chosen, open });
                            qualifying = tally.qualifying_period();
                        }
                    }
                    closed.len = 0;
                }
                if waiting.len == 0 {
                    break;
                }
            }
            poll()?;
        }
        Ok(())
    }
}

/// Steps the top branches of `waiting`, and sorts them into those that go on and those that closed.
#[inline(always)]
fn round<V: Lanes>(waiting: &mut Stack<V, FIELDS>, closed: &mut Stack<V, 3>, here: V) {
    let taken = if waiting.len > CROWDED { 1 } else { waiting.len.min(V::INTERLEAVE * V::LANES) };
    waiting.len -= taken;
    let mut vectors = [Branch::from_fields([here; FIELDS]); MAX_VECTORS];
    let vectors = &mut vectors[..V::INTERLEAVE];
    for (i, branch) in vectors.iter_mut().enumerate() {
        *branch = Branch::from_fields(waiting.read(waiting.len + i * V::LANES));
        branch.renew_copy();
        branch.step(here, branch.old_copy(here));
    }
    for _ in 1..STEPS {
        for branch in vectors.iter_mut() {
            branch.step(here, branch.copy);
        }
    }
    let occupied = u64::MAX >> (64 - taken);
    for (i, branch) in vectors.iter_mut().enumerate() {
        let occupied = (occupied >> (i * V::LANES)) as u32 & ((1 << V::LANES) - 1);
        let agreed = branch.lost.disjoint(branch.open);
        let going = V::bits(branch.lost.differs(branch.copy, agreed));
        let closing = V::bits(agreed) & !going & occupied;
        closed.push(closing, [branch.age, branch.chosen, branch.open]);
        let other = branch.split(here);
        waiting.push(occupied & !closing, branch.fields());
        waiting.push(occupied & !V::bits(agreed), other.fields());
    }
}
