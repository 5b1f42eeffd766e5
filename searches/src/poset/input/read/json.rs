//! JSON: a map from each element to those above it, or a list of pairs.

use std::fmt;

use serde::Deserializer;
use serde::de::{Error, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;

use super::{Mistake, Problem, Relation};
use crate::kit::wording::quote;

/// Lines may start with brackets too, as `{1} {1,2}` does.
pub fn recognises(text: &str) -> bool {
    let mut signs = text.chars().filter(|c| !c.is_whitespace());
    match (signs.next(), signs.next()) {
        (Some('{'), Some('}')) => signs.next().is_none(),
        (Some('{'), Some('"')) | (Some('['), Some('[' | '{')) => true,
        (Some('{'), _) => signs.take_while(|&c| c != '}').any(|c| c == ':'),
        _ => false,
    }
}

pub fn read(text: &str, relation: &mut Relation) -> Result<(), Mistake> {
    let mut json = serde_json::Deserializer::from_str(text);
    let mut refusal = None;
    let read = json.deserialize_any(Entries { relation, refusal: &mut refusal });
    read.and_then(|()| json.end()).map_err(|error| {
        let message = error.to_string();
        let cause = message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause);
        refusal.unwrap_or(Problem::Json(cause.to_owned())).on(error.line())
    })
}

/// Takes entries as they come, since a key may be repeated.
struct Entries<'a> {
    relation: &'a mut Relation,
    refusal: &'a mut Option<Problem>,
}

impl Entries<'_> {
    fn add<E: Error>(&mut self, lower: &str, uppers: &[&RawValue]) -> Result<(), E> {
        let uppers = uppers.iter().map(|upper| name(upper)).collect::<Result<Vec<_>, E>>()?;
        let added = self.relation.element(lower).and_then(|lower| {
            uppers.iter().try_for_each(|upper| {
                let upper = self.relation.element(upper)?;
                self.relation.relate(lower, upper);
                Ok(())
            })
        });
        added.map_err(|problem| E::custom(self.refusal.insert(problem)))
    }
}

fn name<E: Error>(value: &RawValue) -> Result<String, E> {
    match value.get() {
        text if text.starts_with('"') => serde_json::from_str(text).map_err(E::custom),
        text if text.starts_with(|c: char| c == '-' || c.is_ascii_digit()) => Ok(text.to_owned()),
        text => Err(E::custom(format!("{} is neither text nor a number", quote(text)))),
    }
}

impl<'de> Visitor<'de> for Entries<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a map")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<(), A::Error> {
        while let Some((lower, value)) = map.next_entry::<String, &RawValue>()? {
            let uppers = serde_json::from_str::<Option<Vec<&RawValue>>>(value.get());
            self.add(&lower, &uppers.map_or_else(|_| vec![value], Option::unwrap_or_default))?;
        }
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut list: A) -> Result<(), A::Error> {
        while let Some(pair) = list.next_element::<Vec<&RawValue>>()? {
            match pair.split_first() {
                Some((lower, upper)) if upper.len() <= 1 => self.add(&name(lower)?, upper)?,
                _ => return Err(A::Error::custom("a list in a list must be a pair")),
            }
        }
        Ok(())
    }
}
