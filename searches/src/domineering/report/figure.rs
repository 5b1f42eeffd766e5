//! The hottest positions, with their thermographs.

use nimgrid_shared::figure::{Drawing, Figure, Thermograph, Tone};
use nimgrid_shared::{PartSpec, Results};

use super::{Job, finds, solve};
use crate::domineering::parts::Find;
use crate::kit::Result;
use crate::short_games::Player;

const MOST_DRAWN: usize = 9;

pub fn hottest(job: &Job, parts: &[PartSpec], results: &dyn Results) -> Result<Option<Figure>> {
    let mut hottest: Vec<Find> = match job {
        Job::Strips(_) => Vec::new(),
        Job::Explore(_) => finds(parts, results)?.into_iter().map(|(find, _)| find).collect(),
        _ => {
            job.tallies(parts, results)?.into_iter().flat_map(|(_, tally)| tally.hottest).collect()
        }
    };
    hottest.sort_by_cached_key(Find::rank);
    let title = match job {
        Job::Grid { rows, cols } => format!("The hottest Domineering positions of {rows} × {cols}"),
        _ => {
            let mut sizes = std::collections::BTreeSet::new();
            hottest.retain(|find| sizes.insert(find.cells()));
            "The hottest Domineering position found of each size".into()
        }
    };
    let drawn = hottest.into_iter().take(MOST_DRAWN).map(drawing).collect::<Result<Vec<_>>>()?;
    Ok((!drawn.is_empty()).then(|| Figure {
        title,
        drawing: Drawing::Thermographs(drawn),
        legend: vec![(Tone::First, "Left's wall".into()), (Tone::Second, "Right's wall".into())],
        note: "Left plays vertically. Values fall to the right, and temperatures rise upward."
            .into(),
    }))
}

fn drawing(find: Find) -> Result<Thermograph> {
    let (evaluator, value) = solve::evaluate(&find.grid)?;
    let thermograph = evaluator.games.thermograph(value);
    let foot = (thermograph.foot_of_mast(), thermograph.mean());
    let wall = |player| {
        let corners = thermograph.corners(player).chain([foot]);
        corners.map(|(t, stop)| (stop.to_f64(), t.to_f64())).collect()
    };
    let caption = format!("{} cells, temperature {}", find.cells(), find.temperature);
    Ok(Thermograph { caption, squares: find.grid.0, walls: Player::BOTH.map(wall) })
}
