//! Seeded changes to valid samples.

/// Numbers at the edges of the types and limits, and the marks that the formats give a meaning.
const NUMBERS: &str = "0 1 -1 2 63 64 65 255 1000001 4294967295 4294967296 9223372036854775807 \
    -9223372036854775808 18446744073709551615 170141183460469231731687303715884105728 1e400 1e-400 \
    0.5 1/0 10^19 null";
const MARKS: [&str; 30] = [
    "(", ")", "[", "]", "{", "}", "\"", "\\", ",", ";", ":", "..", "->", "<", "=", "-", "^", "/",
    "#", "&", "~", "x", " ", "\t", "\n", "\r", "\0", "\u{feff}", "é", "\u{2212}",
];

/// How many cases to try of each sample: `FUZZ_CASES`, or enough for some seconds in all.
pub fn cases() -> u64 {
    std::env::var("FUZZ_CASES").map_or(40, |cases| cases.parse().expect("FUZZ_CASES is a number"))
}

/// SplitMix64.
pub struct Dice(pub u64);

impl Dice {
    pub fn below(&mut self, end: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        (mixed ^ mixed >> 31) as usize % end.max(1)
    }

    /// `sample` with one to three changes, which suit text if it is that.
    pub fn mutate(&mut self, sample: &[u8]) -> Vec<u8> {
        let is_text = str::from_utf8(sample).is_ok_and(|text| !text.contains(['\0', '\u{1}']));
        let mut bytes = sample.to_vec();
        for _ in 0..=self.below(5).saturating_sub(2) {
            // Headers and lengths come first, so short distances from the start are favoured.
            let reach = if self.below(4) == 0 { bytes.len().min(24) } else { bytes.len() };
            let at = self.below(reach);
            let (one, some) = (bytes.len().min(at + 1), bytes.len().min(at + 1 + self.below(12)));
            let (replaced, new) = match self.below(10) {
                0 => (at..some, Vec::new()),
                1 => (at..at, bytes[at..some].repeat([1, 1, 2, 300][self.below(4)])),
                2 if self.below(3) == 0 => (at..bytes.len(), Vec::new()),
                2 | 3 => (at..one, vec![self.below(256) as u8]),
                4..=6 if is_text => {
                    let start = at + bytes[at..].iter().position(u8::is_ascii_digit).unwrap_or(0);
                    let digits = bytes[start..].iter().take_while(|b| b.is_ascii_digit()).count();
                    let numbers: Vec<&str> = NUMBERS.split(' ').collect();
                    (start..start + digits, numbers[self.below(numbers.len())].into())
                }
                _ if is_text => (at..[at, one][self.below(2)], MARKS[self.below(30)].into()),
                // The largest varints of 16, 32, 64 and 128 bits.
                4..=6 => {
                    let (length, last) = [(2, 3), (4, 15), (9, 1), (18, 3)][self.below(4)];
                    let lowest = [0xff - self.below(2) as u8];
                    (at..one, [&lowest[..], &vec![0xff; length - 1], &[last]].concat())
                }
                7 => (at..one, vec![0]),
                _ => (at..one, bytes[at..one].iter().map(|b| b ^ 1 << self.below(8)).collect()),
            };
            bytes.splice(replaced, new);
        }
        bytes
    }
}
