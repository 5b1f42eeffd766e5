//! The `tournament` search and `solve partizan`, as the engine sees them.

mod common;

use nimgrid_searches::{Tournament, registry};
use nimgrid_shared::engine::JobSpec;
use nimgrid_shared::{Explanation, Local, Row, Search};

fn job(flags: &str, local: &mut Local) -> Result<Tournament, String> {
    common::job(flags.split_whitespace(), local).map_err(|error| error.to_string())
}

fn run(flags: &str, table: &str) -> Vec<String> {
    let mut local = Local::default();
    let search = job(flags, &mut local).unwrap();
    local.run(&search, table).unwrap().iter().map(line).collect()
}

fn solve(arguments: &str) -> Result<Explanation, String> {
    common::explain("partizan", arguments.split_whitespace(), &Local::default())
        .map_err(|error| error.to_string())
}

fn line(row: &Row) -> String {
    let cells: Vec<String> = row.iter().map(ToString::to_string).collect();
    cells.join(" ").trim_end().to_owned()
}

fn reference(csv: &str) -> Vec<Vec<String>> {
    csv::Reader::from_reader(csv.as_bytes()).deserialize().map(Result::unwrap).collect()
}

#[test]
fn summaries_match_the_reference() {
    for census in reference(include_str!("reference/tournament_census.csv")) {
        let summary = run(&format!("--max-move 1..{}", census[0]), "summary");
        assert_eq!(summary, [format!("{} 0", census[1..].join(" "))]);
    }
}

#[test]
fn single_pairs_match_the_reference() {
    for pair in reference(include_str!("reference/partizan_pairs.csv")) {
        let rows = solve(&pair[..2].join(" ")).unwrap().rows;
        assert_eq!(line(&rows[0][..5].to_vec()), pair.join(" "));
    }
}

#[test]
fn a_weak_pair_favours_the_set_whose_letter_recurs() {
    let mut sides = [0, 0];
    for row in run("--max-move 1..6", "pairs").iter().filter(|row| row.contains("weak")) {
        let [left, right, _, _, favoured] = row.split(' ').collect::<Vec<_>>()[..] else {
            panic!("{row}")
        };
        let explained = solve(&format!("{left} {right}")).unwrap().rows.remove(0);
        let has_l = explained[4].to_string().split_once('(').unwrap().1.contains('L');
        assert_eq!([favoured, &explained[8].to_string()], [if has_l { left } else { right }; 2]);
        sides[usize::from(has_l)] += 1;
    }
    assert!(sides[0] > 0 && sides[1] > 0);
}

#[test]
fn each_set_plays_against_one_as_solve_does() {
    for play in ["", "--overshoot"] {
        let rows = run(&format!("--max-move 1..9 --against 2,5 {play}"), "against");
        assert_eq!(rows.len(), 511);
        for row in rows {
            let explained =
                solve(&format!("{} 2,5 {play}", row.split(' ').next().unwrap())).unwrap();
            assert_eq!(
                row,
                line(&[0, 1, 5, 6, 8, 2, 3].map(|column| explained.rows[0][column].clone()).into())
            );
        }
    }
}

#[test]
fn two_moves_against_one_follow_a_gcd() {
    let flags = "--family {a,b} --param a=1..30,b=1..30,c=1..12 --where a<b --against c";
    for row in run(flags, "against") {
        let cells: Vec<&str> = row.split(' ').collect();
        let [a, b, c] = [7, 8, 9].map(|column| cells[column].parse::<u32>().unwrap());
        let expected = match num_integer::gcd(a + c, b + c) {
            g if g <= c => ["dominated", cells[0]],
            g if g < 2 * c => ["weak", cells[0]],
            g if g == 2 * c => ["impartial", ""],
            _ => ["weak", cells[1]],
        };
        assert_eq!([cells[2], cells[4]], expected, "{row}");
    }
}

#[test]
fn tables_have_their_columns() {
    let expected = [
        "summary: sets pairs dominated weak fair impartial longest_period three_cycles unresolved",
        "ranking: moves wins losses draws component unresolved",
        "cycles: first second third max_move",
        "records: max_move left right period preperiod exponent unresolved",
        "pairs: left right class winner favours",
        "predictors: predictor applies correct wrong draws unresolved accuracy beaten_favourite \
         beaten_by drawn_favourite drawn_with",
    ];
    let tables =
        job("--max-move 3", &mut Local::default()).unwrap().tables().into_iter().map(|table| {
            let names: Vec<String> = table.columns.into_iter().map(|column| column.name).collect();
            format!("{}: {}", table.name, names.join(" "))
        });
    assert_eq!(tables.collect::<Vec<_>>(), expected);
}

#[test]
fn the_smallest_cycle_and_a_record_are_the_known_ones() {
    assert_eq!(run("--max-move 1..4", "cycles"), ["{1,3} {2,3} {1,4} 4"]);
    assert_eq!(run("--max-move 1..8", "records")[6], "8 {2,6,8} {3,4,7,8} 30 0 0.6134 0");
}

#[test]
fn the_order_of_units_does_not_matter() {
    let search = Tournament::new("1..11".parse().unwrap(), None, true).unwrap();
    let (mut orderly, mut unruly) = (Local::default(), Local::unruly(1));
    for table in ["summary", "ranking", "cycles", "records", "predictors"] {
        assert_eq!(orderly.run(&search, table).unwrap(), unruly.run(&search, table).unwrap());
    }
}

#[test]
fn one_pair_is_looked_up_as_it_is_solved() {
    let search = Tournament::new("1..10".parse().unwrap(), None, false).unwrap();
    let mut local = Local::default();
    let look_up = |local: &Local, a: &str, b: &str| {
        search.pair(&a.parse().unwrap(), &b.parse().unwrap(), local).unwrap()
    };
    assert_eq!(look_up(&local, "1", "2"), None);
    local.run(&search, "summary").unwrap();
    let sets = ["1,3", "2,3", "5", "2,6,8", "3,4,7,8", "10", "1,10", "4,9,10"];
    for (index, right) in sets.into_iter().enumerate() {
        for left in &sets[..index] {
            let solved = solve(&format!("{left} {right}")).unwrap().rows.remove(0);
            let expected = Some([&solved[..2], &solved[5..7], &solved[8..]].concat());
            assert_eq!(look_up(&local, left, right), expected);
            assert_eq!(look_up(&local, right, left), expected);
        }
        assert_eq!((look_up(&local, right, right), look_up(&local, right, "11")), (None, None));
    }
}

#[test]
fn a_family_plays_each_of_its_sets_once() {
    let family = "--family {a,b} --param a=1..9 --param b=1..9";
    assert_eq!(run(family, "ranking"), run("--max-move 1..9 --size 1..2", "ranking"));
}

#[test]
fn two_spellings_of_one_tournament_are_one_job() {
    for spellings in [
        ["--max-move 1..8", "--max-move 1..8 --size 1..99"],
        ["--max-move 1..8", "--max-move 1..8 --max-steps 5e7"],
        ["--max-move 3..8 --size 3..8", "--max-move 1..8 --size 3..20"],
        ["--family {s,9} --param s=1..8", "--family {9,9-t} --param t=1..8"],
    ] {
        let [a, b] = spellings.map(|flags| job(flags, &mut Local::default()).unwrap());
        assert_eq!(a, b);
    }
}

#[test]
fn a_pair_is_explained() {
    for (arguments, facts, words) in [
        (
            "1,3 2,3",
            "1 4 PLNN(L) dominated {1,3} 4 {1,3}",
            "from heap 4 on, Left wins whoever starts",
        ),
        ("2,3 1,3", "1 4 PRNN(R) dominated {1,3} 4 {1,3}", "{1,3} > {2,3}"),
        ("1 2 --overshoot", "3 0 (PNR) weak   {2}", "reaches zero or less"),
        ("2 5", "7 0 (PPLLLNN) weak   {2}", "period 7, preperiod 0"),
        ("2,3 1,6", "8 0 (PRNLPNNN) fair", "both L and R"),
        ("1 1,3", "2 0 (PN) impartial", "who starts"),
        ("2,3 1,6 --max-steps 5", "  PRNLP... unresolved", "raise --max-steps"),
    ] {
        let Explanation { text, rows, .. } = solve(arguments).unwrap();
        assert_eq!(line(&rows[0][2..].to_vec()), facts);
        assert!(text.contains(words), "{text}");
    }
}

#[test]
fn long_outcomes_are_shortened_for_people() {
    for (arguments, end) in [("70001 100000", "P...)\n"), ("1,1000 999", "...(L)\n")] {
        let Explanation { text, rows, .. } = solve(arguments).unwrap();
        assert!(text.contains(end) && text.len() < 600, "{text}");
        let [period, preperiod] = [2, 3].map(|column| rows[0][column].to_string().parse::<usize>());
        assert_eq!(rows[0][4].to_string().len(), preperiod.unwrap() + period.unwrap() + 2);
    }
}

#[test]
fn bad_flags_name_their_cause() {
    for (flags, cause) in [
        ("", "give the players in one way"),
        ("--size 2", "give the players in one way"),
        ("--max-move 4 --family {s} --param s=1..3", "cannot be used with"),
        ("--max-move 0..5", "--max-move cannot include 0"),
        ("--max-move 1..65 --size 1", "--max-move cannot include 65"),
        ("--max-move 5 --size 0..2", "--size cannot include 0"),
        ("--max-move 1", "at least 2 distinct sets, and this has 1"),
        ("--max-move 1..5 --size 6", "and this has 0"),
        ("--family {1,2+0s} --param s=1..5", "and this has 1"),
        ("--max-move 1..19", "524287 sets make 137438167041 pairs"),
        ("--max-move 1..64", "18446744073709551615 sets"),
        ("--max-move 5 --max-steps 0", "--max-steps cannot be 0"),
    ] {
        let message = job(flags, &mut Local::default()).unwrap_err();
        assert!(message.contains(cause), "{flags}: {message}");
    }
    for (arguments, cause) in [("1,0 2", "'0' is not a move"), ("1 -2", "'-2' is not a move")] {
        assert!(solve(arguments).unwrap_err().contains(cause));
    }
}

#[test]
fn parameters_from_the_api_are_checked() {
    let open = |parameters: &str| {
        let job = JobSpec { search: "tournament".into(), parameters: parameters.into() };
        registry()
            .open_search(&job)
            .map(|search| search.describe())
            .map_err(|error| error.to_string())
    };
    assert_eq!(open(r#"{"max_move":"1..5"}"#).unwrap(), "--max-move 1..5");
    assert!(open(r#"{"max_move":"1..40"}"#).unwrap_err().contains("at most 262144 sets"));
    assert!(open(r#"{"max_move":"5","sise":"2"}"#).unwrap_err().contains("unknown field `sise`"));
}
