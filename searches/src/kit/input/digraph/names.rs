//! The names of vertices.

use std::borrow::Cow;
use std::hash::BuildHasher;

use icu_normalizer::ComposingNormalizerBorrowed;
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};
use serde::{Deserialize, Serialize};

use super::MAX_VERTICES;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Names {
    CountedFrom(u32),
    Listed(Vec<String>),
}

impl Names {
    pub fn of(&self, vertex: usize) -> Cow<'_, str> {
        match self {
            Self::CountedFrom(first) => (vertex as u64 + u64::from(*first)).to_string().into(),
            Self::Listed(names) => names[vertex].as_str().into(),
        }
    }
}

impl Default for Names {
    fn default() -> Self {
        Self::CountedFrom(0)
    }
}

/// Numbers names as they come.
#[derive(Default)]
pub struct NameIndex {
    names: IndexSet<String, FxBuildHasher>,
    /// The vertex that each small number names, plus 1. Large files mostly have such names, and
    /// this finds one with a single cache miss.
    by_number: Vec<u32>,
    /// The same for other short names, which `names` would find with three.
    by_letters: FxHashMap<ShortName, u32>,
}

impl NameIndex {
    pub fn find(&self, name: &str) -> Option<u32> {
        match small_number(name).ok_or_else(|| short_name(name)) {
            Ok(number) => self.by_number.get(number)?.checked_sub(1),
            Err(Some(letters)) => self.by_letters.get(&letters).copied(),
            Err(None) => self.names.get_index_of(name).map(|vertex| vertex as u32),
        }
    }

    /// Adds a name that is new.
    pub fn add(&mut self, name: &str) {
        self.names.insert(name.to_owned());
        if let Some(number) = small_number(name) {
            self.by_number.resize(self.by_number.len().max(number + 1), 0);
            self.by_number[number] = self.names.len() as u32;
        } else if let Some(letters) = short_name(name) {
            self.by_letters.insert(letters, self.names.len() as u32 - 1);
        }
    }

    pub fn name(&self, vertex: u32) -> &str {
        &self.names[vertex as usize]
    }

    pub fn iter(&self) -> impl Iterator<Item = &str> {
        self.names.iter().map(String::as_str)
    }

    /// Two names that somebody may have meant as one.
    pub fn twins(&self) -> Option<(&str, &str)> {
        let mut unusual = FxHashMap::default();
        self.iter().zip(0..).find_map(|(name, vertex)| {
            let key = folded(name);
            if key == name {
                return None;
            }
            let earlier = unusual.insert(FxBuildHasher.hash_one(&key), vertex);
            let earlier = earlier.filter(|&other| folded(self.name(other)) == key);
            let twin = earlier.or_else(|| self.find(&key))?;
            Some((self.name(twin.min(vertex)), self.name(twin.max(vertex))))
        })
    }

    pub fn into_names(self) -> Option<Names> {
        (!self.names.is_empty()).then(|| Names::Listed(self.names.into_iter().collect()))
    }
}

/// Its length, and then its bytes.
type ShortName = [u8; 12];

fn short_name(name: &str) -> Option<ShortName> {
    let mut letters = [name.len() as u8; size_of::<ShortName>()];
    letters.get_mut(1..name.len() + 1)?.copy_from_slice(name.as_bytes());
    Some(letters)
}

/// The number that `name` spells in the usual way.
fn small_number(name: &str) -> Option<usize> {
    let is_usual = (1..=7).contains(&name.len()) && (name == "0" || !name.starts_with('0'));
    let digit = |number: usize, byte: u8| {
        byte.is_ascii_digit().then(|| 10 * number + usize::from(byte - b'0'))
    };
    is_usual.then(|| name.bytes().try_fold(0, digit))?.filter(|&number| number <= MAX_VERTICES)
}

/// A name without its case, its spaces, a last full stop, the encoding of its letters, and the way a
/// number is spelt.
fn folded(name: &str) -> Cow<'_, str> {
    let is_plain = |byte: u8| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'_';
    let is_whole = || !name.starts_with('0') && name.bytes().all(|byte| byte.is_ascii_digit());
    if name.bytes().all(is_plain) && (name.starts_with(char::is_alphabetic) || is_whole()) {
        return name.into();
    }
    let is_seen = |&c: &char| !c.is_whitespace() && !('\u{200b}'..='\u{200f}').contains(&c);
    let seen: String = name.chars().filter(is_seen).flat_map(char::to_lowercase).collect();
    match seen.parse::<f64>() {
        Ok(number) if number.abs() < 1e15 => number.to_string().into(),
        _ => ComposingNormalizerBorrowed::new_nfkc()
            .normalize(seen.trim_end_matches('.'))
            .into_owned()
            .into(),
    }
}
