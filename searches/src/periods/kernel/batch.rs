//! The periods of unrelated sets with one largest move, up to 64: one set in each vector lane.
//!
//! A lane's state fixes all later values, and is fixed by the last max S. So the heaps to its first
//! return are the least period, which Brent's method finds. Lanes take a new set once a round.

use super::lanes::{self, Lanes, Task, Word, splat};
use crate::VectorPath;
use crate::periods::rules::Sequence;

/// The jumps or heaps of a round.
const ROUND: usize = 8;
/// The vectors of outcomes that are stepped in turn, so that none waits for its own last result.
const VECTORS: usize = 4;
/// Stands for the period of a set that ran out of patience.
const GAVE_UP: u128 = 1 << 30;

/// Some sets, and what to find of them.
#[derive(Clone, Copy, Debug)]
pub struct Batch<'a> {
    /// Bit s - 1 stands for the move s.
    pub sets: &'a [u64],
    pub max_move: u32,
    pub sequence: Sequence,
    pub overshoot: bool,
    /// From [`LEAST_PATIENCE`](Self::LEAST_PATIENCE) to 2^24. A set whose period is found has a
    /// preperiod and period of at most four times this in all.
    pub patience: u32,
}

impl Batch<'_> {
    pub const MOVE_LIMIT: u32 = 64;
    /// Half of this covers the longest round.
    pub const LEAST_PATIENCE: u32 = 1024;

    /// The period of each set, or 0 where it was not found.
    pub fn periods(self, path: VectorPath) -> Vec<u32> {
        lanes::run(path, self.max_move, self)
    }
}

impl Task for Batch<'_> {
    type Output = Vec<u32>;

    #[inline(always)]
    fn run<V: Lanes>(self) -> Vec<u32> {
        let mut queue = Queue::<V>::new(self);
        match self.sequence {
            // Overshooting only shifts the outcomes.
            Sequence::Outcome => play_outcomes(&mut queue),
            Sequence::Nim => play_nim_values(&mut queue, self),
        }
        queue.periods()
    }
}

/// The set in each lane, and its clock.
#[derive(Clone, Copy)]
struct Seats<V> {
    moves: V,
    /// The set's place in the batch, from 1. An idle lane has 0.
    ticket: V,
    /// The heaps since the state was copied, and how many make the copy due for renewal.
    age: V,
    lifetime: V,
    /// Zero until the lane is done.
    period: V,
}

impl<V: Lanes> Seats<V> {
    #[inline(always)]
    fn idle() -> Self {
        let zero = splat(0);
        Self { moves: zero, ticket: zero, age: zero, lifetime: zero, period: splat(GAVE_UP) }
    }
}

/// The sets that wait for a lane, and the periods of those that have left.
struct Queue<V: Lanes> {
    /// Each is padded with a vector of zeros.
    moves: Vec<V::Word>,
    tickets: Vec<V::Word>,
    done_tickets: Vec<V::Word>,
    done_periods: Vec<V::Word>,
    sets: usize,
    seated: usize,
    done: usize,
    first_lifetime: V,
    patience: V,
}

impl<V: Lanes> Queue<V> {
    #[inline(always)]
    fn new(batch: Batch<'_>) -> Self {
        let sets = batch.sets.len();
        let zeros = vec![V::Word::default(); sets + V::LANES];
        let (mut moves, mut tickets) = (zeros.clone(), zeros.clone());
        for (((moves, ticket), &set), place) in
            moves.iter_mut().zip(&mut tickets).zip(batch.sets).zip(1_u32..)
        {
            *ticket = Word::truncate(place.into());
            *moves = Word::truncate(match batch.sequence {
                Sequence::Outcome => u128::from(set.reverse_bits()) << 64 >> (128 - V::Word::BITS),
                Sequence::Nim => u128::from(set) << (V::Word::BITS - batch.max_move),
            });
        }
        Self {
            moves,
            tickets,
            done_tickets: zeros.clone(),
            done_periods: zeros,
            sets,
            seated: 0,
            done: 0,
            first_lifetime: splat((2 * batch.max_move).into()),
            patience: splat(batch.patience.into()),
        }
    }

    /// Begins a round. Returns the lanes that have a new set, and those whose copy is due.
    #[inline(always)]
    fn reseat(&mut self, seats: &mut Seats<V>) -> (V::Mask, V::Mask) {
        let zero = splat::<V>(0);
        let all = zero.equals(zero);
        let tired = seats.lifetime.exceeds(self.patience, seats.period.equals(zero));
        let period = seats.period.replace_where(tired, splat(GAVE_UP));
        let free = period.differs(zero, all);

        let leaving = V::bits(seats.ticket.differs(zero, free));
        let order = V::packing(leaving);
        seats.ticket.rearrange(order).store(&mut self.done_tickets[self.done..]);
        period.rearrange(order).store(&mut self.done_periods[self.done..]);
        self.done += leaving.count_ones() as usize;

        let order = V::spreading(V::bits(free));
        let moves = V::load(&self.moves[self.seated..]).rearrange(order);
        let tickets = V::load(&self.tickets[self.seated..]).rearrange(order);
        self.seated = self.sets.min(self.seated + V::bits(free).count_ones() as usize);

        let due = seats.age.exceeds(seats.lifetime, all);
        let lifetime = seats.lifetime.replace_where(due, seats.lifetime.add(seats.age));
        *seats = Seats {
            moves: seats.moves.replace_where(free, moves),
            ticket: seats.ticket.replace_where(free, tickets),
            age: seats.age.replace_where(due, zero).replace_where(free, zero),
            lifetime: lifetime.replace_where(free, self.first_lifetime),
            period: zero,
        };
        (free, due)
    }

    fn periods(&self) -> Vec<u32> {
        let mut periods = vec![0; self.sets];
        for (&ticket, &period) in self.done_tickets.iter().zip(&self.done_periods[..self.done]) {
            periods[ticket.into() as usize - 1] = (period.into() % GAVE_UP) as u32;
        }
        periods
    }
}

/// Lanes that jump from one P-position, n, to the next.
#[derive(Clone, Copy)]
struct Jumper<V> {
    /// Its moves count from the top bit down, from 1.
    seats: Seats<V>,
    /// Likewise, bit i says that heap n + i has a move to a P-position below n.
    won: V,
    copy: V,
}

impl<V: Lanes> Jumper<V> {
    #[inline(always)]
    fn jump(&mut self, going: V::Mask) {
        let won = self.won.or(self.seats.moves);
        let heaps = won.leading_ones().add(splat(1));
        self.won = self.won.replace_where(going, won.shl(heaps));
        self.seats.age = self.seats.age.replace_where(going, self.seats.age.add(heaps));
    }
}

#[inline(always)]
fn play_outcomes<V: Lanes>(queue: &mut Queue<V>) {
    let zero = splat::<V>(0);
    let all = zero.equals(zero);
    let mut jumpers = [Jumper { seats: Seats::idle(), won: zero, copy: zero }; VECTORS];
    while queue.done < queue.sets {
        for_each!(jumper in &mut jumpers => {
            let (fresh, due) = queue.reseat(&mut jumper.seats);
            jumper.copy = jumper.copy.replace_where(due, jumper.won).replace_where(fresh, zero);
            jumper.won = jumper.won.replace_where(fresh, zero);
            jumper.jump(all);
        });
        for _ in 1..ROUND {
            for_each!(jumper in &mut jumpers => jumper.jump(jumper.won.differs(jumper.copy, all)));
        }
        for_each!(jumper in &mut jumpers => {
            jumper.seats.period = zero.replace_where(jumper.won.equals(jumper.copy), jumper.seats.age)
        });
    }
}

/// Which of the last max S heaps have one nim-value: the top bits of a word, the oldest highest.
#[derive(Clone, Copy)]
struct Plane<V> {
    recent: V,
    copy: V,
}

#[inline(always)]
fn play_nim_values<V: Lanes>(queue: &mut Queue<V>, batch: Batch<'_>) {
    let (zero, unused) = (splat::<V>(0), V::Word::BITS - batch.max_move);
    // With overshooting, play starts after heap 0, below which all values are 0.
    let first_zeros = if batch.overshoot { splat(u128::MAX << unused) } else { zero };
    let mut planes = vec![Plane { recent: zero, copy: zero }; batch.max_move as usize + 1];
    let (mut seats, mut planes_in_use) = (Seats::idle(), 0);
    while queue.done < queue.sets {
        let (fresh, due) = queue.reseat(&mut seats);
        // For each heap of the round: its bit until a plane takes it, and how its window differs
        // from the copy.
        let (mut unplaced, mut differs) = ([splat::<V>(1 << unused); ROUND], [zero; ROUND]);
        let (mut initial, was_in_use) = (first_zeros, planes_in_use);
        for (value, plane) in planes.iter_mut().enumerate() {
            if value >= was_in_use {
                let mut any = zero;
                for bit in unplaced {
                    any = any.or(bit);
                }
                if is_zero(any) {
                    break;
                }
            }
            let copy = plane.copy.replace_where(due, plane.recent).replace_where(fresh, initial);
            let mut recent = plane.recent.replace_where(fresh, initial);
            for heap in 0..ROUND {
                let (takes, older) = (recent.disjoint(seats.moves), recent.add(recent));
                recent = older.replace_where(takes, older.or(unplaced[heap]));
                unplaced[heap] = unplaced[heap].replace_where(takes, zero);
                differs[heap] = differs[heap].or(recent.xor(copy));
            }
            (*plane, initial, planes_in_use) = (Plane { recent, copy }, zero, value + 1);
        }
        let top = planes[planes_in_use - 1];
        planes_in_use -= usize::from(is_zero(top.recent.or(top.copy)));
        for heap in (0..ROUND).rev() {
            let age = seats.age.add(splat(heap as u128 + 1));
            seats.period = seats.period.replace_where(differs[heap].equals(zero), age);
        }
        seats.age = seats.age.add(splat(ROUND as u128));
    }
}

#[inline(always)]
fn is_zero<V: Lanes>(vector: V) -> bool {
    V::bits(vector.equals(splat(0))) == V::ALL
}
