//! The kernel against the plain rules.

use nimgrid_shared::Local;
use num_rational::BigRational;
use num_traits::ToPrimitive;
use proptest::prelude::*;

use super::kernel::{Chain, Refinement};
use super::parts::{Length, Rounded, Spins};
use super::report::fit;
use super::rules::{Out, Rules, Until};
use crate::kit::testing::{objections, seeded};

const TWO: Rules = Rules { players: 2, put: 2, until: Until::Ruin, out: Out::Zero };

fn games() -> impl Strategy<Value = (Rules, u16)> {
    (2..6_usize, 1..5_u16, any::<[bool; 2]>(), 1..7_u16).prop_map(
        |(players, put, [last, short], dollars)| {
            let (until, out) = (
                if last { Until::Last } else { Until::Ruin },
                if short { Out::Short } else { Out::Zero },
            );
            (Rules { players, put, until, out }, dollars.div_ceil([1, 2, 3, 6][players - 2]))
        },
    )
}

proptest! {
    #![proptest_config(seeded(24, 60))]

    #[test]
    fn every_bound_holds_the_fraction_which_is_what_the_rules_give((rules, dollars) in games()) {
        let chain = Chain::new(rules, dollars, &mut || Ok(())).unwrap();
        let (mut refinement, mut all) = (Refinement::new(&chain), Vec::new());
        while refinement.precision() < Refinement::exact_precision(&chain) {
            assert!(refinement.refine(&chain, 0, &mut || Ok(())).unwrap());
            all.push((refinement.bounds(), refinement.precision()));
        }
        let (exact, plain) = (refinement.fraction(), rules.expected_spins(dollars, usize::MAX).unwrap());
        assert!((exact.to_f64().unwrap() - plain).abs() <= 1e-12 * plain);
        for ([low, high], precision) in all.into_iter().take(12) {
            assert!(low <= exact && exact <= high);
            assert!((high - low).to_f64().unwrap() <= 4.0 * plain / 2_f64.powi(precision as i32));
        }
    }
}

#[test]
fn a_digit_is_given_only_if_both_bounds_round_to_it() {
    let within = |ends: [&str; 2], digits| {
        Rounded::within(&ends.map(|end| end.parse::<BigRational>().unwrap()), digits)
    };
    assert_eq!(within(["12344/1000", "12346/1000"], 4), None);
    assert_eq!(within(["12344/1000", "12346/1000"], 3), Some(Rounded { digits: 123, places: 1 }));
    assert_eq!(within(["9996/1000", "10004/1000"], 3), Some(Rounded { digits: 1000, places: 2 }));
}

#[test]
fn a_quadratic_is_fitted_exactly() {
    let game = |n: u64| {
        let rounded = Rounded { digits: 75 * n * n + 900 - 300 * n, places: 2 };
        (Length { rules: TWO, dollars: n, is_exact: false }, Spins { rounded, ..Spins::default() })
    };
    let row = fit(&Vec::from_iter((1..=100).map(game))).unwrap();
    assert_eq!(
        Vec::from_iter(row.iter().map(ToString::to_string)),
        ["2", "51", "100", "0.75", "-3", "9", "0"]
    );
    assert_eq!(fit(&[1, 2, 3].map(game)), None);
}

#[test]
fn a_length_outlasts_checkpoints_and_passes_its_replay_unless_it_is_changed() {
    let (game, mut local) = (Length { rules: TWO, dollars: 5, is_exact: true }, Local::unruly(0));
    let mut spins = local.solve(&game).unwrap();
    assert_eq!(spins, Local::default().solve(&game).unwrap());
    assert_eq!(objections(&game, &spins, &local), [""; 0]);
    spins.rounded.digits += 1;
    assert_eq!(objections(&game, &spins, &local), ["fractions", "lengths"]);
}
