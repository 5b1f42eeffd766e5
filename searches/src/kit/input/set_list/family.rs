//! Families of sets: formulas, and the ranges of their parameters.

use std::str::FromStr;

use super::expression::{Expression, Undefined};
use super::parser::SyntaxError;
use super::{SetList, TooLong, parser};
use crate::kit::{MoveSet, MoveSetError, Span, SpanError};

const PARAMETER_LIMIT: usize = 8;
/// The most choices of parameters that are put to `--where`.
const CHOICE_LIMIT: u128 = 20_000_000;

/// `NAME=A..B`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Parameter {
    name: String,
    first: u32,
    last: u32,
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum ParameterError {
    #[error("write a name and a range, as in s=1..30")]
    NoRange,
    #[error(
        "'{0}' cannot name a parameter; use letters, then digits or _, other than {words}",
        words = parser::KEYWORDS.join(", ")
    )]
    Name(String),
    #[error(transparent)]
    Range(#[from] SpanError),
    #[error("the ends of a range are numbers; relate parameters with --where, as in --where 'a<b'")]
    Formula,
    #[error("a parameter goes up to {}", MoveSet::MOVE_LIMIT)]
    TooLarge,
}

impl FromStr for Parameter {
    type Err = ParameterError;

    fn from_str(text: &str) -> Result<Self, ParameterError> {
        let (name, range) = text.split_once('=').ok_or(ParameterError::NoRange)?;
        if range.split('.').any(|end| end.trim().starts_with(char::is_alphabetic)) {
            return Err(ParameterError::Formula);
        }
        let (name, range) = (name.trim().to_owned(), range.parse::<Span>()?);
        if !name.starts_with(|c: char| c.is_ascii_alphabetic())
            || !name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
            || parser::KEYWORDS.contains(&&*name.to_lowercase())
        {
            return Err(ParameterError::Name(name));
        }
        if range.last() > MoveSet::MOVE_LIMIT.into() {
            return Err(ParameterError::TooLarge);
        }
        Ok(Self { name, first: range.first() as u32, last: range.last() as u32 })
    }
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub(super) enum FamilyError {
    #[error("{0}, {1}")]
    Syntax(&'static str, SyntaxError),
    #[error("{flag}{}: {cause}", at(.choice))]
    Undefined { flag: &'static str, choice: String, cause: Undefined },
    #[error("--family{}: {cause}; change the ranges, or add --where", at(.choice))]
    NotASet { choice: String, cause: MoveSetError },
    #[error("--param {0} is given twice; names must differ in more than case")]
    Repeated(String),
    #[error("--param {0} is in neither --family nor --where; use it or leave it out")]
    Unused(String),
    #[error("a family has at most {PARAMETER_LIMIT} parameters")]
    TooManyParameters,
    #[error("the parameters have over {CHOICE_LIMIT} combinations; narrow their ranges")]
    TooManyChoices,
    #[error("no values of the parameters pass --where; loosen it, or widen their ranges")]
    Empty,
    #[error(transparent)]
    TooLong(#[from] TooLong),
}

fn at(choice: &str) -> String {
    if choice.is_empty() { String::new() } else { format!(", at {choice}") }
}

/// The set for each choice of parameters that passes `filter`. The last parameter varies fastest.
pub(super) fn expand(
    formulas: &str,
    parameters: &[Parameter],
    filter: Option<&str>,
) -> Result<SetList, FamilyError> {
    check(parameters, filter.is_some())?;
    let names: Vec<String> = parameters.iter().map(|parameter| parameter.name.clone()).collect();
    let formulas = parser::parse_set(formulas, &names)
        .map_err(|error| FamilyError::Syntax("--family", error))?;
    let filter = filter.map(|text| parser::parse_test(text, &names)).transpose();
    let filter = filter.map_err(|error| FamilyError::Syntax("--where", error))?;
    let is_used = |index| formulas.iter().chain(&filter).any(|formula| formula.mentions(index));
    if let Some(unused) = (0..names.len()).find(|&index| !is_used(index)) {
        return Err(FamilyError::Unused(names[unused].clone()));
    }

    let mut list = SetList::default();
    let mut values: Vec<u32> = parameters.iter().map(|parameter| parameter.first).collect();
    loop {
        if let Some(set) = member(&formulas, filter.as_ref(), &names, &values)? {
            list.push(set, values.clone())?;
        }
        if !advance(&mut values, parameters) {
            break;
        }
    }
    if list.sets.is_empty() {
        return Err(FamilyError::Empty);
    }
    Ok(SetList { parameters: names, ..list })
}

fn check(parameters: &[Parameter], is_filtered: bool) -> Result<(), FamilyError> {
    if parameters.len() > PARAMETER_LIMIT {
        return Err(FamilyError::TooManyParameters);
    }
    for (index, Parameter { name, .. }) in parameters.iter().enumerate() {
        if parameters[..index].iter().any(|earlier| earlier.name.eq_ignore_ascii_case(name)) {
            return Err(FamilyError::Repeated(name.clone()));
        }
    }
    let sizes = parameters.iter().map(|parameter| u128::from(parameter.last - parameter.first) + 1);
    match sizes.fold(1, u128::saturating_mul) {
        choices if !is_filtered && choices > SetList::SET_LIMIT as u128 => Err(TooLong.into()),
        choices if choices > CHOICE_LIMIT => Err(FamilyError::TooManyChoices),
        _ => Ok(()),
    }
}

/// Goes on to the next choice, like an odometer, unless this is the last.
fn advance(values: &mut [u32], parameters: &[Parameter]) -> bool {
    for (value, parameter) in values.iter_mut().zip(parameters).rev() {
        if *value < parameter.last {
            *value += 1;
            return true;
        }
        *value = parameter.first;
    }
    false
}

fn member(
    formulas: &[Expression],
    filter: Option<&Expression>,
    names: &[String],
    values: &[u32],
) -> Result<Option<MoveSet>, FamilyError> {
    let choice = || {
        let pairs = names.iter().zip(values).map(|(name, value)| format!("{name}={value}"));
        pairs.collect::<Vec<_>>().join(", ")
    };
    let evaluate = |flag, formula: &Expression| {
        formula.value(values).map_err(|cause| FamilyError::Undefined {
            flag,
            choice: choice(),
            cause,
        })
    };
    if filter.map(|test| evaluate("--where", test)).transpose()? == Some(0) {
        return Ok(None);
    }
    let not_a_set = |cause| FamilyError::NotASet { choice: choice(), cause };
    let moves = formulas.iter().map(|formula| match evaluate("--family", formula)? {
        s if s < 0 => Err(not_a_set(MoveSetError::NotAMove(s.to_string()))),
        s => u32::try_from(s).map_err(|_| not_a_set(MoveSetError::TooLarge(s.to_string()))),
    });
    MoveSet::new(moves.collect::<Result<Vec<_>, _>>()?).map(Some).map_err(not_a_set)
}
