//! The table, the plot, `solve`, and the replay for `verify`.

use nimgrid_shared::figure::Figure;
use nimgrid_shared::{ColumnKind, Explanation, Game, Replay, Results, Row, Table, Value, row};
use num_bigint::BigUint;
use num_traits::ToPrimitive;

use super::rules::{Cube, fillings};
use crate::kit::planning::stored_or_quick;
use crate::kit::replay::judge;
use crate::kit::{Result, figures};

/// The packings that the plain rules may list.
const MOST_LISTED: u32 = 100_000;

type Solved = (Cube, BigUint);

/// A square root is rounded alike on every machine.
fn root((cube, packings): &Solved) -> f64 {
    (0..cube.order).fold(packings.to_f64().unwrap_or(f64::NAN), |power, _| power.sqrt())
}

pub fn table() -> Table {
    let columns = [
        ("dimensions", "those of the cube"),
        ("order", "n, for packings by 2^n boxes"),
        ("boxes", "how many dyadic boxes have the volume 2^-n"),
        ("packings", "the ways to fill the cube with them"),
        ("by_bisection", "those that come from cutting in half again and again"),
        ("root", "the 2^n-th root of packings"),
    ];
    Table::new("packings", &columns).with_kind(ColumnKind::Fraction, &["packings", "by_bisection"])
}

pub fn row(solved @ (cube, packings): &Solved) -> Row {
    let cell =
        |count: &BigUint| count.to_i128().map_or_else(|| count.to_string().into(), Value::Integer);
    let (boxes, root) = (cube.bricks().len(), Value::rounded(root(solved), 8));
    row![cube.dimensions, cube.order, boxes, cell(packings), cell(&cube.by_bisection()), root]
}

pub fn figure(cubes: &[Solved]) -> Option<Figure> {
    let point = |solved: &Solved| {
        (format!("d = {}", solved.0.dimensions), (solved.0.order.into(), root(solved)))
    };
    let labels = ["order, n", "the 2ⁿ-th root of the number of packings"];
    figures::chart("Dyadic packings of the cube in d dimensions", labels, cubes.iter().map(point))
}

pub fn replay(cube: &Cube, packings: &BigUint, _: &dyn Results, replay: &mut Replay) -> Result<()> {
    let (bisected, fault) = (cube.by_bisection(), || format!("the count for {cube:?} is wrong"));
    let plain = (bisected <= MOST_LISTED.into()).then(|| fillings(&cube.bricks(), 1 << cube.order));
    judge(replay, "counts", plain.map(|plain| *packings == plain.into()), fault);
    // In two dimensions, every packing has a cut.
    let agrees = if cube.dimensions <= 2 { *packings == bisected } else { *packings >= bisected };
    replay.check("comparisons with bisection", agrees, fault);
    Ok(())
}

/// Count the dyadic packings of one order in one cube
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  nimgrid solve dyadic --dimensions 3 --order 3")]
pub struct Solve {
    /// Those of the cube
    #[arg(long)]
    dimensions: usize,
    /// The n of 2^n boxes
    #[arg(long)]
    order: u32,
}

impl Game for Solve {
    const NAME: &'static str = "dyadic";

    fn explain(self, results: &dyn Results) -> Result<Explanation> {
        let Self { dimensions, order } = self;
        let (cube, job) = (
            Cube { dimensions, order },
            format!("dyadic --dimensions {dimensions} --order {order}"),
        );
        let row = row(&(cube, stored_or_quick(&cube, results, &job)?));
        let (pieces, [boxes, packings, bisected, root]) =
            (1 << order, [2, 3, 4, 5].map(|column| &row[column]));
        let text = format!(
            "Dyadic boxes of volume 1/{pieces} in dimension {dimensions}: {boxes}.\n\
             Ways to fill the cube with them: {packings}, which is {root} to the power {pieces}.\n\
             Those that come from cutting in half again and again: {bisected}.\n"
        );
        Ok(Explanation { text, table: table(), rows: vec![row] })
    }
}
