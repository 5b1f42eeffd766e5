//! Short games by their definitions, with nothing simplified or remembered.

use super::Player;

/// Left's options, and Right's.
#[derive(Clone, Debug, Default)]
pub struct Tree(pub [Vec<Tree>; 2]);

impl Tree {
    pub fn options(&self, player: Player) -> &[Self] {
        &self.0[player as usize]
    }

    /// The number is a dyadic fraction.
    pub fn number(number: f64) -> Self {
        let steps = std::iter::successors(Some(1.0), |step| Some(step / 2.0));
        let step = steps.into_iter().find(|step| number % step == 0.0).expect("it is dyadic");
        let option = |has_one: bool, to: f64| Vec::from_iter(has_one.then(|| Self::number(to)));
        Self([
            option(step < 1.0 || number > 0.0, number - step),
            option(step < 1.0 || number < 0.0, number + step),
        ])
    }

    pub fn negative(&self) -> Self {
        Self(Player::BOTH.map(|p| self.options(p.opponent()).iter().map(Self::negative).collect()))
    }

    pub fn sum(&self, other: &Self) -> Self {
        Self(Player::BOTH.map(|player| {
            let here = self.options(player).iter().map(|option| option.sum(other));
            here.chain(other.options(player).iter().map(|option| self.sum(option))).collect()
        }))
    }

    pub fn wins_moving_first(&self, player: Player) -> bool {
        self.options(player).iter().any(|option| !option.wins_moving_first(player.opponent()))
    }

    pub fn is_at_most(&self, other: &Self) -> bool {
        !self.options(Player::Left).iter().any(|left| other.is_at_most(left))
            && !other.options(Player::Right).iter().any(|right| right.is_at_most(self))
    }

    /// The number that it equals, if any. The search for it goes down the tree of numbers.
    pub fn as_number(&self) -> Option<f64> {
        let (mut guess, mut step) = (0.0_f64, 1.0);
        loop {
            let direction =
                match (Self::number(guess).is_at_most(self), self.is_at_most(&Self::number(guess)))
                {
                    (true, true) => return Some(guess),
                    // A number is born no later than any game that equals it.
                    _ if Self::number(guess).birthday() >= self.birthday() => return None,
                    (true, false) => 1.0,
                    (false, true) => -1.0,
                    (false, false) => return None,
                };
            step = if step < 1.0 || direction * guess < 0.0 { step / 2.0 } else { 1.0 };
            guess += direction * step;
        }
    }

    fn birthday(&self) -> usize {
        self.0.iter().flatten().map(|option| option.birthday() + 1).max().unwrap_or(0)
    }

    /// Left's and Right's walls at the temperatures 0, `step`, 2 `step` and so on. They must meet at
    /// one of those.
    pub fn walls(&self, step: f64, count: usize) -> Vec<[f64; 2]> {
        if let Some(number) = self.as_number() {
            return vec![[number; 2]; count];
        }
        let [left, right] = self.0.each_ref().map(|options| {
            options.iter().map(|option| option.walls(step, count)).collect::<Vec<_>>()
        });
        let mut walls: Vec<[f64; 2]> = Vec::new();
        for index in 0..count {
            let t = index as f64 * step;
            walls.push(match walls.last() {
                Some(&mast @ [left, right]) if left == right => mast,
                _ => [
                    left.iter().map(|walls| walls[index][1]).fold(f64::MIN, f64::max) - t,
                    right.iter().map(|walls| walls[index][0]).fold(f64::MAX, f64::min) + t,
                ],
            });
        }
        walls
    }
}
