//! Domineering against the reference values.

mod common;

use common::{assert_has, reference, solved, table};
use nimgrid_searches::Domineering;

const MAZUR: &str =
    ".#######.|.#######.|....#....|###.#.###|###...###|#....####|##...####|#..######";

#[test]
fn single_positions_have_their_values() {
    for mut expected in reference("domineering_positions") {
        let (grid, value) = (expected.remove("grid").unwrap(), expected.remove("value").unwrap());
        let ours = solved("domineering", [&*grid]);
        assert_has(&ours, &expected);
        // The options may come in another order.
        assert_eq!(solved("game", [&*value])["value"], ours["value"], "{grid}");
        assert_eq!(value.len(), ours["value"].len(), "{grid}");
    }
}

#[test]
fn mazurs_position_is_hotter_than_two() {
    assert_eq!(MAZUR.matches('.').count(), 26);
    assert_eq!(solved("domineering", [MAZUR])["temperature"], "33/16");
}

#[test]
fn grids_have_their_census() {
    let grids = ["--rows 4 --cols 4", "--rows 4 --cols 5", "--rows 5 --cols 5"];
    let ours = grids.map(|grid| table::<Domineering>(grid, "temperatures"));
    assert_eq!(ours.concat(), reference("domineering_grids"));
}

#[test]
fn polyominoes_have_their_census() {
    assert_eq!(
        table::<Domineering>("--cells 1..9", "temperatures"),
        reference("domineering_cells")
    );
}

#[test]
fn the_hottest_of_a_tall_grid_are_drawn_tall() {
    let hottest = table::<Domineering>("--rows 4 --cols 3", "hottest");
    assert_eq!(hottest.len(), 10);
    for mut row in hottest {
        assert_eq!(row["grid"].split('|').map(str::len).collect::<Vec<_>>(), [3; 4]);
        let alone = solved("domineering", [&*row["grid"]]);
        row.retain(|name, _| alone.contains_key(name));
        assert_has(&alone, &row);
    }
}

#[test]
fn the_best_moves_are_the_undominated_ones() {
    let row = solved("domineering", [".#|.#|.."]);
    assert_eq!([&row["value"], &row["left_moves"], &row["right_moves"]], ["1/2", "(2,1)", "(3,1)"]);
}

#[test]
fn bounds_end_at_the_exact_values() {
    let [exact, early, late] = ["4x4", "4x4 --nodes 5", "4x4 --nodes 1e6"]
        .map(|line| solved("domineering", line.split(' ')));
    assert!(early["nodes"] == "5" && early["mean_low"] != early["mean_high"]);
    for name in ["left_stop", "right_stop", "mean", "temperature"] {
        assert_eq!(
            [&late[&format!("{name}_low")], &late[&format!("{name}_high")]],
            [&exact[name]; 2]
        );
    }
}
