//! Who dominates whom, as a matrix in the order of the ranking.

use std::collections::BTreeMap;

use nimgrid_shared::figure::{Drawing, Figure, Matrix, Tone};

use super::{Finished, lookup};
use crate::kit::Result;
use crate::tournament::kernel::Pair;
use crate::tournament::rules::Class;

/// The most sets that are all shown, and how many are shown of more.
const MOST_WHOLE: usize = 256;
const SAMPLE: usize = 160;

const LEGEND: [(Tone, &str); 6] = [
    (Tone::First, "row dominates"),
    (Tone::Plain, "column dominates"),
    (Tone::Second, "weak"),
    (Tone::Third, "fair"),
    (Tone::Fourth, "impartial"),
    (Tone::Muted, "unresolved"),
];

pub fn matrix(finished: &Finished, description: &str) -> Result<Figure> {
    let ranking = finished.part.standings(finished.results)?.ranking;
    let (all, side) =
        (ranking.len(), if ranking.len() > MOST_WHOLE { SAMPLE } else { ranking.len() });
    let players = (0..side).map(|line| ranking[line * (all - 1) / (side - 1)].player);
    let lines: BTreeMap<usize, usize> = players.clone().zip(0..).collect();
    let pairs = lines
        .keys()
        .flat_map(|&right| lines.range(..right).map(move |(&left, _)| Pair { left, right }));

    // A set against itself is an impartial game.
    let mut cells = vec![(Tone::Fourth, Vec::new()); side * side];
    lookup::classes(finished, pairs.collect(), |pair, class| {
        let (left, right) = (lines[&pair.left], lines[&pair.right]);
        [cells[left * side + right].0, cells[right * side + left].0] = match class {
            Some(Class::LeftDominates) => [Tone::First, Tone::Plain],
            Some(Class::RightDominates) => [Tone::Plain, Tone::First],
            Some(Class::Weak) => [Tone::Second; 2],
            Some(Class::Fair) => [Tone::Third; 2],
            Some(Class::Impartial) => [Tone::Fourth; 2],
            None => [Tone::Muted; 2],
        };
        Ok(())
    })?;

    let used = LEGEND.iter().filter(|(tone, _)| cells.iter().any(|cell| cell.0 == *tone));
    let legend = used.map(|&(tone, meaning)| (tone, meaning.to_owned())).collect();
    let names: Vec<String> = players.map(|player| finished.sets[player].to_string()).collect();
    let shown = match side == all {
        true => format!("All {all} sets"),
        false => format!("{side} of the {all} sets, evenly spaced"),
    };
    Ok(Figure {
        title: "Dominance among partizan subtraction sets".into(),
        drawing: Drawing::Matrix(Matrix {
            x_label: "opponent".into(),
            y_label: "set".into(),
            columns: names.clone(),
            rows: names,
            cells,
        }),
        legend,
        note: format!("{shown}, from most wins to fewest: {description}"),
    })
}
