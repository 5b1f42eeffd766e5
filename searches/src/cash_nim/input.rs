//! Heaps as users type them.

use nimgrid_shared::SearchError;

use super::rules::Heaps;
use crate::kit::Result;
use crate::kit::input::items;
use crate::kit::wording::quote;

pub fn heaps(text: &str) -> Result<Heaps> {
    let heap = |(place, word): (usize, &str)| {
        word.parse().map_err(|_| {
            let (word, most) = (quote(word), u32::MAX);
            SearchError::bad_input(format!(
                "heap {place}: {word} is not a number of coins from 0 to {most}; write 15,12,3"
            ))
        })
    };
    items(text).map(heap).collect()
}
