//! `nimgrid solve poset`: one position, explained.

mod diagram;
mod page;
mod scope;

use std::path::PathBuf;

use nimgrid_shared::{Explanation, Game, Inputs, Local, Results, Table};

use self::page::{Neighbours, Page};
use self::scope::Scope;
use super::reader::Reader;
use super::tables::{COUNT, GRUNDY, MOVES, OUTCOME, POSITION};
use crate::kit::wording::quote;
use crate::kit::{Result, bad_input};
use crate::poset::input::{Board, Flags, NotationError};
use crate::poset::rules::{Elements, Play};

const MOST_PARENTS: usize = 100_000;

/// Say who wins a position of a poset game, and with which moves
///
/// The position is the whole poset, unless --position or --moves gives another. The answer comes
/// from a finished job, if the store has one. Otherwise it is computed, if that takes only seconds.
#[derive(Debug, clap::Args)]
#[command(after_help = "\
Examples:
  nimgrid solve poset --divisors 360
  nimgrid solve poset --divisors 360 --moves 60,9 --options
  nimgrid solve poset --divisors 36 --position 4,6,9 --parents --to 4,9
  nimgrid solve poset --chains 2x3x3 --dot hasse.dot")]
pub struct Solve {
    #[command(flatten)]
    poset: Flags,
    /// What taking the last element means
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    play: Play,
    /// The maximal elements that are left, as 4,6,9
    #[arg(long, visible_alias = "antichain", value_name = "ANTICHAIN", num_args = 1..)]
    position: Vec<String>,
    /// The elements taken so far, in order: from the whole poset, or from --position
    #[arg(long, value_name = "ELEMENTS", num_args = 1..)]
    moves: Vec<String>,
    /// List each move, with the position that it leaves
    #[arg(long)]
    options: bool,
    /// List each position from which one move leads to this one
    #[arg(long)]
    parents: bool,
    /// Say whether this other position is one move away
    #[arg(long, value_name = "ANTICHAIN", num_args = 1..)]
    to: Vec<String>,
    /// Write the Hasse diagram as Graphviz DOT, with the winning moves marked; - prints it instead
    #[arg(long, value_name = "FILE")]
    dot: Option<PathBuf>,
}

#[derive(Debug, thiserror::Error)]
enum Refusal {
    #[error("{0}: {1}")]
    Notation(&'static str, NotationError),
    #[error("--moves: move {0} takes {1}, which is gone by then")]
    Gone(usize, String),
    #[error("--moves: move {0} takes the last element, so the game is over; leave that move out")]
    Over(usize),
    #[error("the position has more than {MOST_PARENTS} parents; ask about one with --to")]
    Parents,
    #[error("cannot write {0}")]
    Unwritable(String, #[source] std::io::Error),
}

bad_input!(Refusal);

impl Game for Solve {
    const NAME: &'static str = "poset";

    fn explain(self, results: &dyn Results) -> Result<Explanation> {
        let (mut inputs, mut files) = (Inputs::default(), Local::default());
        let source = self.poset.read(&mut inputs)?;
        files.add_inputs(&inputs);
        let board = source.board(&files)?;
        let order = &board.order;
        let start = read_position(&board, "--position", &self.position)?;
        let position = play_moves(&board, start.unwrap_or_else(|| order.all()), &self.moves)?;
        let target = read_position(&board, "--to", &self.to)?;

        let wanted = if self.parents { MOST_PARENTS + 1 } else { 0 };
        let parents: Neighbours = order.parents(&position).take(wanted).collect();
        if parents.len() > MOST_PARENTS {
            return Err(Refusal::Parents.into());
        }
        let mut needed = position.clone();
        parents.iter().for_each(|(_, parent)| needed.add(parent));
        let scope = Scope::covering(&board, &source, self.play, &needed, results)?;
        let reader = Reader::new(&scope.method, self.play, scope.oracle.results())?;

        let analysis = scope.analyse(&reader, &position)?;
        let source = scope.oracle.source();
        let mut page = Page { board: &board, source, text: String::new(), rows: vec![] };
        page.position(&position, &analysis);
        if self.options {
            let moves = board.listed(position.iter()).into_iter();
            let options: Neighbours = moves.map(|x| (x, order.after(&position, x))).collect();
            let verdicts = scope.verdicts(&reader, options.iter().map(|(_, left)| left))?;
            page.neighbours(("option", "leaves"), &options, &verdicts);
        }
        if self.parents {
            let verdicts = scope.verdicts(&reader, parents.iter().map(|(_, parent)| parent))?;
            page.neighbours(("parent", "from"), &parents, &verdicts);
        }
        if let Some(target) = target {
            let verdict =
                scope.verdicts(&reader, [&target].into_iter().filter(|t| t.is_subset(&needed)))?;
            page.target(&position, &target, verdict.first().copied());
        }
        let Page { mut text, rows, .. } = page;
        text += &(scope.origin()? + "\n");
        if let Some(path) = self.dot {
            let diagram = diagram::draw(&board, &position, &analysis.winning);
            if path.as_os_str() == "-" {
                text = diagram;
            } else {
                let unwritable = |error| Refusal::Unwritable(path.display().to_string(), error);
                std::fs::write(&path, diagram).map_err(unwritable)?;
            }
        }
        let columns = [
            POSITION,
            GRUNDY,
            COUNT,
            MOVES,
            OUTCOME,
            ("relation", "position, or option, parent or to for the rows of those flags"),
            ("move", "the move that joins this row's position with the first row's, if one does"),
            ("source", "store or computed"),
        ];
        Ok(Explanation {
            text,
            table: super::tables::with_elements(Table::new("position", &columns)),
            rows,
        })
    }
}

/// The elements that a flag's words name, one by one or else together.
fn read_elements(
    board: &Board,
    flag: &'static str,
    words: &[String],
) -> Result<Vec<usize>, Refusal> {
    let each: Result<Vec<_>, _> = words.iter().map(|word| board.read_elements(word)).collect();
    let elements =
        each.map(|each| each.concat()).or_else(|_| board.read_elements(&words.join(" ")));
    elements.map_err(|error| Refusal::Notation(flag, error))
}

fn read_position(
    board: &Board,
    flag: &'static str,
    words: &[String],
) -> Result<Option<Elements>, Refusal> {
    if words.is_empty() {
        return Ok(None);
    }
    let position = board.position_under(read_elements(board, flag, words)?);
    position.map(Some).map_err(|error| Refusal::Notation(flag, error))
}

fn play_moves(
    board: &Board,
    mut position: Elements,
    words: &[String],
) -> Result<Elements, Refusal> {
    for (number, element) in (1..).zip(read_elements(board, "--moves", words)?) {
        if !position.contains(element) {
            return Err(Refusal::Gone(number, quote(&board.names[element])));
        }
        position = board.order.after(&position, element);
        if position.is_empty() {
            return Err(Refusal::Over(number));
        }
    }
    Ok(position)
}
