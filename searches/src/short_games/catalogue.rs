//! Games as blocks hold them.
//!
//! A *page* is some games, with each of their forms that no earlier page has. Those who read the same
//! pages in the same order number the forms alike, whatever else they have met. So a page's bytes
//! depend only on its games and on the earlier pages.

use nimgrid_shared::SearchError;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::forms::FormId;
use super::{Dyadic, Game, Games, Options, Player};
use crate::kit::Result;

/// A left stop, and the number of a form.
type Entry = (Dyadic, u32);

/// Some games, written out.
#[derive(Default, Serialize, Deserialize)]
pub struct Page {
    /// The options of each new form, which come before it. They are numbered on from the catalogue.
    forms: Vec<[SmallVec<[Entry; 4]>; 2]>,
    games: Vec<Entry>,
}

/// The forms of the pages that were read, in order.
pub struct Catalogue {
    forms: Vec<FormId>,
    /// The first place in `forms` of each form, or else `u32::MAX`.
    numbers: Vec<u32>,
}

impl Default for Catalogue {
    fn default() -> Self {
        Self { forms: vec![0], numbers: vec![0] }
    }
}

impl Catalogue {
    pub fn size(&self) -> usize {
        self.forms.len()
    }

    /// Writes `values` for a reader whose catalogue has `size` forms.
    pub fn write(&self, size: usize, games: &Games, values: &[Game]) -> Page {
        let (page, new) = Default::default();
        let mut writer = Writer { catalogue: self, size, games, page, new };
        writer.page.games = values.iter().map(|&value| writer.entry(value)).collect();
        writer.page
    }

    /// The games of a page that was written for this catalogue, and its new forms.
    pub fn read(&self, games: &Games, page: &Page) -> Result<(Vec<Game>, Vec<FormId>)> {
        let mut new = Vec::with_capacity(page.forms.len());
        let game = |new: &[FormId], &(left_stop, number): &Entry| {
            let (number, old) = (number as usize, &self.forms);
            let form = old.get(number).or_else(|| new.get(number - old.len()));
            let form = *form.ok_or_else(|| SearchError::damaged("a page lacks a form"))?;
            Ok::<_, SearchError>(Game { left_stop, form })
        };
        for entries in &page.forms {
            let mut options = [Options::new(), Options::new()];
            for (options, entries) in options.iter_mut().zip(entries) {
                *options = entries.iter().map(|entry| game(&new, entry)).collect::<Result<_>>()?;
            }
            let stops = |player: Player| {
                let stop = move |&option: &Game| games.stop(option, player.opponent());
                options[player as usize].iter().map(stop)
            };
            let (left_stop, right_stop) = (stops(Player::Left).max(), stops(Player::Right).min());
            if left_stop != Some(Dyadic::ZERO) || right_stop.is_none() || right_stop > left_stop {
                return Err(SearchError::damaged("a page has a form with impossible stops"));
            }
            new.push(games.intern(options).map_err(SearchError::damaged)?);
        }
        let values = page.games.iter().map(|entry| game(&new, entry)).collect::<Result<_>>()?;
        Ok((values, new))
    }

    /// Numbers the new forms of some pages.
    pub fn extend(&mut self, forms: impl IntoIterator<Item = FormId>) {
        for form in forms {
            let place = form as usize;
            if place >= self.numbers.len() {
                self.numbers.resize(place + 1, u32::MAX);
            }
            if self.numbers[place] == u32::MAX {
                self.numbers[place] = self.forms.len() as u32;
                self.forms.push(form);
            }
        }
    }
}

struct Writer<'a> {
    catalogue: &'a Catalogue,
    size: usize,
    games: &'a Games,
    page: Page,
    new: FxHashMap<FormId, u32>,
}

impl Writer<'_> {
    fn entry(&mut self, Game { left_stop, form }: Game) -> Entry {
        let old = self.catalogue.numbers.get(form as usize).filter(|&&n| (n as usize) < self.size);
        if let Some(&number) = old.or_else(|| self.new.get(&form)) {
            return (left_stop, number);
        }
        let options = self.games.forms[form].options();
        let options = options.map(|options| options.iter().map(|&o| self.entry(o)).collect());
        let number = (self.size + self.page.forms.len()) as u32;
        self.page.forms.push(options);
        self.new.insert(form, number);
        (left_stop, number)
    }
}
