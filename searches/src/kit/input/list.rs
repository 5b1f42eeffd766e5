//! A position that users type as a list of numbers.

/// The items of `3,1,0`, `3 1 0` or `[3; 1; 0]`, numbered from 1. Two commas in a row have an empty one.
pub fn items(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let inner = text.trim().trim_start_matches(['[', '(', '{']).trim_end_matches([']', ')', '}']);
    let cells = inner.split_terminator([',', ';']).map(str::trim);
    (1..).zip(cells.flat_map(|cell| cell.split_whitespace().chain(cell.is_empty().then_some(""))))
}
