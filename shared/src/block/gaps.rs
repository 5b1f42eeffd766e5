//! A filter for content that is mostly ascending 16-bit words, as lists of positions are.
//!
//! It writes the gap from each word to the next: all the low bytes, then all the high bytes, then
//! any odd byte. Zstandard can do little with the words, but nearly halves the gaps.

const SAMPLE_WORDS: usize = 256;

/// Whether the words in the middle of `content` mostly rise by small steps.
pub fn suit(content: &[u8]) -> bool {
    let words = content.as_chunks().0;
    let sample = words[words.len() / 2..].get(..SAMPLE_WORDS).unwrap_or_default();
    let is_small = |gap: &u16| (1..2048).contains(gap);
    10 * gaps(sample).filter(is_small).count() > 9 * SAMPLE_WORDS
}

pub fn split(content: &[u8]) -> [Vec<u8>; 2] {
    let (words, odd) = content.as_chunks();
    let first = words.first().copied();
    let low = first.map(|[low, _]| low).into_iter().chain(gaps(words).map(|gap| gap as u8));
    let high = first.map(|[_, high]| high).into_iter().chain(gaps(words).map(|g| (g >> 8) as u8));
    [low.collect(), high.chain(odd.iter().copied()).collect()]
}

pub fn join(planes: &[u8]) -> Vec<u8> {
    let mut content = planes.to_vec();
    let (low, high) = planes.split_at(planes.len() / 2);
    let mut word = 0_u16;
    for (place, (&low, &high)) in content.as_chunks_mut().0.iter_mut().zip(low.iter().zip(high)) {
        word = word.wrapping_add(u16::from_le_bytes([low, high]));
        *place = word.to_le_bytes();
    }
    content
}

fn gaps(words: &[[u8; 2]]) -> impl Iterator<Item = u16> {
    let gap =
        |(a, b): (&[u8; 2], &[u8; 2])| u16::from_le_bytes(*b).wrapping_sub(u16::from_le_bytes(*a));
    words.iter().zip(words.get(1..).unwrap_or_default()).map(gap)
}
