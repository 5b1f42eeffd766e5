//! The kernels against the plain rules.

use nimgrid_shared::{Local, Results};
use proptest::prelude::*;

use super::parts::Region;
use super::rules::{self, Heaps, Values, coins};
use crate::kit::simd::VectorPath;
use crate::kit::testing::{Forged, objections, seeded, solve_on};

fn listed(region: &Region, results: &dyn Results, wanted: Option<&[u32]>) -> Vec<(Heaps, u64)> {
    let mut rows = Vec::new();
    let mut add = |heaps: &[u32], winner| {
        rows.push((heaps.into(), coins(heaps) - u64::from(winner)));
        Ok(())
    };
    region.for_each_position(results, wanted, &mut add).unwrap();
    rows.sort();
    rows
}

fn agree(heaps: &[u32], side: u32) {
    let whole = Region::new(heaps.into());
    let region = Region { side: side.min(whole.side), ..whole };
    let plain: Values = rules::values(&region.heaps);
    for path in VectorPath::available().into_iter().take(if heaps.len() > 3 { 1 } else { 3 }) {
        let mut local = solve_on(path, &region, Local::unruly(0));
        assert_eq!(
            listed(&region, &local, None),
            Vec::from_iter(plain.clone()),
            "{region:?} {path}"
        );
        let (heaps, &loser) = plain.iter().nth(plain.len() / 2).unwrap();
        assert!(listed(&region, &local, Some(heaps)).contains(&(heaps.clone(), loser)));
        assert_eq!(objections(&region, &local.solve(&region).unwrap(), &local), [""; 0]);
    }
}

proptest! {
    #![proptest_config(seeded(25, 40))]

    #[test]
    fn three_heaps_or_fewer_agree_with_the_rules(heaps in prop::collection::vec(0..40_u32, 1..=3), bits in 1..7_u32) {
        agree(&heaps, 1 << bits);
    }

    #[test]
    fn more_heaps_agree_with_the_rules(heaps in prop::collection::vec(0..20_u32, 4..=7), bits in 0..4_u32) {
        let most = [19, 9, 5, 3][heaps.len() - 4];
        agree(&Vec::from_iter(heaps.iter().map(|heap| heap % (most + 1))), 1 << bits);
    }
}

/// A cube of 64 has more side by side than there are lanes.
#[test]
fn a_whole_cube_agrees_with_the_rules() {
    agree(&[63, 63, 63], 64);
}

#[test]
fn a_replay_objects_to_changed_results() {
    let (region, mut local) = (Region::new([3, 12, 15][..].into()), Local::default());
    let mut totals = local.solve(&region).unwrap();
    let forged = Forged(&local, |_, block: &mut Vec<u8>| block[2] += 1);
    assert_eq!(objections(&region, &totals, &forged), ["records"]);
    totals.loser_sum += 1;
    assert_eq!(objections(&region, &totals, &local), ["summaries"]);
}
