//! The outcome periods of symmetric sets with one largest move m, from 64 to 128: one set in each
//! vector lane, 64 heaps at a time.
//!
//! Why it is right: heap n is P if neither n − m nor any n − s is, for the smaller moves s. By symmetry,
//! those n − s are also the heaps with a move to n − m. So if none of them is P then exactly one of n and
//! n − m is, and otherwise neither is. The game can thus be played backwards, which leaves it no
//! preperiod: it returns to its start, where a P-position follows m heaps that are not P.
//!
//! Earlier words bar some heaps of a word. The P-positions among the rest are the one pattern that bars
//! all the others. Barring again and again reaches it, since each round settles min S more heaps.

use crate::kit::MoveSet;
use crate::kit::simd::{Isa, Lanes, Task, VectorPath, Word, splat};

pub const MAX_MOVES: std::ops::RangeInclusive<u32> = 64..=128;
/// A shift that leaves nothing.
const VOID: u32 = u64::BITS;
/// After so many rounds of barring, it pays to look whether the last changed anything.
const BLIND_ROUNDS: u32 = 4;

/// A set that is being played.
pub struct Game {
    pub moves: MoveSet,
    /// The P-positions of the last word and of the one before. A new game has none.
    pub recent: [u64; 2],
    pub period: Option<u64>,
}

/// Plays these words of each game that has no period yet. Games with like least moves go best together.
pub fn play(path: VectorPath, games: &mut [Game], words: std::ops::Range<u64>) {
    path.run(Play { games, words });
}

struct Play<'a> {
    games: &'a mut [Game],
    words: std::ops::Range<u64>,
}

impl Task for Play<'_> {
    type Output = ();

    #[inline(always)]
    fn run<I: Isa>(self, _: I) {
        let mut open: Vec<&mut Game> =
            self.games.iter_mut().filter(|game| game.period.is_none()).collect();
        // With two vectors, neither waits for its own last result.
        for games in open.chunks_mut(2 * I::Lanes::LANES) {
            match games.len() > I::Lanes::LANES {
                true => play_together::<I::Lanes, 2>(games, self.words.clone()),
                false => play_together::<I::Lanes, 1>(games, self.words.clone()),
            }
        }
    }
}

#[inline(always)]
fn pack<V: Lanes, const N: usize>(word: impl Fn(usize) -> u64) -> [V; N] {
    let words: Vec<V::Word> =
        (0..N * V::LANES).map(|lane| Word::truncate(word(lane).into())).collect();
    let mut vectors = [splat(0); N];
    for (vector, words) in vectors.iter_mut().zip(words.chunks(V::LANES)) {
        *vector = V::load(words);
    }
    vectors
}

#[inline(always)]
fn unpack<V: Lanes, const N: usize>(vectors: [V; N]) -> Vec<u64> {
    let mut words = vec![V::Word::ZERO; N * V::LANES];
    for (vector, words) in vectors.into_iter().zip(words.chunks_mut(V::LANES)) {
        vector.store(words);
    }
    words.into_iter().map(|word| word.into() as u64).collect()
}

/// The shifts that `shift` gives for some of each game's moves, in as few vectors as hold them.
#[inline(always)]
fn shifts<V: Lanes, const N: usize>(
    games: &[&mut Game],
    shift: fn(u32) -> Option<u32>,
) -> Vec<[V; N]> {
    let of_game = |game: &&mut Game| {
        game.moves.moves().iter().filter_map(|&s| shift(s)).filter(|&by| by < VOID).collect()
    };
    let lists: Vec<Vec<u32>> = games.iter().map(of_game).collect();
    let mut vectors = Vec::new();
    for index in 0..lists.iter().map(Vec::len).max().unwrap_or(0) {
        let shift = |lane: usize| lists.get(lane).and_then(|list| list.get(index)).unwrap_or(&VOID);
        vectors.push(pack(|lane| (*shift(lane)).into()));
    }
    vectors
}

/// Adds to `barred` each shift of `words`. Five moves have at most four of a kind, and those need no loop.
#[inline(always)]
fn bar<V: Lanes, const N: usize, const IS_UP: bool>(
    barred: [V; N],
    words: [V; N],
    shifts: &[[V; N]],
) -> [V; N] {
    match shifts.len() {
        1 => bar_in_turn::<V, N, IS_UP>(barred, words, &shifts[..1]),
        2 => bar_in_turn::<V, N, IS_UP>(barred, words, &shifts[..2]),
        3 => bar_in_turn::<V, N, IS_UP>(barred, words, &shifts[..3]),
        4 => bar_in_turn::<V, N, IS_UP>(barred, words, &shifts[..4]),
        _ => bar_in_turn::<V, N, IS_UP>(barred, words, shifts),
    }
}

#[inline(always)]
fn bar_in_turn<V: Lanes, const N: usize, const IS_UP: bool>(
    mut barred: [V; N],
    words: [V; N],
    shifts: &[[V; N]],
) -> [V; N] {
    for by in shifts {
        for i in 0..N {
            barred[i] = barred[i].or(if IS_UP { words[i].shl(by[i]) } else { words[i].shr(by[i]) });
        }
    }
    barred
}

#[inline(always)]
fn not<V: Lanes, const N: usize>(mut vectors: [V; N]) -> [V; N] {
    for vector in &mut vectors {
        *vector = vector.xor(splat(u128::MAX));
    }
    vectors
}

#[inline(always)]
fn play_together<V: Lanes, const N: usize>(games: &mut [&mut Game], words: std::ops::Range<u64>) {
    let within: Vec<[V; N]> = shifts(games, Some);
    let last_down = shifts(games, |s| 64_u32.checked_sub(s));
    let last_up = shifts(games, |s| s.checked_sub(64).filter(|&by| by > 0));
    let older_down = shifts(games, |s| 128_u32.checked_sub(s));
    let max_move = games[0].moves.max_move();
    let rounds = games.iter().map(|game| 63 / game.moves.moves()[0]).max().unwrap_or(0);
    let (beyond_a_word, zero) = (splat::<V>((max_move - 64).into()), splat::<V>(0));

    let recent = |age: usize, lane: usize| games.get(lane).map_or(0, |game| game.recent[age]);
    let (mut last, mut older): ([V; N], [V; N]) = (pack(|l| recent(0, l)), pack(|l| recent(1, l)));
    let mut idle: [V; N] = pack(|lane| u64::from(lane >= games.len()));
    for number in words {
        let barred = bar::<V, N, false>([zero; N], older, &older_down);
        let barred =
            bar::<V, N, true>(bar::<V, N, false>(barred, last, &last_down), last, &last_up);
        let mut word = not(barred);
        for _ in 0..rounds.min(BLIND_ROUNDS) {
            word = not(bar::<V, N, true>(barred, word, &within));
        }
        for _ in BLIND_ROUNDS..rounds {
            let (before, mut change) = (word, zero);
            word = not(bar::<V, N, true>(barred, word, &within));
            for i in 0..N {
                change = change.or(word[i].xor(before[i]));
            }
            if V::bits(change.equals(zero)) == V::ALL {
                break;
            }
        }

        // A return needs the last word to have no P-position within m heaps of this one's first.
        let mut may_return = 0;
        for i in 0..N {
            let from_first = word[i].or(not([word[i].add(splat(u128::MAX))])[0]);
            let too_near = not([not([from_first])[0].shr(beyond_a_word)])[0];
            may_return |= V::bits(last[i].and(too_near).or(idle[i]).equals(zero));
        }
        if may_return != 0 {
            let [word, last, older] = [unpack(word), unpack(last), unpack(older)];
            for (lane, game) in games.iter_mut().enumerate() {
                let before = u128::from(last[lane]) << 64 | u128::from(older[lane]);
                let first = word[lane].trailing_zeros();
                let heap = 64 * number + u64::from(first);
                if word[lane] != 0 && heap > 0 && before.leading_zeros() + first >= max_move {
                    game.period.get_or_insert(heap);
                }
            }
            if games.iter().all(|game| game.period.is_some()) {
                return;
            }
            idle = pack(|lane| u64::from(games.get(lane).is_none_or(|game| game.period.is_some())));
        }
        (last, older) = (word, last);
    }
    for (game, recent) in games.iter_mut().zip(unpack(last).into_iter().zip(unpack(older))) {
        game.recent = recent.into();
    }
}
