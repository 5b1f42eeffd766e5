//! The tables of a job.

use nimgrid_shared::{PartSpec, Results, Row, Table, row};

use super::{Job, finds};
use crate::domineering::parts::{Difference, Find, Strip};
use crate::kit::Result;
use crate::kit::stored::all_finished;
use crate::short_games::report::{LEFT_STOP, MEAN, OUTCOME, RIGHT_STOP, TEMPERATURE, table};

const CELLS: (&str, &str) = ("cells", "the number of free squares");
const FIND: [(&str, &str); 6] = [
    CELLS,
    TEMPERATURE,
    ("grid", "its rows joined by |, with . free and # blocked"),
    LEFT_STOP,
    RIGHT_STOP,
    MEAN,
];

pub fn of(job: &Job) -> Vec<Table> {
    let grid = [("rows", "rows of the grid"), ("cols", "columns of the grid")];
    let counts = [TEMPERATURE, ("positions", "how many have it, with each image counted")];
    let temperatures = |of: &[_]| table("temperatures", &[of, &counts].concat());
    match job {
        Job::Grid { .. } => {
            vec![temperatures(&grid), table("hottest", &[&grid[..], &FIND].concat())]
        }
        Job::Cells(_) => vec![temperatures(&[CELLS]), table("hottest", &FIND)],
        Job::Explore(_) => {
            vec![table("finds", &[&FIND[..], &[("round", "the round that found it")]].concat())]
        }
        Job::Strips(_) => {
            let n = ("n", "the game is (4 x n) - 2 (2 x n)");
            vec![table("differences", &[n, OUTCOME, LEFT_STOP, RIGHT_STOP, TEMPERATURE])]
        }
    }
}

fn find_row(find: &Find) -> Row {
    let [left, right] = find.stops;
    row![find.cells(), find.temperature, find.grid.to_string(), left, right, find.mean]
}

pub fn rows(job: &Job, parts: &[PartSpec], table: &str, results: &dyn Results) -> Result<Vec<Row>> {
    let mut rows = Vec::new();
    match job {
        Job::Strips(_) => {
            for (Strip { n }, difference) in all_finished::<Strip>(parts, results)? {
                rows.extend(difference.map(|Difference { outcome, stops, temperature }| {
                    row![n, format!("{outcome:?}"), stops[0], stops[1], temperature]
                }));
            }
        }
        Job::Explore(_) => {
            let row = |(find, round)| [find_row(&find), row![round]].concat();
            rows.extend(finds(parts, results)?.into_iter().map(row));
        }
        Job::Grid { .. } | Job::Cells(_) => {
            for (cells, tally) in job.tallies(parts, results)? {
                let (grid, size) = match *job {
                    Job::Grid { rows, cols } => (row![rows, cols], row![]),
                    _ => (row![], row![cells]),
                };
                let counts = tally.temperatures.iter().rev();
                let counts = counts.map(|(&t, &count)| [size.clone(), row![t, count]].concat());
                let own: Vec<Row> = match table {
                    "hottest" => tally.hottest.iter().map(find_row).collect(),
                    _ => counts.collect(),
                };
                rows.extend(own.into_iter().map(|row| [grid.clone(), row].concat()));
            }
        }
    }
    Ok(rows)
}
