//! The example's search, tested with no engine around it.

mod rules;
mod search;
mod square;

use nimgrid_shared::{Local, Part, Replay, Value, row};

use crate::search::Euclid;
use crate::square::Square;

#[test]
fn the_kernel_agrees_with_the_rules() {
    let lost = rules::p_positions(100);
    for (a, b) in (1..=100).flat_map(|a| (1..=100).map(move |b| (a, b))) {
        assert_eq!(square::is_p_position(a, b), lost.contains(&(a, b)), "({a}, {b})");
    }
}

#[test]
fn the_table_is_right_in_whatever_order_the_units_run() {
    // Up to 3, the P-positions are the three pairs of equal heaps, (2,3) and (3,2).
    let expected = [row![1, 1, Value::Real(1.0)], row![3, 5, Value::Real(0.5556)]];
    for mut local in [Local::default(), Local::unruly(1)] {
        assert_eq!(local.run(&Euclid { bounds: vec![1, 3] }, "census").unwrap(), expected);
    }
}

#[test]
fn the_rules_object_to_a_wrong_count() {
    let mut replay = Replay::default();
    Square { side: 3 }.replay(&6, &Local::default(), &mut replay).unwrap();
    assert_eq!(replay.faults(), ["the rules count 5, not 6"]);
}
