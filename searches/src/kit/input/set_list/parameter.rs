//! The parameters of a family: `s=1..30`, `k=-1,2,5` or `n=1..99 step 2`.

use super::parser;
use crate::kit::{MoveSet, Span};

const LIMIT: i32 = MoveSet::MOVE_LIMIT as i32;
const MOST_VALUES: usize = 2 * LIMIT as usize + 1;
const MOST_PARAMETERS: usize = 8;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Parameter {
    pub name: String,
    /// At least one, each once, in the order given.
    pub values: Vec<i32>,
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum ParameterError {
    #[error("--param: write a name and a range, as in s=1..30")]
    NoRange,
    #[error(
        "--param: '{0}' cannot name a parameter; use letters, then digits or _, other than {words}",
        words = parser::KEYWORDS.join(", ")
    )]
    Name(String),
    #[error("--param: '{0}' is not a whole number; write values as 1..30, 1..29 step 2 or -1,2,5")]
    NotANumber(String),
    #[error("--param: {0}..{1} is empty because it runs backwards; write {1}..{0}")]
    Reversed(i32, i32),
    #[error(
        "--param: the ends of a range are numbers; relate parameters with --where, as in --where 'a<b'"
    )]
    Formula,
    #[error("--param: a parameter goes up to {LIMIT}, and down to -{LIMIT}")]
    TooLarge,
    #[error("--param: a step is at least 1")]
    Step,
    #[error("--param {0} has the value {1} twice")]
    RepeatedValue(String, i32),
    #[error("--param {0} is given twice; names must differ in more than case")]
    Repeated(String),
    #[error("a family has at most {MOST_PARAMETERS} parameters")]
    TooMany,
}

/// Reads the texts of the flags. One may hold several parameters, as `a=1..3,b=2,5` does.
pub fn read(texts: &[String]) -> Result<Vec<Parameter>, ParameterError> {
    let mut parameters: Vec<Parameter> = Vec::new();
    for text in texts {
        for (index, item) in text.split(',').enumerate() {
            let values = match item.split_once('=').filter(|(name, _)| !name.ends_with('.')) {
                Some((name, values)) => {
                    parameters.push(Parameter {
                        name: checked(name.trim(), &parameters)?,
                        values: vec![],
                    });
                    values
                }
                None if index > 0 => item,
                None => return Err(ParameterError::NoRange),
            };
            let last = parameters.last_mut().ok_or(ParameterError::NoRange)?;
            last.values.extend(run(values.trim().trim_matches(['{', '}', '[', ']']))?);
            last.values.truncate(MOST_VALUES + 1);
        }
    }
    for Parameter { name, values } in &parameters {
        let mut sorted = values.clone();
        sorted.sort_unstable();
        if let Some(pair) = sorted.windows(2).find(|pair| pair[0] == pair[1]) {
            return Err(ParameterError::RepeatedValue(name.clone(), pair[0]));
        }
    }
    Ok(parameters)
}

fn checked(name: &str, earlier: &[Parameter]) -> Result<String, ParameterError> {
    let is_name = name.starts_with(|c: char| c.is_ascii_alphabetic())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
        && !parser::KEYWORDS.contains(&&*name.to_lowercase());
    match () {
        () if !is_name => Err(ParameterError::Name(name.to_owned())),
        () if earlier.len() == MOST_PARAMETERS => Err(ParameterError::TooMany),
        () if earlier.iter().any(|other| other.name.eq_ignore_ascii_case(name)) => {
            Err(ParameterError::Repeated(name.to_owned()))
        }
        () => Ok(name.to_owned()),
    }
}

/// The values of `7`, `-3..3` or `1..9 step 2`.
fn run(text: &str) -> Result<impl Iterator<Item = i32>, ParameterError> {
    let number = |text: &str| match text.trim().replace('−', "-").parse::<i128>() {
        Ok(number) if number.unsigned_abs() <= LIMIT as u128 => Ok(number as i32),
        Ok(_) => Err(ParameterError::TooLarge),
        Err(_) if text.trim().starts_with(char::is_alphabetic) => Err(ParameterError::Formula),
        Err(_) => Err(ParameterError::NotANumber(text.trim().to_owned())),
    };
    let (range, step) = text.split_once(" step ").unwrap_or((text, "1"));
    let (first, last) = Span::ends(range).unwrap_or((range, range));
    match (number(first)?, number(last)?, number(step)?) {
        (first, last, _) if first > last => Err(ParameterError::Reversed(first, last)),
        (.., ..=0) => Err(ParameterError::Step),
        (first, last, step) => Ok((first..=last).step_by(step as usize)),
    }
}
