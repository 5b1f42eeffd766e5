//! Bounding a game's stops, mean and temperature while only part of it is expanded.
//!
//! Each position G has games G⁻ ≤ G ≤ G⁺. A leaf gets them from the ruleset, and an expanded position
//! from those of its options, since better options make a better game. Cooling keeps the order, so
//! the walls of G⁻ and G⁺ bound those of G.
//!
//! The temperature is where the best of Left's options, less t, meets the best of Right's, plus t. So
//! it is at least that of {G^L⁻ | G^R⁺}, and at most that of {G^L⁺ | G^R⁻}.
//!
//! Each step walks down to a leaf that the bounds rest on, expands it, and updates the path. Bounds
//! off the path may be out of date, but are still true.

use std::hash::Hash;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use super::{Dyadic, Game, Games, Options, Player, TooLarge};

/// Until the temperature is known, so few steps look at the stops.
const STOPS_ONE_IN: u64 = 8;
/// While a stop's bounds are further apart than this, the players take turns to be hopeful.
const WIDE: Dyadic = Dyadic::whole(6);

/// A position, or its negative.
#[derive(Clone, Copy, Debug)]
pub struct Term<P> {
    pub position: P,
    pub is_negated: bool,
}

/// The independent parts of a position.
pub type Sum<P> = SmallVec<[Term<P>; 2]>;

/// What the search needs to know of a game.
pub trait Ruleset: Clone + Eq + Hash {
    /// Where each of the player's moves leads.
    fn options(&self, player: Player) -> Vec<Sum<Self>>;

    /// Games that it is at least and at most, found with no search.
    fn leaf_bounds(&self) -> [Game; 2];
}

/// What has been proved, each as its least and greatest value.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    pub left_stop: [Dyadic; 2],
    pub right_stop: [Dyadic; 2],
    pub mean: [Dyadic; 2],
    pub temperature: [Dyadic; 2],
}

impl Bounds {
    pub fn all(self) -> [[Dyadic; 2]; 4] {
        [self.left_stop, self.right_stop, self.mean, self.temperature]
    }

    pub fn is_exact(self) -> bool {
        self.all().iter().all(|[low, high]| low == high)
    }
}

/// An option: the indices of its parts.
type Move = Sum<usize>;

struct Node {
    /// G⁻ and G⁺.
    bounds: [Game; 2],
    options: Option<[Vec<Move>; 2]>,
}

pub struct Search<'a, R> {
    games: &'a Games,
    nodes: IndexMap<R, Node, FxBuildHasher>,
    /// The options of the whole position.
    root: [Vec<Move>; 2],
    expanded: u64,
    steps: u64,
    bounds: Bounds,
}

impl<'a, R: Ruleset> Search<'a, R> {
    /// A search that has expanded only the position with these options.
    pub fn new(games: &'a Games, options: [Vec<Sum<R>>; 2]) -> Result<Self, TooLarge> {
        let any = [-Dyadic::LARGEST, Dyadic::LARGEST];
        let bounds = Bounds { left_stop: any, right_stop: any, mean: any, temperature: any };
        let (nodes, root) = Default::default();
        let mut search = Self { games, nodes, root, expanded: 1, steps: 0, bounds };
        search.root = options.map(|options| search.add(options));
        search.narrow()?;
        Ok(search)
    }

    pub fn expanded(&self) -> u64 {
        self.expanded
    }

    /// How many positions it holds, leaves included.
    pub fn size(&self) -> usize {
        self.nodes.len()
    }

    pub fn bounds(&self) -> Bounds {
        self.bounds
    }

    /// Expands at most one more position. Enough steps make the bounds exact.
    pub fn step(&mut self) -> Result<(), TooLarge> {
        self.steps += 1;
        let Bounds { left_stop, right_stop, temperature: [coolest, hottest], .. } = self.bounds;
        let player = Player::BOTH[self.steps as usize % 2];
        let stop = [left_stop, right_stop][player as usize];
        let is_for_stop = coolest == hottest || (self.steps / 2).is_multiple_of(STOPS_ONE_IN);
        let t =
            if is_for_stop && stop[0] < stop[1] { Dyadic::ZERO } else { coolest.max(Dyadic::ZERO) };
        let is_wide = stop[1] - stop[0] > WIDE;
        let mut hopes = [0, 1].map(|turn| is_wide && self.steps / 2 % 2 == turn);
        let mut path = Vec::new();
        let mut next = self.choose(&self.root, player, t, &mut hopes)?;
        while let Some((index, player)) = next {
            path.push(index);
            let (position, node) = self.nodes.get_index(index).expect("the node was added");
            let Some(options) = &node.options else {
                let options = Player::BOTH.map(|player| position.options(player));
                self.nodes[index].options = Some(options.map(|options| self.add(options)));
                self.expanded += 1;
                break;
            };
            next = self.choose(options, player, t, &mut hopes)?;
        }
        for index in path.into_iter().rev() {
            let options = self.nodes[index].options.as_ref().expect("the path is expanded");
            let [[left_low, left_high], [right_low, right_high]] = self.option_bounds(options)?;
            let low = self.games.of_options([left_low, right_low])?;
            self.nodes[index].bounds = [low, self.games.of_options([left_high, right_high])?];
        }
        self.narrow()
    }

    fn add(&mut self, options: Vec<Sum<R>>) -> Vec<Move> {
        let mut index = |Term { position, is_negated }: Term<R>| {
            let entry = self.nodes.entry(position);
            let position = entry.index();
            entry.or_insert_with_key(|leaf| Node { bounds: leaf.leaf_bounds(), options: None });
            Term { position, is_negated }
        };
        options.into_iter().map(|sum| sum.into_iter().map(&mut index).collect()).collect()
    }

    fn sum_bounds(&self, sum: &Move) -> Result<[Game; 2], TooLarge> {
        sum.iter().try_fold([Game::ZERO; 2], |total, term| {
            let [mut low, mut high] = self.nodes[term.position].bounds;
            if term.is_negated {
                [low, high] = [self.games.negative(high)?, self.games.negative(low)?];
            }
            Ok([self.games.sum(total[0], low)?, self.games.sum(total[1], high)?])
        })
    }

    /// For each player, the lower and the upper bounds of their options.
    fn option_bounds(&self, options: &[Vec<Move>; 2]) -> Result<[[Options; 2]; 2], TooLarge> {
        let mut bounds: [[Options; 2]; 2] = Default::default();
        for ([lows, highs], options) in bounds.iter_mut().zip(options) {
            for option in options {
                let [low, high] = self.sum_bounds(option)?;
                lows.push(low);
                highs.push(high);
            }
        }
        Ok(bounds)
    }

    /// Where to look next, and whose wall matters there. Of the player's options that may be the best
    /// at temperature `t`, it takes the one that is proved the best so far, as alpha-beta would, or for
    /// a player who `hopes`, the one that could be. Of that it takes the most doubtful part. If the
    /// player has no such option, it turns to the opponent.
    fn choose(
        &self,
        options: &[Vec<Move>; 2],
        player: Player,
        t: Dyadic,
        hopes: &mut [bool; 2],
    ) -> Result<Option<(usize, Player)>, TooLarge> {
        let (games, mut open) = (self.games, Vec::new());
        for mover in [player, player.opponent()] {
            let mut walls = Vec::new();
            for option in &options[mover as usize] {
                let bounds = self.sum_bounds(option)?;
                let [a, b] = bounds.map(|game| mover.worth(games.wall(game, mover.opponent(), t)));
                walls.push((a.min(b), a.max(b), bounds[0] != bounds[1], option));
            }
            let proved = walls.iter().map(|wall| wall.0).max();
            for (least, most, _, option) in walls.into_iter().filter(|wall| wall.2) {
                let rank = if hopes[mover as usize] { (most, least) } else { (least, most) };
                open.push(((Some(most) > proved, mover == player, rank), option, mover));
            }
        }
        let doubt = |term: &&Term<usize>| {
            let [low, high] = self.nodes[term.position].bounds;
            (low != high, games.mean(high) - games.mean(low))
        };
        Ok(open.into_iter().max_by_key(|choice| choice.0).and_then(|(_, option, mover)| {
            let term = option.iter().max_by_key(doubt)?;
            if term.is_negated {
                hopes.reverse();
            }
            Some((term.position, if term.is_negated { mover } else { mover.opponent() }))
        }))
    }

    fn narrow(&mut self) -> Result<(), TooLarge> {
        let games = self.games;
        let [left, right] = self.option_bounds(&self.root)?;
        let game = |l: usize, r: usize| games.of_options([left[l].clone(), right[r].clone()]);
        let (low, high) = (game(0, 0)?, game(1, 1)?);
        let [coolest, hottest] = [game(0, 1)?, game(1, 0)?].map(|game| games.temperature(game));
        // Below 0 the walls do not keep the order, so a number shows only when the bounds meet.
        let temperature = match low == high {
            true => [games.temperature(low); 2],
            false if coolest < Dyadic::ZERO => [Dyadic::whole(-1), hottest.max(Dyadic::ZERO)],
            false => [coolest, hottest],
        };
        let Bounds { left_stop, right_stop, mean, temperature: old } = &mut self.bounds;
        for (known, new) in [
            (left_stop, [low, high].map(|game| games.stop(game, Player::Left))),
            (right_stop, [low, high].map(|game| games.stop(game, Player::Right))),
            (mean, [low, high].map(|game| games.mean(game))),
            (old, temperature),
        ] {
            *known = [known[0].max(new[0]), known[1].min(new[1])];
        }
        Ok(())
    }
}
