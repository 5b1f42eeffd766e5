//! Thermographs, from temperature 0 upward.
//!
//! A player's wall at t is their stop once the game is cooled by t. Below the temperature it is the
//! best, over their options, of the opponent's wall there, less t. From there on it is the mean.

use smallvec::{SmallVec, smallvec};

use super::{Dyadic, Player, TooLarge};

/// A temperature, and the height of a wall there.
type Corner = (Dyadic, Dyadic);

/// What a player's wall is worth to the opponent, which never falls as t rises. From each corner to
/// the next it is level or has slope 1, and after the last it is level.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Wall(SmallVec<[Corner; 6]>);

impl Wall {
    fn at(&self, t: Dyadic) -> Dyadic {
        let after = self.0.iter().position(|corner| corner.0 > t);
        match after.map(|after| (self.0[after - 1], self.0[after])) {
            Some(((from, height), next)) if next.1 > height => height + (t - from),
            Some(((_, height), _)) => height,
            None => self.last().1,
        }
    }

    fn last(&self) -> Corner {
        self.0[self.0.len() - 1]
    }

    /// Goes on to a later point, and keeps only true corners.
    fn extend_to(&mut self, point: Corner) {
        match self.0[..] {
            [.., a, b] if (b.1 > a.1) == (point.1 > b.1) => _ = self.0.pop(),
            _ => {}
        }
        self.0.push(point);
    }

    fn finish(mut self) -> Self {
        if matches!(self.0[..], [.., a, b] if a.1 == b.1) {
            self.0.pop();
        }
        self
    }

    fn raised(&self, by: Dyadic) -> Self {
        Self(self.0.iter().map(|&(t, height)| (t, height + by)).collect())
    }

    /// The first corner of either wall after `t`.
    fn next_corner(&self, other: &Self, t: Dyadic) -> Option<Dyadic> {
        let next = |wall: &Self| wall.0.iter().map(|corner| corner.0).find(|&later| later > t);
        next(self).into_iter().chain(next(other)).min()
    }

    /// The higher of two walls at each temperature.
    fn highest(self, other: Self) -> Self {
        let (mut t, mut lead) = (Dyadic::ZERO, self.0[0].1 - other.0[0].1);
        let mut wall = Self(smallvec![(t, self.0[0].1.max(other.0[0].1))]);
        while let Some(next) = self.next_corner(&other, t) {
            let (ours, theirs) = (self.at(next), other.at(next));
            if lead.min(ours - theirs) < Dyadic::ZERO && lead.max(ours - theirs) > Dyadic::ZERO {
                wall.extend_to((t + lead.abs(), self.at(t + lead.abs())));
            }
            wall.extend_to((next, ours.max(theirs)));
            (t, lead) = (next, ours - theirs);
        }
        wall.finish()
    }
}

/// The walls of Left and Right. That of a number is a bare mast.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Thermograph {
    walls: [Wall; 2],
}

impl Thermograph {
    pub fn mast(number: Dyadic) -> Self {
        Self { walls: [-number, number].map(|height| Wall(smallvec![(Dyadic::ZERO, height)])) }
    }

    /// That of a game that is no number, from its options. Each is a number plus a game that has the
    /// given thermograph.
    pub(super) fn of_options<'a>(
        options: [impl Iterator<Item = (Dyadic, &'a Self)>; 2],
    ) -> Result<Self, TooLarge> {
        let best = |player: Player, options: &mut dyn Iterator<Item = (Dyadic, &Self)>| {
            let wall = |(number, option): (Dyadic, &Self)| {
                option.walls[player.opponent() as usize].raised(player.worth(number))
            };
            options.map(wall).reduce(Wall::highest).expect("a game that is no number has options")
        };
        let [mut left, mut right] = options;
        let best = [best(Player::Left, &mut left), best(Player::Right, &mut right)];
        let gap = |t| best[0].at(t) + best[1].at(t) - t - t;
        let mut t = Dyadic::ZERO;
        let mut walls = best.each_ref().map(|best| Wall(smallvec![(t, -best.at(t))]));
        while gap(t) > Dyadic::ZERO {
            let next = best[0].next_corner(&best[1], t).unwrap_or(t + gap(t));
            t = match gap(t) - gap(next) {
                _ if gap(next) > Dyadic::ZERO => next,
                closed if closed == next - t => t + gap(t),
                _ => t + gap(t).half()?,
            };
            walls
                .iter_mut()
                .zip(&best)
                .for_each(|(wall, best)| wall.extend_to((t, t - best.at(t))));
        }
        Ok(Self { walls: walls.map(Wall::finish) })
    }

    pub fn plus(&self, number: Dyadic) -> Self {
        Self { walls: [self.walls[0].raised(-number), self.walls[1].raised(number)] }
    }

    /// The player's stop at a temperature of at least 0.
    pub fn wall(&self, player: Player, t: Dyadic) -> Dyadic {
        -player.worth(self.walls[player as usize].at(t))
    }

    /// The temperature and stop at each corner of the player's wall.
    pub fn corners(&self, player: Player) -> impl Iterator<Item = (Dyadic, Dyadic)> {
        self.walls[player as usize].0.iter().map(move |&(t, height)| (t, -player.worth(height)))
    }

    pub fn mean(&self) -> Dyadic {
        self.walls[1].last().1
    }

    /// Where the mast begins: the temperature, or 0 for a number.
    pub fn foot_of_mast(&self) -> Dyadic {
        self.walls[0].last().0.max(self.walls[1].last().0)
    }
}
