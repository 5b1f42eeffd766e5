//! Each kernel against the plain rules, on random graphs with loops, parallel edges and dead ends.
//! Budgets, blocks and the table's threshold are tiny here, so that small graphs take every path.

use nimgrid_shared::{Inputs, Local};
use proptest::prelude::*;

use super::kernel::paths::{Line, PathGame, PathSearch, Searcher, Table, payoff};
use super::kernel::{GameKind, Solution, mean_payoff, retrograde};
use super::parts::{Family, Listing, Split};
use super::rules::{Arena, Graph, Payoff, Player};
use super::{Cycle, rules};
use crate::kit::testing::seeded;

/// Small weights make ties, and the largest ones would overflow 64 bits.
fn graphs(
    most_vertices: usize,
    owned: impl Strategy<Value = bool>,
) -> impl Strategy<Value = Graph> {
    let sizes = prop::sample::select(vec![0, 1, 2, 100, 1_i128 << 100]);
    (1..=most_vertices, sizes, owned).prop_flat_map(|(vertices, size, owned)| {
        let degree = prop_oneof![1 => Just(0), 3 => Just(1), 12 => 2..4_usize, 1 => Just(7)];
        let edge = (0..vertices as u32, -size..=size);
        let vertex =
            (degree.prop_flat_map(move |d| prop::collection::vec(edge.clone(), d)), any::<bool>());
        prop::collection::vec(vertex, vertices).prop_map(move |all| {
            let edges = (0..)
                .zip(&all)
                .flat_map(|(from, (out, _))| out.iter().map(move |&(to, w)| (from, to, w)));
            let owners = all.iter().map(|&(_, max)| if max { Player::Max } else { Player::Min });
            Graph {
                owners: owners.filter(|_| owned).collect(),
                ..Graph::new(vertices, &edges.collect::<Vec<_>>())
            }
        })
    })
}

fn search(game: &PathGame, budget: u64) -> Line {
    let (table, mut search) = (Table::default(), PathSearch::default());
    let mut searcher = Searcher::new(game, &table, 1 << 20);
    std::iter::repeat_with(|| search.advance(&mut searcher, budget)).flatten().next().unwrap()
}

fn listed(graphs: &[Graph], local: &mut Local) -> Family {
    let (mut listing, mut inputs) = (Listing::default(), Inputs::default());
    graphs.iter().for_each(|graph| listing.add(graph));
    let family = listing.into_family(&mut inputs);
    local.add_inputs(&inputs);
    family
}

fn solve_mean_payoff(arena: &Arena) -> mean_payoff::Proof {
    mean_payoff::solve(arena, &mut || Ok(())).unwrap()
}

proptest! {
    #![proptest_config(seeded(5, 3000))]

    #[test]
    fn first_cycle_gives_the_value_and_the_first_best_moves(graph in graphs(11, Just(false)), budget in 0..40_u64) {
        let line = search(&PathGame::first_cycle(&graph), budget * budget);
        let value = rules::first_cycle(&graph, &[]);
        prop_assert_eq!(payoff(line.score), value);
        let (mut played, mut visited) = (vec![], vec![0]);
        while let Some((&here, before)) = visited.split_last() && !before.contains(&here) {
            let keeps = |&edge: &usize| rules::first_cycle(&graph, &[&played[..], &[edge]].concat()) == value;
            let Some(edge) = graph.edges_from(here).find(keeps) else { break };
            played.push(edge);
            visited.push(graph.target(edge));
        }
        prop_assert!(line.edges.iter().map(|&edge| edge as usize).eq(played));
    }

    #[test]
    fn a_split_search_finds_the_same_line(graph in graphs(24, Just(false)), unruly: bool) {
        let mut local = if unruly { Local::unruly(0) } else { Local::default() };
        let split = Split { game: GameKind::FirstCycle, graph: listed(std::slice::from_ref(&graph), &mut local) };
        prop_assert_eq!(local.solve(&split).unwrap(), Some(search(&PathGame::first_cycle(&graph), u64::MAX / 4)));
    }

    #[test]
    fn mean_payoff_gives_the_values_and_the_first_best_moves(graph in graphs(6, any::<bool>())) {
        let arena = Arena::new(&graph);
        let proof = solve_mean_payoff(&arena);
        // Whether `player` gets every value by the proof's moves, but for `changed`.
        let secures = |player: Player, changed: Option<(usize, usize)>| {
            let allowed = |at: usize, edge: usize| match changed {
                Some(changed) if changed.0 == at => changed.1 == edge,
                _ => arena.mover(at) != player || proof.best_move(&arena, at) == Some(edge),
            };
            arena.positions().all(|from| rules::mean_payoff(&arena, &[(from, 0)], &allowed) == proof.value(from))
        };
        prop_assert!(secures(Player::Max, None) && secures(Player::Min, None));
        for at in arena.positions().filter(|&at| matches!(proof.value(at), Payoff::Finite(_))) {
            let mut earlier = arena.moves(at).take(proof.choices[at] as usize);
            prop_assert!(!earlier.any(|edge| secures(arena.mover(at), Some((at, edge)))));
        }
    }

    #[test]
    fn the_checker_refuses_a_wrong_value_or_a_losing_move(graph in graphs(6, Just(true)), at in 0..6_usize, other in 0..7_u32) {
        let (arena, at) = (Arena::new(&graph), at % graph.vertices());
        let proof = solve_mean_payoff(&arena);
        let mut wrong = proof.clone();
        wrong.ranks[at] = other % proof.values.len() as u32;
        prop_assert_eq!(mean_payoff::check(&arena, &wrong).is_ok(), wrong == proof);

        let mut wrong = proof.clone();
        wrong.choices[at] = other % arena.moves(at).len().max(1) as u32;
        let allowed = |p, edge| arena.mover(p) != arena.mover(at) || wrong.best_move(&arena, p) == Some(edge);
        if rules::mean_payoff(&arena, &[(at, 0)], &allowed) != proof.value(at) {
            prop_assert!(mean_payoff::check(&arena, &wrong).is_err());
        }
    }

    #[test]
    fn repetition_gives_the_winner_and_the_distance(graph in graphs(4, any::<bool>())) {
        let arena = Arena::new(&graph);
        let wins = retrograde::wins(&arena);
        for (at, player) in arena.positions().flat_map(|at| [(at, Player::Max), (at, Player::Min)]) {
            let soonest = (0..wins.len() as u32).find(|&moves| rules::wins_within(&arena, player, at, moves));
            prop_assert_eq!(wins[at].filter(|win| win.winner == player).map(|win| win.distance), soonest);
        }
        let play = Solution::Repetition { wins: wins.clone(), draw: None }.play(&graph);
        prop_assert_eq!(play.cycle.is_none().then_some((!play.to_move, play.edges.len() as u32)), wins[0].map(|w| (w.winner, w.distance)));
    }

    #[test]
    fn the_draw_length_is_the_length_of_its_line(graph in graphs(7, any::<bool>()), budget in 0..30_u64) {
        if let Some(game) = GameKind::Repetition.path_game(&graph) {
            let line = search(&game, budget * budget);
            prop_assert_eq!(payoff(line.score), rules::draw_length(&Arena::new(&graph), &[0]));
            prop_assert_eq!(-line.score, line.edges.len() as i128);
        }
    }
}

proptest! {
    #![proptest_config(seeded(5, 300))]

    /// Ties are what could make policy iteration go round in circles.
    #[test]
    fn mean_payoff_ends_with_a_proof_on_larger_graphs(graph in graphs(300, any::<bool>())) {
        let arena = Arena::new(&graph);
        prop_assert_eq!(mean_payoff::check(&arena, &solve_mean_payoff(&arena)), Ok(()));
    }

    #[test]
    fn a_family_is_its_graphs_one_by_one(graphs in prop::collection::vec(graphs(9, Just(false)), 2..6), game in 0..3_usize) {
        let game = [GameKind::FirstCycle, GameKind::MeanPayoff, GameKind::Repetition][game];
        let values = |graphs: &[Graph], mut local: Local| {
            let graphs = listed(graphs, &mut local);
            local.run(&Cycle { game, draw_length: game == GameKind::Repetition, graphs, label: None }, "values").unwrap()
        };
        let alone: Vec<_> = graphs.chunks(1).flat_map(|graph| values(graph, Local::default())).collect();
        prop_assert_eq!(values(&graphs, Local::unruly(1)), alone);
    }
}

#[test]
fn the_table_makes_a_ladder_of_diamonds_easy() {
    let rungs = 60;
    let diamond = |v: u32| [(v, v + 1, 1), (v, v + 2, 0), (v + 1, v + 3, 0), (v + 2, v + 3, 1)];
    let edges: Vec<_> =
        (0..rungs).flat_map(|rung| diamond(3 * rung)).chain([(3 * rungs, 0, 0)]).collect();
    let game = PathGame::first_cycle(&Graph::new(3 * rungs as usize + 1, &edges));
    let (table, mut search) = (Table::default(), PathSearch::default());
    let line = search.advance(&mut Searcher::new(&game, &table, 1 << 20), 1_000_000);
    assert_eq!(line.map(|line| line.score), Some(60));
}
