//! Comparing games.
//!
//! G ≤ H unless some G^L ≥ H or some H^R ≤ G. A number's options are never needed, by the number
//! avoidance theorem. Stops and means keep the order, so they settle most comparisons at once.

use std::cell::{Cell, RefCell};

use rustc_hash::FxHashMap;

use super::forms::{FormId, Forms};
use super::{Dyadic, Game};

const FEWEST_KEPT: usize = 1 << 14;
const MOST_KEPT: usize = 1 << 20;
/// A comparison that took so many others is not replaced. Otherwise the time could be exponential.
const COSTLY: u64 = 256;
/// The names of drafts start here, above those of all forms.
const FIRST_DRAFT: FormId = 1 << 31;

/// A game that is no number and may not be canonical yet, or any [`Game`].
#[derive(Clone, Copy)]
pub struct Operand<'a> {
    name: FormId,
    left_stop: Dyadic,
    right_stop: Dyadic,
    mean: Dyadic,
    /// Each less the left stop.
    options: [&'a [Game]; 2],
}

/// Whether the first form is at most the second plus the number.
type Question = (FormId, FormId, Dyadic);
type Comparison = (Question, bool);

/// One thread's latest comparisons.
pub struct Order {
    /// Each has one place, and replaces what was there.
    kept: RefCell<Vec<Comparison>>,
    costly: RefCell<FxHashMap<Question, bool>>,
    made: Cell<u64>,
    last_draft: Cell<FormId>,
}

impl Default for Order {
    fn default() -> Self {
        let kept = vec![Comparison::default(); FEWEST_KEPT].into();
        Self {
            kept,
            costly: RefCell::default(),
            made: Cell::new(0),
            last_draft: FIRST_DRAFT.into(),
        }
    }
}

impl Forms {
    #[inline]
    pub fn operand(&self, game: Game) -> Operand<'_> {
        let (form, left_stop) = (&self[game.form], game.left_stop);
        let (right_stop, mean) = (left_stop + form.right_stop, left_stop + form.mean);
        Operand { name: game.form, left_stop, right_stop, mean, options: form.options() }
    }
}

impl Order {
    /// How many comparisons needed a look at the options.
    pub fn made(&self) -> u64 {
        self.made.get()
    }

    /// A game whose left stop is 0.
    pub fn draft<'a>(
        &self,
        options: [&'a [Game]; 2],
        right_stop: Dyadic,
        mean: Dyadic,
    ) -> Operand<'a> {
        let name = self.last_draft.get().checked_add(1).unwrap_or_else(|| {
            self.kept.borrow_mut().fill(Comparison::default());
            self.costly.take();
            FIRST_DRAFT
        });
        self.last_draft.set(name);
        Operand { name, left_stop: Dyadic::ZERO, right_stop, mean, options }
    }

    #[inline]
    pub fn is_at_most(&self, forms: &Forms, g: &Operand, h: &Operand) -> bool {
        if g.left_stop > h.left_stop || g.right_stop > h.right_stop || g.mean > h.mean {
            return false;
        }
        g.left_stop < h.right_stop || g.name == h.name || self.by_options(forms, g, h)
    }

    fn by_options(&self, forms: &Forms, g: &Operand, h: &Operand) -> bool {
        let question = (g.name, h.name, h.left_stop - g.left_stop);
        let hash = std::hash::BuildHasher::hash_one(&rustc_hash::FxBuildHasher, question) as usize;
        let place = |kept: &[Comparison]| hash & (kept.len() - 1);
        let (asked, answer) = {
            let kept = self.kept.borrow();
            kept[place(&kept)]
        };
        if asked == question {
            return answer;
        }
        if let Some(&answer) = self.costly.borrow().get(&question) {
            return answer;
        }
        let before = self.made.replace(self.made.get() + 1);
        let option = |of: &Operand, option: &Game| forms.operand(option.plus(of.left_stop));
        // It is quick to see that one is an option of the other, as a smaller nimber is.
        let answer = !g.options[0].contains(&Game { left_stop: question.2, form: h.name })
            && !h.options[1].contains(&Game { left_stop: -question.2, form: g.name })
            && !g.options[0].iter().any(|left| self.is_at_most(forms, h, &option(g, left)))
            && !h.options[1].iter().any(|right| self.is_at_most(forms, &option(h, right), g));
        if self.made.get() - before > COSTLY {
            let mut costly = self.costly.borrow_mut();
            if costly.len() >= MOST_KEPT {
                costly.clear();
            }
            costly.insert(question, answer);
        }
        let mut kept = self.kept.borrow_mut();
        if 4 * kept.len() <= forms.count().min(MOST_KEPT) {
            *kept = vec![Comparison::default(); 2 * kept.len()];
        }
        let place = place(&kept);
        kept[place] = (question, answer);
        answer
    }
}
