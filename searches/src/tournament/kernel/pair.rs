//! All that is said of one pair: its class, its period and preperiod, and the side that it favours.

use std::task::Poll;

use serde::{Deserialize, Serialize};

use super::{CycleWalk, PreperiodWalk, RepeatingPart};
use crate::tournament::rules::{Class, Rules};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Ending {
    pub cycle: RepeatingPart,
    pub preperiod: u64,
    /// In a dominated or weak pair, whether the letter that recurs is L.
    pub favours_left: Option<bool>,
}

/// The search for a pair's [`Ending`], a slice at a time.
#[derive(Serialize, Deserialize)]
pub struct PairWalk {
    walk: CycleWalk,
    found: Option<(RepeatingPart, PreperiodWalk)>,
}

fn favours_left(walk: &CycleWalk) -> Option<bool> {
    let [has_l, has_r] = walk.letters();
    (has_l != has_r).then_some(has_l)
}

fn finish<T>(mut advance: impl FnMut() -> Poll<T>) -> T {
    loop {
        if let Poll::Ready(result) = advance() {
            return result;
        }
    }
}

/// Whether a pair of this class favours Left. A tournament stores no side for a weak pair, so that
/// one is played again.
pub fn favoured_side(rules: Rules<'_>, class: Class, max_steps: u64) -> Option<bool> {
    if class != Class::Weak {
        return class.winner(true, false);
    }
    let mut walk = CycleWalk::new(rules);
    finish(|| walk.advance(rules, max_steps)).and_then(|_| favours_left(&walk))
}

impl PairWalk {
    pub fn new(rules: Rules<'_>) -> Self {
        Self { walk: CycleWalk::new(rules), found: None }
    }

    /// Whether a walk that was read back can be one of this pair.
    pub fn fits(&self, rules: Rules<'_>) -> bool {
        self.walk.fits(rules) && self.found.iter().all(|(_, walk)| walk.fits(rules))
    }

    /// It ends with `None` if the pair is unresolved.
    pub fn advance(&mut self, rules: Rules<'_>, max_steps: u64) -> Poll<Option<Ending>> {
        if self.found.is_none() {
            let Some(cycle) = std::task::ready!(self.walk.advance(rules, max_steps)) else {
                return Poll::Ready(None);
            };
            self.found = Some((cycle, PreperiodWalk::new(rules)));
        }
        let (favours_left, Some((cycle, walk))) = (favours_left(&self.walk), &mut self.found)
        else {
            return Poll::Ready(None);
        };
        walk.advance(rules, cycle.period)
            .map(|preperiod| Some(Ending { cycle: *cycle, preperiod, favours_left }))
    }

    pub fn finish(mut self, rules: Rules<'_>, max_steps: u64) -> Option<Ending> {
        finish(|| self.advance(rules, max_steps))
    }
}
