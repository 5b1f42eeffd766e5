//! Canonical forms, each kept once, for all threads.
//!
//! A game is a number plus a form whose left stop is 0. Adding a number to a canonical form that is
//! no number adds it to each option, so all such translates share one form.

use std::hash::BuildHasher;
use std::sync::{Arc, OnceLock};

use dashmap::{DashMap, DashSet, Entry};
use rustc_hash::FxBuildHasher;

use super::{Dyadic, Player, Thermograph, TooLarge};

/// The most moves before a form becomes a number. It bounds every recursion.
pub const DEEPEST: u16 = 400;

/// The order in which a form was first met. No result may depend on it.
pub type FormId = u32;

/// The value of a game. Two from the same [`Games`](super::Games) are equal only if their values are.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[repr(Rust, packed(4))]
pub struct Game {
    pub(super) left_stop: Dyadic,
    pub(super) form: FormId,
}

impl Game {
    pub const ZERO: Self = Self::number(Dyadic::ZERO);

    pub const fn number(number: Dyadic) -> Self {
        Self { left_stop: number, form: 0 }
    }

    pub fn as_number(self) -> Option<Dyadic> {
        (self.form == 0).then_some(self.left_stop)
    }

    pub(super) fn plus(self, number: Dyadic) -> Self {
        Self { left_stop: self.left_stop + number, form: self.form }
    }
}

/// A canonical form whose left stop is 0. That of numbers has no options.
pub struct Form {
    pub right_stop: Dyadic,
    pub mean: Dyadic,
    /// Left's and then Right's, each in the order of [`Forms::sort`].
    options: Box<[Game]>,
    left_options: u32,
    pub depth: u16,
    /// A hash of the whole tree, and so the same in every process.
    pub fingerprint: u64,
    /// No follower has a left stop further from 0.
    reach: Dyadic,
    pub thermograph: Arc<Thermograph>,
    pub negative: OnceLock<FormId>,
}

impl Form {
    pub fn options(&self) -> [&[Game]; 2] {
        self.options.split_at(self.left_options as usize).into()
    }
}

/// Every form that has been met.
pub struct Forms {
    forms: boxcar::Vec<Form>,
    /// By fingerprint. Where two collide, the later has the next free key.
    index: DashMap<u64, FormId, FxBuildHasher>,
    /// Forms are many times as numerous as their thermographs.
    thermographs: DashSet<Arc<Thermograph>, FxBuildHasher>,
    most: usize,
}

impl std::ops::Index<FormId> for Forms {
    type Output = Form;

    fn index(&self, id: FormId) -> &Form {
        &self.forms[id as usize]
    }
}

impl Forms {
    pub fn new(most: usize) -> Self {
        let number = Form {
            right_stop: Dyadic::ZERO,
            mean: Dyadic::ZERO,
            options: Box::default(),
            left_options: 0,
            depth: 0,
            fingerprint: 0,
            reach: Dyadic::ZERO,
            thermograph: Thermograph::mast(Dyadic::ZERO).into(),
            negative: 0.into(),
        };
        let (index, thermographs) = Default::default();
        Self { forms: boxcar::vec![number], index, thermographs, most }
    }

    pub fn count(&self) -> usize {
        self.forms.count()
    }

    /// Puts options in an order that does not depend on when their forms were met.
    pub fn sort(&self, options: &mut [Game]) {
        let fingerprint = |game: &Game| self[game.form].fingerprint;
        options.sort_unstable_by(|a, b| {
            { a.left_stop }.cmp(&{ b.left_stop }).then_with(|| fingerprint(a).cmp(&fingerprint(b)))
        });
    }

    /// That of a game with these options, which is no number.
    pub fn thermograph(&self, options: [&[Game]; 2]) -> Result<Thermograph, TooLarge> {
        let parts = |option: &Game| (option.left_stop, &*self[option.form].thermograph);
        Thermograph::of_options(options.map(|options| options.iter().map(parts)))
    }

    fn fingerprint(&self, options: [&[Game]; 2]) -> u64 {
        let add = |hash: u64, option: &Game| {
            FxBuildHasher.hash_one((hash, option.left_stop, self[option.form].fingerprint))
        };
        options.into_iter().flatten().fold(options[Player::Left as usize].len() as u64, add)
    }

    /// The form with these sorted options, if it has been met.
    pub fn find(&self, options: [&[Game]; 2]) -> Option<FormId> {
        let id = *self.index.get(&self.fingerprint(options))?;
        (self[id].options() == options).then_some(id)
    }

    /// The form with these sorted options, which are canonical and give a left stop of 0.
    pub fn intern(
        &self,
        options: [&[Game]; 2],
        thermograph: impl FnOnce() -> Result<Thermograph, TooLarge>,
    ) -> Result<FormId, TooLarge> {
        let fingerprint = self.fingerprint(options);
        let mut key = fingerprint;
        loop {
            match self.index.entry(key) {
                Entry::Occupied(met) if self[*met.get()].options() == options => {
                    return Ok(*met.get());
                }
                Entry::Occupied(_) => key = key.wrapping_add(1),
                Entry::Vacant(place) => {
                    let id = self.forms.push(self.form(options, fingerprint, thermograph()?)?);
                    return Ok(*place.insert(id as FormId));
                }
            }
        }
    }

    fn form(
        &self,
        options: [&[Game]; 2],
        fingerprint: u64,
        thermograph: Thermograph,
    ) -> Result<Form, TooLarge> {
        let (mut depth, mut reach) = (0, Dyadic::ZERO);
        for option in options.into_iter().flatten() {
            depth = depth.max(self[option.form].depth + 1);
            reach = reach.max(self[option.form].reach + option.left_stop.abs());
        }
        if depth > DEEPEST {
            return Err(TooLarge::Depth);
        } else if self.count() >= self.most {
            return Err(TooLarge::Forms(self.most));
        }
        let known = self.thermographs.get(&thermograph).map(|known| known.clone());
        let thermograph = known.unwrap_or_else(|| {
            let new = Arc::new(thermograph);
            self.thermographs.insert(new.clone());
            new
        });
        Ok(Form {
            right_stop: thermograph.wall(Player::Right, Dyadic::ZERO),
            mean: thermograph.mean(),
            options: options.concat().into(),
            left_options: options[0].len() as u32,
            depth,
            fingerprint,
            reach: reach.within_limits()?,
            thermograph,
            negative: OnceLock::new(),
        })
    }
}
