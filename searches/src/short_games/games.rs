//! The arithmetic of canonical forms.

use std::sync::Arc;

use dashmap::DashMap;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use super::forms::{FormId, Forms};
use super::order::{Operand, Order};
use super::{Dyadic, Game, Outcome, Player, Thermograph, TooLarge};

/// One player's options.
pub type Options = SmallVec<[Game; 16]>;

/// Makes, adds and compares games on one thread. A clone serves another thread, with the same games.
pub struct Games {
    pub(super) forms: Arc<Forms>,
    sums: Arc<DashMap<(FormId, FormId), Game, FxBuildHasher>>,
    order: Order,
    most_comparisons: u64,
}

impl Default for Games {
    fn default() -> Self {
        Self::limited(1 << 31, u64::MAX)
    }
}

impl Clone for Games {
    fn clone(&self) -> Self {
        Self {
            forms: self.forms.clone(),
            sums: self.sums.clone(),
            order: Order::default(),
            ..*self
        }
    }
}

impl Games {
    /// Games that refuse to go on after so many forms or comparisons.
    pub fn limited(most_forms: usize, most_comparisons: u64) -> Self {
        let forms = Forms::new(most_forms).into();
        Self { forms, sums: Arc::default(), order: Order::default(), most_comparisons }
    }

    /// How many forms are kept.
    pub fn count(&self) -> usize {
        self.forms.count()
    }

    /// The player's canonical options. A number counts as having none.
    pub fn options(&self, game: Game, player: Player) -> impl ExactSizeIterator<Item = Game> {
        let options = self.forms[game.form].options()[player as usize];
        options.iter().map(move |option| option.plus(game.left_stop))
    }

    pub fn stop(&self, game: Game, player: Player) -> Dyadic {
        match player {
            Player::Left => game.left_stop,
            Player::Right => game.left_stop + self.forms[game.form].right_stop,
        }
    }

    pub fn mean(&self, game: Game) -> Dyadic {
        game.left_stop + self.forms[game.form].mean
    }

    pub fn temperature(&self, game: Game) -> Dyadic {
        let foot_of_mast = || self.forms[game.form].thermograph.foot_of_mast();
        game.as_number().map_or_else(foot_of_mast, Dyadic::temperature)
    }

    pub fn thermograph(&self, game: Game) -> Thermograph {
        self.forms[game.form].thermograph.plus(game.left_stop)
    }

    /// The player's stop at a temperature of at least 0.
    pub fn wall(&self, game: Game, player: Player, t: Dyadic) -> Dyadic {
        game.left_stop + self.forms[game.form].thermograph.wall(player, t)
    }

    /// Whether `g` is at least as good as `h` for the player.
    pub fn is_as_good(&self, player: Player, g: Game, h: Game) -> bool {
        self.suits(player, &self.forms.operand(g), &self.forms.operand(h))
    }

    #[inline]
    fn suits(&self, player: Player, g: &Operand, h: &Operand) -> bool {
        let (low, high) = if player == Player::Left { (h, g) } else { (g, h) };
        self.order.is_at_most(&self.forms, low, high)
    }

    pub fn wins_moving_first(&self, game: Game, player: Player) -> bool {
        !self.is_as_good(player, Game::ZERO, game)
    }

    pub fn outcome(&self, game: Game) -> Outcome {
        match Player::BOTH.map(|player| self.wins_moving_first(game, player)) {
            [true, false] => Outcome::L,
            [false, true] => Outcome::R,
            [true, true] => Outcome::N,
            [false, false] => Outcome::P,
        }
    }

    pub(super) fn nimber(&self, n: usize) -> Result<Game, TooLarge> {
        let (mut smaller, mut game) = (Options::new(), Game::ZERO);
        for _ in 0..n {
            smaller.push(game);
            game.form = self.intern([smaller.clone(), smaller.clone()])?;
        }
        Ok(game)
    }

    /// The options of a nimber are the smaller ones, of which the deepest has all the others.
    pub(super) fn is_nimber(&self, game: Game) -> bool {
        let [left, right] = self.forms[game.form].options();
        let deepest = left.iter().max_by_key(|option| self.forms[option.form].depth);
        let has_the_others = |&deepest: &Game| {
            let others = left.iter().filter(|&&option| option != deepest);
            others.eq(self.forms[deepest.form].options()[0]) && self.is_nimber(deepest)
        };
        ({ game.left_stop }) == Dyadic::ZERO && left == right && deepest.is_none_or(has_the_others)
    }

    pub fn negative(&self, game: Game) -> Result<Game, TooLarge> {
        let form = &self.forms[game.form];
        let left_stop = -self.stop(game, Player::Right);
        if let Some(&form) = form.negative.get() {
            return Ok(Game { left_stop, form });
        }
        let mut options = [Options::new(), Options::new()];
        for (ours, theirs) in options.iter_mut().zip(form.options().into_iter().rev()) {
            for &option in theirs {
                ours.push(self.negative(option)?.plus(form.right_stop));
            }
        }
        let negative = self.intern(options)?;
        _ = (form.negative.set(negative), self.forms[negative].negative.set(game.form));
        Ok(Game { left_stop, form: negative })
    }

    /// The form with these canonical options, which give a left stop of 0.
    pub(super) fn intern(&self, mut options: [Options; 2]) -> Result<FormId, TooLarge> {
        options.iter_mut().for_each(|options| self.forms.sort(options));
        let options = options.each_ref().map(Options::as_slice);
        self.forms.intern(options, || self.forms.thermograph(options))
    }

    pub fn sum(&self, g: Game, h: Game) -> Result<Game, TooLarge> {
        let forms = ({ g.form }.min(h.form), { g.form }.max(h.form));
        let sum = match forms {
            (0, form) => Game { left_stop: Dyadic::ZERO, form },
            _ => match self.sums.get(&forms).map(|sum| *sum) {
                Some(sum) => sum,
                None => self.add_forms(forms)?,
            },
        };
        let sum = sum.plus(g.left_stop + h.left_stop);
        sum.left_stop.within_limits().map(|_| sum)
    }

    /// `total` plus or minus `term`.
    #[inline]
    pub fn plus_term(&self, total: Game, term: Game, is_negated: bool) -> Result<Game, TooLarge> {
        let term = if is_negated { self.negative(term)? } else { term };
        if total == Game::ZERO { Ok(term) } else { self.sum(total, term) }
    }

    fn add_forms(&self, forms: (FormId, FormId)) -> Result<Game, TooLarge> {
        let [g, h] = [forms.0, forms.1].map(|form| Game { left_stop: Dyadic::ZERO, form });
        let sum = if self.is_nimber(g) && self.is_nimber(h) {
            self.nimber(self.options(g, Player::Left).len() ^ self.options(h, Player::Left).len())?
        } else {
            self.of_options(self.options_of_sum(g, h)?)?
        };
        self.sums.insert(forms, sum);
        Ok(sum)
    }

    fn options_of_sum(&self, g: Game, h: Game) -> Result<[Options; 2], TooLarge> {
        let mut options = [Options::new(), Options::new()];
        for (player, options) in Player::BOTH.into_iter().zip(&mut options) {
            for (played, other) in [(g, h), (h, g)] {
                for option in self.options(played, player) {
                    options.push(self.sum(option, other)?);
                }
            }
        }
        Ok(options)
    }

    /// The game with these options for Left and Right.
    pub fn of_options(&self, mut options: [Options; 2]) -> Result<Game, TooLarge> {
        if self.order.made() > self.most_comparisons {
            return Err(TooLarge::Comparisons(self.most_comparisons));
        }
        for player in Player::BOTH {
            self.drop_dominated(player, &mut options[player as usize]);
        }
        let [low, high] = Player::BOTH.map(|player| self.end(player, &options[player as usize]));
        if let Some(number) = Dyadic::simplest_between(low, high)? {
            return Ok(Game::number(number));
        }
        let (left_stop, _) = low.expect("a game that is no number has options");
        for options in &mut options {
            options.iter_mut().for_each(|option| *option = option.plus(-left_stop));
            self.forms.sort(options);
        }
        let undominated = options.each_ref().map(Options::as_slice);
        if let Some(form) = self.forms.find(undominated) {
            return Ok(Game { left_stop, form });
        }
        let thermograph = self.forms.thermograph(undominated)?;
        let right_stop = thermograph.wall(Player::Right, Dyadic::ZERO);
        let draft = self.order.draft(undominated, right_stop, thermograph.mean());
        let [left, right] = Player::BOTH.map(|p| self.bypassed(p, undominated[p as usize], &draft));
        Ok(Game { left_stop, form: self.forms.intern([&left, &right], || Ok(thermograph))? })
    }

    /// Keeps one of each option than which no other is better.
    pub fn drop_dominated(&self, player: Player, options: &mut Options) {
        // The best means come first, and are the least likely to be dominated.
        let mut ranked: SmallVec<[_; 16]> = SmallVec::new();
        for &option in options.iter() {
            ranked.push((-player.worth(self.mean(option)), option));
        }
        ranked.sort_unstable_by_key(|&(rank, _)| rank);
        options.clear();
        for equals in ranked.chunk_by(|a, b| a.0 == b.0) {
            let better = options.len();
            for &(_, option) in equals {
                let operand = self.forms.operand(option);
                let beats =
                    |&other: &Game| self.suits(player, &self.forms.operand(other), &operand);
                if options.contains(&option) || options.iter().any(beats) {
                    continue;
                }
                let mut index = better;
                while let Some(&other) = options.get(index) {
                    match self.suits(player, &operand, &self.forms.operand(other)) {
                        true => _ = options.swap_remove(index),
                        false => index += 1,
                    }
                }
                options.push(option);
            }
        }
    }

    /// The game is the simplest number that is better for each player than, or confused with, each of
    /// their options. This is where such numbers end for one player, and whether the end is one.
    fn end(&self, player: Player, options: &[Game]) -> Option<(Dyadic, bool)> {
        let stops = options.iter().map(|&option| self.stop(option, player.opponent()));
        let end = stops.max_by_key(|&stop| player.worth(stop))?;
        let reaches = |&option: &Game| self.is_as_good(player, option, Game::number(end));
        Some((end, !options.iter().any(reaches)))
    }

    /// The player's canonical options, from the undominated ones. An option is reversible if it has a
    /// reply that is as good for the opponent as the whole game, and that reply's options replace it.
    /// Those of a number would be dominated, since the game is no number.
    fn bypassed(&self, player: Player, options: &[Game], game: &Operand) -> Options {
        let (mut waiting, mut kept) = (Options::from_slice(options), Options::new());
        let (opponent, mut has_changed) = (player.opponent(), false);
        while let Some(option) = waiting.pop() {
            let reverses = |&reply: &Game| self.suits(opponent, &self.forms.operand(reply), game);
            let Some(reply) = self.options(option, opponent).find(reverses) else {
                kept.push(option);
                continue;
            };
            for replacement in self.options(reply, player) {
                let beats = |&other: &Game| self.is_as_good(player, other, replacement);
                if !kept.iter().any(beats) && !waiting.contains(&replacement) {
                    waiting.push(replacement);
                    has_changed = true;
                }
            }
        }
        if has_changed {
            self.drop_dominated(player, &mut kept);
        }
        self.forms.sort(&mut kept);
        kept
    }
}
