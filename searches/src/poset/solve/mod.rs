//! `nimgrid solve poset`: one position, explained.

mod diagram;
mod oracle;

use std::path::PathBuf;

use nimgrid_shared::{Explanation, Game, Inputs, Local, Results, Row, SearchError, Table, row};

use self::oracle::Oracle;
use super::board::{Board, NotationError};
use super::elements::Elements;
use super::method::Analysis;
use super::rules::Play;
use super::source;
use super::tables::{COUNT, GRUNDY, MOVES, OUTCOME, POSITION};
use crate::verdict::Verdict;
use crate::wording::{printable_line, quote};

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
pub(super) struct Solve {
    #[command(flatten)]
    poset: source::Flags,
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

impl From<Refusal> for SearchError {
    fn from(refusal: Refusal) -> Self {
        Self::bad_input(refusal)
    }
}

/// Some moves, each with the position at its other end.
type Neighbours = Vec<(usize, Elements)>;

impl Game for Solve {
    const NAME: &'static str = "poset";

    fn explain(self, results: &dyn Results) -> Result<Explanation, SearchError> {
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
        let mut scope = position.clone();
        parents.iter().for_each(|(_, parent)| scope.add(parent));
        let oracle = Oracle::covering(&board, &source, self.play, &scope, results)?;
        let answers = oracle.answers()?;

        let analysis = answers.analyse(&position)?;
        let mut page =
            Page { board: &board, source: oracle.source(), text: String::new(), rows: vec![] };
        page.position(&position, &analysis);
        if self.options {
            let moves = board.listed(position.iter()).into_iter();
            let options: Neighbours = moves.map(|x| (x, order.after(&position, x))).collect();
            let verdicts = answers.verdicts(options.iter().map(|(_, left)| left))?;
            page.neighbours(("option", "leaves"), &options, &verdicts);
        }
        if self.parents {
            let verdicts = answers.verdicts(parents.iter().map(|(_, parent)| parent))?;
            page.neighbours(("parent", "from"), &parents, &verdicts);
        }
        if let Some(target) = target {
            let verdict =
                answers.verdicts([&target].into_iter().filter(|t| t.is_subset(&scope)))?;
            page.target(&position, &target, verdict.first().copied());
        }
        let Page { mut text, rows, .. } = page;
        text += &format!("{oracle}\n");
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
        Ok(Explanation { text, table: Table::new("position", &columns), rows })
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

/// The same facts as text and as rows.
struct Page<'a> {
    board: &'a Board,
    source: &'static str,
    text: String,
    rows: Vec<Row>,
}

impl Page<'_> {
    fn line(&mut self, line: impl AsRef<str>) {
        self.text += &printable_line(line.as_ref().trim_end());
    }

    fn row(
        &mut self,
        (relation, taken): (&str, Option<usize>),
        position: &Elements,
        verdict: Option<Verdict>,
        winning: Option<&[usize]>,
    ) {
        self.rows.push(row![
            self.board.write_position(position),
            verdict.and_then(|verdict| verdict.grundy),
            winning.map(<[usize]>::len),
            winning.map(|moves| self.board.write_moves(moves)),
            verdict.map(Verdict::letter),
            relation,
            taken.map(|element| self.board.shown(element)),
            self.source,
        ]);
    }

    fn position(&mut self, position: &Elements, Analysis { verdict, winning }: &Analysis) {
        let board = self.board;
        let (antichain, left) = (board.write_position(position), position.len());
        self.line(format!(
            "The position {antichain} has {left} of {} elements.",
            board.order.size()
        ));
        self.line(verdict.sentence());
        for element in board.listed(winning.iter().copied()) {
            let left = board.write_position(&board.order.after(position, element));
            self.line(format!("Take {}, to leave {left}.", board.shown(element)));
        }
        if let Some(value) = verdict.grundy {
            self.line(format!("Its Grundy value is {value}."));
        }
        self.row(("position", None), position, Some(*verdict), Some(winning));
    }

    fn neighbours(
        &mut self,
        (relation, heading): (&str, &str),
        neighbours: &Neighbours,
        verdicts: &[Verdict],
    ) {
        let plural = if neighbours.len() == 1 { "" } else { "s" };
        self.line("");
        self.line(format!("It has {} {relation}{plural}.", neighbours.len()));
        let widths = neighbours.iter().map(|(x, _)| self.board.shown(*x).chars().count());
        if let Some(width) = widths.max().map(|width| width.max(4)) {
            self.line(format!("  {:width$}  outcome  grundy  {heading}", "move"));
            for ((element, other), verdict) in neighbours.iter().zip(verdicts) {
                let grundy = verdict.grundy.map(|value| value.to_string()).unwrap_or_default();
                let (name, antichain) =
                    (self.board.shown(*element), self.board.write_position(other));
                self.line(format!(
                    "  {name:width$}  {:7}  {grundy:>6}  {antichain}",
                    verdict.letter()
                ));
                self.row((relation, Some(*element)), other, Some(*verdict), None);
            }
        }
    }

    fn target(&mut self, position: &Elements, target: &Elements, verdict: Option<Verdict>) {
        let (board, antichain) = (self.board, self.board.write_position(target));
        let step = |from: &Elements, to: &Elements| {
            from.without(to).first().filter(|&first| board.order.after(from, first) == *to)
        };
        let taken = step(position, target);
        let reason = match (taken, step(target, position), target.without(position).first()) {
            (Some(element), ..) => format!("is one move away: take {}", board.shown(element)),
            (_, Some(element), _) => {
                format!(
                    "is not one move away, but taking {} leads from it to here",
                    board.shown(element)
                )
            }
            (.., Some(gone)) => format!("is not one move away: {} is gone", board.shown(gone)),
            _ if target == position => "is not one move away: it is this position".to_owned(),
            _ => "is not one move away, but several".to_owned(),
        };
        self.line("");
        self.line(format!("{antichain} {reason}."));
        self.row(("to", taken), target, verdict, None);
    }
}
