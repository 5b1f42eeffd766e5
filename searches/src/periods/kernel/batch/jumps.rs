//! The outcome periods of unrelated sets with one largest move: one set in each vector lane.
//!
//! A lane jumps from one P-position to the next, and keeps which of the coming heaps are already
//! won. That state fixes all later outcomes, and is fixed by the last max S. So the heaps to its
//! first return are the least period, which Brent's method finds.

use super::Batch;
use crate::kit::simd::{Lanes, Word, ones, splat};
use crate::periods::rules::Initial;

/// The jumps of a round. Lanes take new sets between rounds.
const ROUND: usize = 7;
/// The vectors that are stepped in turn, so that none waits for its own last result.
const VECTORS: usize = 4;

/// See [`Batch::periods`].
#[inline(always)]
pub fn periods<V: Lanes>(batch: Batch<'_>) -> Vec<u32> {
    // As five blocks, these would go back to the system after each batch, and be faulted in again.
    let mut lists = vec![V::Word::default(); 5 * (batch.sets.len() + V::LANES)];
    let mut queue = Queue::<V>::new(batch, &mut lists);
    let mut vectors = [Games::<V>::idle(); VECTORS];
    while queue.done < batch.sets.len() {
        for_each!(games in &mut vectors => queue.replace_finished(games));
        for_each!(games in &mut vectors => games.renew_and_jump());
        for _ in 1..ROUND {
            for_each!(games in &mut vectors => games.jump(games.won.differs(games.copy, all::<V>())));
        }
    }
    let mut periods = vec![0; batch.sets.len()];
    for (&ticket, &period) in queue.done_tickets.iter().zip(&queue.done_periods[..queue.done]) {
        periods[ticket.into() as usize - 1] = period.into() as u32;
    }
    periods
}

#[inline(always)]
fn all<V: Lanes>() -> V::Mask {
    splat::<V>(0).equals(splat(0))
}

/// A game in each lane, standing at a P-position n. Bits count from the top down, from 1.
#[derive(Clone, Copy)]
struct Games<V> {
    /// The set's place in the batch, from 1. An idle lane has 0.
    ticket: V,
    moves: V,
    /// Bit i says that heap n + i has a move to a P-position below n.
    won: V,
    /// `won`, as it was `age` heaps ago.
    copy: V,
    age: V,
    /// The age past which the copy is renewed. Each renewal adds the age, so this is
    /// its first value plus the heap of the copy.
    lifetime: V,
}

impl<V: Lanes> Games<V> {
    #[inline(always)]
    fn idle() -> Self {
        let zero = splat(0);
        Self { ticket: zero, moves: zero, won: zero, copy: zero, age: zero, lifetime: zero }
    }

    #[inline(always)]
    fn renew_and_jump(&mut self) {
        let due = self.age.exceeds(self.lifetime, all::<V>());
        self.copy = self.copy.replace_where(due, self.won);
        self.lifetime = self.lifetime.replace_where(due, self.lifetime.add(self.age));
        self.age = self.age.replace_where(due, splat(0));
        self.jump(all::<V>());
    }

    #[inline(always)]
    fn jump(&mut self, going: V::Mask) {
        let won = self.won.or(self.moves);
        let heaps = won.leading_ones().add(splat(1));
        self.won = self.won.replace_where(going, won.shl(heaps));
        self.age = self.age.replace_where(going, self.age.add(heaps));
    }
}

/// The sets that wait for a lane, and the periods of those that have left. Each list is padded
/// with a vector of zeros.
struct Queue<'a, V: Lanes> {
    moves: &'a mut [V::Word],
    /// Each set's `won` at its first P-position after any fixed outcomes.
    starts: &'a mut [V::Word],
    tickets: &'a mut [V::Word],
    seated: usize,
    done_tickets: &'a mut [V::Word],
    done_periods: &'a mut [V::Word],
    done: usize,
    first_lifetime: V,
    /// The lifetime past which a set is given up.
    patience: V,
    /// The most that lifetime + age may be for a cycle to be within the bound.
    allowance: V,
}

impl<'a, V: Lanes> Queue<'a, V> {
    #[inline(always)]
    fn new(batch: Batch<'_>, lists: &'a mut [V::Word]) -> Self {
        let length = lists.len() / 5;
        let (starts, lists) = lists.split_at_mut(length);
        let (waiting, done) = lists.split_at_mut(2 * length);
        let (moves, tickets) = waiting.split_at_mut(length);
        let (done_tickets, done_periods) = done.split_at_mut(length);
        let from_the_top = |bits: u64| {
            Word::truncate(u128::from(bits.reverse_bits()) << 64 >> (128 - V::Word::BITS))
        };
        for (place, &set) in batch.sets.iter().enumerate() {
            (tickets[place], moves[place]) = (Word::truncate(place as u128 + 1), from_the_top(set));
        }
        let mut shift =
            if batch.overshoot || batch.initial.is_some() { batch.max_move + 1 } else { 0 };
        if let Some(Initial::Given(wins)) = batch.initial {
            let recent = wins.iter().fold(0, |bits: u64, &wins| bits << 1 | u64::from(!wins));
            for (start, set) in starts.iter_mut().zip(batch.sets) {
                let won = ones(recent).fold(0, |won, age| won | set >> age);
                *start = from_the_top(won.unbounded_shr(won.trailing_ones() + 1));
            }
            shift += wins.len() as u32;
        }
        let first_lifetime = 2 * batch.max_move;
        Self {
            moves,
            starts,
            tickets,
            seated: 0,
            done_tickets,
            done_periods,
            done: 0,
            first_lifetime: splat(first_lifetime.into()),
            patience: splat((first_lifetime + batch.max_steps / 2).into()),
            allowance: splat((first_lifetime + batch.max_steps).saturating_sub(shift).into()),
        }
    }

    /// Gives new sets to the lanes that have closed their cycle or run out of patience.
    #[inline(always)]
    fn replace_finished(&mut self, games: &mut Games<V>) {
        let zero = splat::<V>(0);
        let period = zero.replace_where(games.won.equals(games.copy), games.age);
        let is_late = games.lifetime.add(games.age).exceeds(self.allowance, all::<V>());
        let period = period.replace_where(is_late, zero);
        let tired = games.lifetime.exceeds(self.patience, all::<V>());
        let free = games.won.replace_where(tired, games.copy).equals(games.copy);

        let leaving = V::bits(games.ticket.differs(zero, free));
        let order = V::packing(leaving);
        games.ticket.rearrange(order).store(&mut self.done_tickets[self.done..]);
        period.rearrange(order).store(&mut self.done_periods[self.done..]);
        self.done += leaving.count_ones() as usize;

        let (order, next) = (V::spreading(V::bits(free)), self.seated);
        self.seated = (next + V::bits(free).count_ones() as usize).min(self.moves.len() - V::LANES);
        let start = V::load(&self.starts[next..]).rearrange(order);
        *games = Games {
            ticket: games
                .ticket
                .replace_where(free, V::load(&self.tickets[next..]).rearrange(order)),
            moves: games.moves.replace_where(free, V::load(&self.moves[next..]).rearrange(order)),
            won: games.won.replace_where(free, start),
            copy: games.copy.replace_where(free, start),
            age: games.age.replace_where(free, zero),
            lifetime: games.lifetime.replace_where(free, self.first_lifetime),
        };
    }
}
