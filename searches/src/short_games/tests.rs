//! The canonical forms against the definitions, and against the laws of the theory.

use proptest::prelude::*;
use smallvec::smallvec;

use super::bounds::{Ruleset, Search, Sum, Term};
use super::catalogue::Catalogue;
use super::rules::Tree;
use super::{Dyadic, Game, Games, Player};
use crate::kit::stored::{decode, encode};
use crate::kit::testing::seeded;

const LEFT: Player = Player::Left;

fn trees(depth: u32) -> impl Strategy<Value = Tree> {
    let number = (-6..=6).prop_map(|halves| Tree::number(f64::from(halves) / 2.0));
    let star = Tree([vec![Tree::default()], vec![Tree::default()]]);
    let leaves = prop_oneof![3 => number, 2 => Just(Tree::default()), 1 => Just(star)];
    leaves.prop_recursive(depth, 60, 2, |inner| {
        let options =
            || prop_oneof![1 => Just(Vec::new()), 12 => prop::collection::vec(inner.clone(), 1..4)];
        (options(), options()).prop_map(|(left, right)| Tree([left, right]))
    })
}

fn value(games: &Games, tree: &Tree) -> Game {
    let options = |player| tree.options(player).iter().map(|option| value(games, option)).collect();
    games.of_options(Player::BOTH.map(options)).unwrap()
}

fn tree(games: &Games, game: Game) -> Tree {
    let options = |player| games.options(game, player).map(|option| tree(games, option)).collect();
    game.as_number().map_or_else(|| Tree(Player::BOTH.map(options)), |x| Tree::number(x.to_f64()))
}

fn equal(g: &Tree, h: &Tree) -> bool {
    g.is_at_most(h) && h.is_at_most(g)
}

/// No option is dominated or reversible, here or below.
fn is_canonical(g: &Tree) -> bool {
    let suits_left = |g: &Tree| {
        let left = g.options(LEFT);
        let is_dominated = |a: &Tree| left.iter().filter(|b| a.is_at_most(b)).count() > 1;
        let is_reversible = |a: &Tree| a.options(Player::Right).iter().any(|r| r.is_at_most(g));
        !left.iter().any(|option| is_dominated(option) || is_reversible(option))
    };
    suits_left(g) && suits_left(&g.negative()) && g.0.iter().flatten().all(is_canonical)
}

/// A ruleset that is no board game: a position is a node of a tree.
#[derive(Clone, Debug)]
struct Node<'a>(&'a Tree);

impl PartialEq for Node<'_> {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.0, other.0)
    }
}

impl Eq for Node<'_> {}

impl std::hash::Hash for Node<'_> {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        std::ptr::hash(self.0, state);
    }
}

impl Ruleset for Node<'_> {
    fn options(&self, player: Player) -> Vec<Sum<Self>> {
        let term = |option| smallvec![Term { position: Node(option), is_negated: false }];
        self.0.options(player).iter().map(term).collect()
    }

    fn leaf_bounds(&self) -> [Game; 2] {
        [-10, 10].map(|bound| Game::number(Dyadic::whole(bound)))
    }
}

proptest! {
    #![proptest_config(seeded(20, 400))]

    #[test]
    fn a_value_is_the_canonical_form_of_its_tree(g in trees(4)) {
        let games = Games::default();
        let game = value(&games, &g);
        assert!(equal(&tree(&games, game), &g) && is_canonical(&tree(&games, game)));
        assert_eq!(game.as_number().map(Dyadic::to_f64), g.as_number());
        for player in Player::BOTH {
            assert_eq!(games.wins_moving_first(game, player), g.wins_moving_first(player));
        }
    }

    #[test]
    fn order_sums_and_negatives_are_as_defined(g in trees(2), h in trees(2)) {
        let games = Games::default();
        let (a, b) = (value(&games, &g), value(&games, &h));
        assert_eq!((games.is_as_good(LEFT, b, a), a == b), (g.is_at_most(&h), equal(&g, &h)));
        assert_eq!(games.sum(a, b), Ok(value(&games, &g.sum(&h))));
        assert_eq!(games.negative(a), Ok(value(&games, &g.negative())));
    }

    #[test]
    fn walls_are_as_defined(g in trees(4)) {
        let games = Games::default();
        let (game, walls) = (value(&games, &g), g.walls(1.0 / 256.0, 2000));
        let at = |index: usize| Dyadic::new(index as i64, 8).unwrap();
        for (index, &walls) in walls.iter().enumerate() {
            assert_eq!(Player::BOTH.map(|p| games.wall(game, p, at(index)).to_f64()), walls);
        }
        assert_eq!(Player::BOTH.map(|player| games.stop(game, player).to_f64()), walls[0]);
        assert_eq!([games.mean(game).to_f64(); 2], walls[1999]);
        let foot = walls.iter().position(|[left, right]| left == right).unwrap();
        assert_eq!(games.temperature(game).max(Dyadic::ZERO), at(foot));
    }

    #[test]
    fn the_laws_hold(g in trees(5), h in trees(5), k in trees(3)) {
        let games = Games::default();
        let [g, h, k] = [g, h, k].map(|tree| value(&games, &tree));
        let sum = |a, b| games.sum(a, b).unwrap();
        assert_eq!(games.plus_term(g, g, true), Ok(Game::ZERO));
        assert_eq!(sum(sum(g, h), k), sum(g, sum(h, k)));
        assert_eq!(games.is_as_good(LEFT, g, h), games.is_as_good(LEFT, sum(g, k), sum(h, k)));
        assert_eq!(games.mean(sum(g, h)), games.mean(g) + games.mean(h));
        assert!(games.temperature(sum(g, h)) <= games.temperature(g).max(games.temperature(h)));
        let [[left, right], [other_left, _], [total, _]] =
            [g, h, sum(g, h)].map(|game| Player::BOTH.map(|player| games.stop(game, player)));
        assert!((right..=left).contains(&games.mean(g)));
        assert!((right + other_left..=left + other_left).contains(&total));
    }

    #[test]
    fn what_is_printed_is_read_back(g in trees(5), h in trees(2)) {
        let games = Games::default();
        let game = games.sum(value(&games, &g), value(&games, &h)).unwrap();
        assert_eq!(games.parse(&games.print(game).unwrap()), Ok(game));
    }

    #[test]
    fn nothing_depends_on_the_order_of_interning(mut all in prop::collection::vec(trees(4), 6)) {
        let (first, second, reader) = <(Games, Games, Games)>::default();
        all.iter().rev().for_each(|tree| _ = value(&second, &tree.negative().negative()));
        all.truncate(4);
        let written = [&first, &second].map(|games| {
            let values: Vec<Game> = all.iter().map(|tree| value(games, tree)).collect();
            let texts: Vec<_> = values.iter().map(|&value| games.print(value)).collect();
            (encode(&Catalogue::default().write(1, games, &values)).unwrap(), texts)
        });
        assert_eq!(written[0], written[1]);
        let (read, _) = Catalogue::default().read(&reader, &decode(&written[0].0).unwrap()).unwrap();
        assert_eq!(read, all.iter().map(|tree| value(&reader, tree)).collect::<Vec<_>>());
    }

    #[test]
    fn bounds_hold_and_close_for_any_ruleset(g in trees(5)) {
        let games = Games::default();
        let game = value(&games, &g);
        let [left, right] = Player::BOTH.map(|player| games.stop(game, player));
        let truth = [left, right, games.mean(game), games.temperature(game)];
        let mut search = Search::new(&games, Player::BOTH.map(|p| Node(&g).options(p))).unwrap();
        for steps in 0.. {
            let mut bounds = search.bounds().all().into_iter().zip(truth);
            assert!(bounds.all(|([low, high], truth)| low <= truth && truth <= high) && steps < 9999);
            if search.bounds().is_exact() {
                break;
            }
            search.step().unwrap();
        }
    }
}

#[test]
fn notations_have_their_usual_meanings() {
    let games = Games::default();
    for (text, printed) in [
        ("{|}", "0"),
        ("{}", "0"),
        ("{0|1} + 0.25 - .5", "1/4"),
        ("6/16", "3/8"),
        ("{3|}", "4"),
        ("{-5/2|-2}", "-9/4"),
        ("*3 + *5", "*6"),
        ("*255 + *128", "*127"),
        ("{0|*100} + *37", "^*64"),
        ("{0,*|0}", "^*"),
        ("{0,*2|0}", "*"),
        ("{0|*2}", "^*3"),
        ("^^ + *", "^2*"),
        ("⇓∗2 − ↑", "v3*2"),
        ("-1/2^", "-1/2^"),
        ("1 - 1/2^", "1/2v"),
        ("-^*", "v*"),
        ("2*3", "2*3"),
        ("1+-2", "{3|-1}"),
        ("1 + -2", "-1"),
        ("±1 ± 1", "0"),
        ("+-(*, ^)", "{*, ^|*, v}"),
        ("4|2||-1", "{{4|2}|-1}"),
        ("{0 || 0 | -2}", "{0|{0|-2}}"),
        ("-({2|1} + 1)", "{-2|-3}"),
        ("^200 + ^199*", "^399*"),
    ] {
        assert_eq!(games.print(games.parse(text).expect(text)).unwrap(), printed, "{text}");
    }
}

#[test]
fn arrows_and_stars_are_sums_of_their_parts() {
    let games = Games::default();
    for (ups, nimber) in (-4..=4_i32).flat_map(|ups| (0..6).map(move |nimber| (ups, nimber))) {
        let arrow = if ups < 0 { "{*|0} + " } else { "{0|*} + " };
        let sum = games.parse(&format!("{}*{nimber}", arrow.repeat(ups.unsigned_abs() as usize)));
        let text = games.print(*sum.as_ref().unwrap()).unwrap();
        assert!(!text.contains('{') && games.parse(&text) == sum, "{ups} {nimber}: {text}");
    }
}

#[test]
fn a_bad_expression_is_refused_at_its_place() {
    let switches =
        |count: u32| (0..count).map(|n| format!("+-{}", 3_u32.pow(n))).collect::<String>();
    for (text, place, words) in [
        ("", 1, "expected a game"),
        ("1 +", 4, "found the end"),
        ("{1|x}", 4, "found 'x'"),
        ("1 + {2|{1|0}", 5, "never closed"),
        ("{1|0}}", 6, "or the end"),
        ("(1|0}", 5, "or )"),
        ("* + {1, 2}", 5, "need a bar"),
        ("1,5", 1, "commas go only"),
        ("{1 2|0}", 4, "found '2'"),
        ("{2|1|0}", 5, "equally long"),
        ("{1/3|0}", 2, "powers of two"),
        ("1/0", 1, "powers of two"),
        ("0.1", 1, "powers of two"),
        ("1/", 3, "a digit"),
        ("* + *256", 5, "largest nimber"),
        ("99999999999999999999", 1, "beyond 100000000"),
        ("100000000 + 1", 14, "beyond 100000000"),
        ("1/8589934592", 1, "finer than"),
        ("{0|1/4294967296}", 16, "finer than"),
        ("+-(1/4294967296) + {1/4294967296|0}", 35, "finer than"),
        (&"{".repeat(1_000_000), 201, "over 200 deep"),
        (&"-".repeat(1_000_000), 202, "over 200 deep"),
        (&"^200 + ".repeat(9), 12, "moves deep"),
    ] {
        let message = Games::default().parse(text).unwrap_err().to_string();
        assert!(
            message.starts_with(&format!("character {place} ")) && message.contains(words),
            "{message}"
        );
    }
    let many = Games::limited(10, u64::MAX).parse(&switches(15));
    assert!(many.unwrap_err().to_string().contains("over 10 canonical forms"));
    let long = Games::limited(1000, 10).parse("^3*9 + v*7");
    assert!(long.unwrap_err().to_string().contains("over 10 comparisons"));
}
