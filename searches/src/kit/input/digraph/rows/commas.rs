//! Deciding what a comma in a weight means.

use std::borrow::Cow;

use crate::kit::input::digraph::Problem;
use crate::kit::wording::quote;

pub struct Commas<I> {
    weights: I,
    is_decimal: Option<bool>,
}

impl<'a, I: Iterator<Item = Cow<'a, str>>> Commas<I> {
    pub fn new(weights: I) -> Self {
        Self { weights, is_decimal: None }
    }

    /// Only another weight of the file, such as `1,5`, shows that its commas are decimal. Then `1,250`
    /// is 1.25, and it is `1.250` that is in doubt.
    pub fn with_point<'b>(&mut self, weight: &'b str) -> Result<Cow<'b, str>, Problem> {
        let may_be_thousands = |weight: &str, mark: char| {
            let (before, after) =
                weight.trim_start_matches(['-', '+', '\u{2212}']).split_once(mark)?;
            let group = after.split([',', '.']).next()?;
            Some(group.len() == 3 && (1..=3).contains(&before.len()) && !before.starts_with('0'))
        };
        let shows_decimal = |other: Cow<str>| may_be_thousands(&other, ',') == Some(false);
        let mut is_decimal =
            || *self.is_decimal.get_or_insert_with(|| self.weights.any(shows_decimal));
        let in_doubt = || Err(Problem::Separator(quote(weight)));
        match (may_be_thousands(weight, ','), may_be_thousands(weight, '.')) {
            (None, Some(true)) if is_decimal() => in_doubt(),
            (None, _) => Ok(weight.into()),
            (Some(true), None) if !is_decimal() => in_doubt(),
            (Some(_), None) => Ok(weight.replace(',', ".").into()),
            (Some(_), Some(_)) => in_doubt(),
        }
    }
}
