//! Strongly connected components, by Tarjan's method, without visiting every arc.
//!
//! The search finds the next unvisited player that one beats a band at a time. And since the least
//! place on the stack that a player reaches is all that matters, it reads the stack from the bottom
//! and stops at the first arc, which in a graph this dense comes at once.

use nimgrid_shared::Unit;

use super::Graph;
use crate::kit::Result;
use crate::kit::simd::Bits512;

/// A player on the path of the depth-first search.
struct Visit {
    player: usize,
    /// Its place on the stack, and the least place that it is known to reach.
    place: usize,
    reach: usize,
}

/// For each player, one member of its component, the same for all of them.
pub fn roots(graph: &Graph, unit: &mut dyn Unit) -> Result<Vec<usize>> {
    let grid = graph.grid;
    let mut unvisited: Vec<Bits512> =
        (0..grid.bands()).map(|band| Bits512::first(grid.band(band).len())).collect();
    let mut roots = vec![0; grid.players];
    let (mut stack, mut path) = (Vec::new(), Vec::<Visit>::new());
    loop {
        let mut bands = unvisited.iter().enumerate().filter(|(_, line)| **line != Bits512::EMPTY);
        let next = match path.last() {
            Some(visit) => {
                let (own, row) = grid.locate(visit.player);
                bands.find_map(|(band, &line)| {
                    Some((band, (line & graph.beats[own][band][row]).least()?))
                })
            }
            None => bands.find_map(|(band, line)| Some((band, line.least()?))),
        };
        if let Some((band, column)) = next {
            unvisited[band].remove(column);
            let player = grid.band(band).start + column;
            path.push(Visit { player, place: stack.len(), reach: stack.len() });
            stack.push(player);
            continue;
        }
        let Some(Visit { player, place, reach }) = path.pop() else { return Ok(roots) };
        let reach = (0..reach).find(|&low| graph.beats(player, stack[low])).unwrap_or(reach);
        if reach == place {
            stack.drain(place..).for_each(|member| roots[member] = player);
            unit.checkpoint_due()?;
        } else if let Some(parent) = path.last_mut() {
            parent.reach = parent.reach.min(reach);
        }
    }
}
