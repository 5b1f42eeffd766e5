//! Families of sets: formulas, and the ranges of their parameters.

use super::expression::{Expression, Undefined};
use super::parameter::Parameter;
use super::parser::{Run, SyntaxError};
use super::{SetList, TooLong, parser};
use crate::kit::wording::joined;
use crate::kit::{MoveSet, MoveSetError};

/// The most choices of parameters that are put to `--where`.
const CHOICE_LIMIT: u128 = 20_000_000;

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub(super) enum FamilyError {
    #[error("{0}, {1}")]
    Syntax(&'static str, SyntaxError),
    #[error("{flag}{}: {cause}", at(.choice))]
    Undefined { flag: &'static str, choice: String, cause: Undefined },
    #[error("{flag}{}: {cause}; change the ranges, or add --where", at(.choice))]
    NotASet { flag: &'static str, choice: String, cause: MoveSetError },
    #[error("--param {0} is in neither --family nor --where; use it or leave it out")]
    Unused(String),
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

/// One or more sets for each choice of parameters that passes a test.
pub(super) struct Family<'a, const N: usize> {
    /// Each with its flag.
    sets: Vec<(&'static str, Vec<Run>)>,
    parameters: &'a [Parameter],
    filter: Option<Expression>,
}

impl<'a, const N: usize> Family<'a, N> {
    pub fn new(
        formulas: [(&'static str, &str); N],
        parameters: &'a [Parameter],
        filter: Option<&str>,
    ) -> Result<Self, FamilyError> {
        let sizes = parameters.iter().map(|parameter| parameter.values.len() as u128);
        match sizes.fold(1, u128::saturating_mul) {
            choices if filter.is_none() && choices > SetList::SET_LIMIT as u128 => {
                return Err(TooLong.into());
            }
            choices if choices > CHOICE_LIMIT => return Err(FamilyError::TooManyChoices),
            _ => {}
        }
        let names: Vec<String> =
            parameters.iter().map(|parameter| parameter.name.clone()).collect();
        let parse = |(flag, text)| match parser::parse_set(text, &names) {
            Ok(runs) => Ok((flag, runs)),
            Err(error) => Err(FamilyError::Syntax(flag, error)),
        };
        let sets: Vec<(_, Vec<Run>)> = formulas.into_iter().map(parse).collect::<Result<_, _>>()?;
        let filter = filter.map(|text| parser::parse_test(text, &names)).transpose();
        let filter = filter.map_err(|error| FamilyError::Syntax("--where", error))?;
        let all = || sets.iter().flat_map(|(_, runs)| runs).flat_map(Run::formulas).chain(&filter);
        match (0..names.len()).find(|&index| !all().any(|formula| formula.mentions(index))) {
            Some(unused) => Err(FamilyError::Unused(names[unused].clone())),
            None => Ok(Self { sets, parameters, filter }),
        }
    }

    /// A list for each of its sets. The last parameter varies fastest.
    pub fn expand(&self) -> Result<[SetList; N], FamilyError> {
        let names = || self.parameters.iter().map(|parameter| parameter.name.clone()).collect();
        let mut lists =
            std::array::from_fn(|_| SetList { parameters: names(), ..SetList::default() });
        let mut places = vec![0; self.parameters.len()];
        let mut values: Vec<i32> =
            self.parameters.iter().map(|parameter| parameter.values[0]).collect();
        loop {
            let test = self.filter.as_ref().map(|test| self.evaluate("--where", test, &values));
            if test.transpose()? != Some(0) {
                for (list, (flag, runs)) in lists.iter_mut().zip(&self.sets) {
                    list.push(self.member(flag, runs, &values)?, values.clone())?;
                }
            }
            if !self.advance(&mut places, &mut values) {
                break;
            }
        }
        if lists.iter().any(|list| list.sets.is_empty()) {
            Err(FamilyError::Empty)
        } else {
            Ok(lists)
        }
    }

    /// Goes on to the next choice, like an odometer, unless this is the last.
    fn advance(&self, places: &mut [usize], values: &mut [i32]) -> bool {
        (0..places.len()).rev().any(|index| {
            let all = &self.parameters[index].values;
            places[index] = (places[index] + 1) % all.len();
            values[index] = all[places[index]];
            places[index] > 0
        })
    }

    fn choice(&self, values: &[i32]) -> String {
        let pairs =
            self.parameters.iter().zip(values).map(|(it, value)| format!("{}={value}", it.name));
        joined(pairs, ", ")
    }

    fn evaluate(
        &self,
        flag: &'static str,
        formula: &Expression,
        values: &[i32],
    ) -> Result<i128, FamilyError> {
        formula.value(values).map_err(|cause| FamilyError::Undefined {
            flag,
            choice: self.choice(values),
            cause,
        })
    }

    fn member(
        &self,
        flag: &'static str,
        runs: &[Run],
        values: &[i32],
    ) -> Result<MoveSet, FamilyError> {
        let not_a_set = |cause| FamilyError::NotASet { flag, choice: self.choice(values), cause };
        let as_move = |s: i128| match u32::try_from(s) {
            Ok(s @ ..=MoveSet::MOVE_LIMIT) => Ok(s),
            _ if s < 0 => Err(not_a_set(MoveSetError::NotAMove(s.to_string()))),
            _ => Err(not_a_set(MoveSetError::TooLarge(s.to_string()))),
        };
        let mut moves = Vec::new();
        for Run { first, last, step } in runs {
            let value = |formula| self.evaluate(flag, formula, values);
            let first = value(first)?;
            let (last, step) =
                (last.as_ref().map_or(Ok(first), value)?, step.as_ref().map_or(Ok(1), value)?);
            if step < 1 {
                let cause = Undefined::Step(step);
                return Err(FamilyError::Undefined { flag, choice: self.choice(values), cause });
            } else if first <= last {
                let step = step.min(MoveSet::MOVE_LIMIT.into()) as usize;
                moves.extend((as_move(first)?..=as_move(last)?).step_by(step));
            }
            if moves.len() > SetList::MOVES_LIMIT {
                return Err(TooLong.into());
            }
        }
        MoveSet::new(moves).map_err(not_a_set)
    }
}
