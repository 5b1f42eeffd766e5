//! The CPU time of a job, for `--dry-run`: from the known growth of periods, and from a sample.

use std::time::{Duration, Instant};

use nimgrid_shared::{Forecast, Part, PartSpec, Results};
use oorandom::Rand64;

use crate::kit::Result;
use crate::periods::kernel::symmetric::MAX_MOVES;
use crate::periods::parts::{SetBySet, Settings, Source, Space, Sweep, Symmetric, cost};
use crate::periods::rules::Sequence;

/// How many parts are sampled at most, how many sets of each, and for how long in all.
const MOST_PARTS: usize = 32;
const MOST_SETS: u64 = 2000;
const FEWEST_SETS: u64 = 8;
const PATIENCE: Duration = Duration::from_secs(3);
/// A sampled set that takes more steps makes the cost unknown.
const MOST_STEPS: u64 = 1 << 28;
/// How many heaps a set plays in a lane, before it is played by itself.
const LANE_STEPS: u64 = 1 << 15;

pub fn of(parts: &[PartSpec], inputs: &dyn Results) -> Result<Forecast> {
    let sampled = parts.iter().filter(|part| part.kind != Sweep::KIND).count();
    let (stride, mut total) = (sampled.div_ceil(MOST_PARTS).max(1), 0.0);
    let patience = PATIENCE / sampled.clamp(1, MOST_PARTS) as u32;
    // The last parts cost the most, and each stands for some before it.
    for group in parts.rchunks(stride) {
        let spec = &group[group.len() - 1];
        let seconds = match &spec.kind[..] {
            Sweep::KIND => Some(spec.read::<Sweep>()?.estimate()?.seconds),
            Symmetric::KIND => of_symmetric(&spec.read()?, inputs, patience)?,
            SetBySet::KIND => of_set_by_set(&spec.read()?, inputs, patience)?,
            // An exploration seeks out the sets that cost the most.
            _ => None,
        };
        let Some(seconds) = seconds else { return Ok(Forecast::Unknown) };
        total += seconds * group.len() as f64;
    }
    Ok(Forecast::Seconds(total))
}

/// The heaps that the symmetric five-move sets of a space play, if it has them and they are long. A
/// sample would miss them or overrate them. Their growth is known only so far.
fn known_heaps(space: Space, settings: &Settings) -> Option<f64> {
    let has_them =
        space.sizes().contains(&5) && settings.sequence == Sequence::Outcome && space.max_move > 30;
    let is_bounded = settings.max_steps <= MOST_STEPS;
    let heaps =
        if has_them { cost::five_move_heaps(space.max_move, settings.max_steps) } else { 0.0 };
    (!has_them || is_bounded || space.max_move <= *MAX_MOVES.end()).then_some(heaps)
}

fn of_symmetric(part: &Symmetric, inputs: &dyn Results, patience: Duration) -> Result<Option<f64>> {
    let Symmetric { space, max_steps, .. } = *part;
    let settings =
        Settings { sequence: Sequence::Outcome, overshoot: false, max_steps, initial: None };
    let others = sample(&Source::Space(space), &settings, inputs, patience)?;
    let heaps =
        others.zip(known_heaps(space, &settings)).map(|(others, known)| others.heaps + known);
    let sets = part.estimate()?.size as f64;
    Ok(heaps.map(|heaps| heaps * cost::SECONDS_PER_HEAP_IN_LANES + 2e-5 * sets))
}

fn of_set_by_set(part: &SetBySet, inputs: &dyn Results, patience: Duration) -> Result<Option<f64>> {
    let known = match part.source {
        Source::Space(space) => known_heaps(space, &part.settings),
        Source::List { .. } => Some(0.0),
    };
    let Some(known) = known else { return Ok(None) };
    let Some(others) = sample(&part.source, &part.settings, inputs, patience)? else {
        return Ok(None);
    };
    let sampled = match part.source.narrow_space() {
        Some(_) => part.estimate()?.seconds + others.long_seconds,
        None => others.seconds,
    };
    Ok(Some(sampled + known * cost::SECONDS_PER_HEAP_ALONE))
}

/// What all the sets of a source would take, if each were played by itself.
#[derive(Default)]
struct Totals {
    heaps: f64,
    seconds: f64,
    /// Those of the sets that would outlast a vector lane.
    long_seconds: f64,
}

/// Plays some of the sets. Those that [`known_heaps`] covers count for nothing.
fn sample(
    source: &Source,
    settings: &Settings,
    inputs: &dyn Results,
    patience: Duration,
) -> Result<Option<Totals>> {
    let (sets, ranks) = (source.open(|input| inputs.input(input))?, source.ranks());
    let (count, brief) = (ranks.end - ranks.start, settings.within(MOST_STEPS));
    let is_known =
        matches!(*source, Source::Space(space) if known_heaps(space, settings) > Some(0.0));
    // A step that shares no factor with the count visits no set twice.
    let mut random = Rand64::new(0);
    let mut steps = std::iter::repeat_with(|| random.rand_range(1..count + 1));
    let step = u128::from(steps.find(|&step| num_integer::gcd(step, count) == 1).unwrap_or(1));
    let (began, mut totals, mut played) = (Instant::now(), Totals::default(), 0);
    while played < count.min(MOST_SETS) && (played < FEWEST_SETS || began.elapsed() < patience) {
        played += 1;
        let moves =
            sets.get(ranks.start + (step * u128::from(played) % u128::from(count)) as u64)?;
        if is_known && matches!(*moves.moves(), [a, b, c, d, m] if a + d == m && b + c == m) {
            continue;
        }
        let started = Instant::now();
        let heaps = match brief.ask(moves)? {
            Some(cycle) => cycle.steps(),
            None if brief == *settings => brief.max_steps,
            None => return Ok(None),
        };
        let seconds = started.elapsed().as_secs_f64();
        totals.heaps += heaps as f64;
        totals.seconds += seconds;
        totals.long_seconds += if heaps > LANE_STEPS { seconds } else { 0.0 };
    }
    let scale = count as f64 / played as f64;
    let Totals { heaps, seconds, long_seconds } = totals;
    Ok(Some(Totals {
        heaps: scale * heaps,
        seconds: scale * seconds,
        long_seconds: scale * long_seconds,
    }))
}
