//! What `solve` says of a position and its neighbours.

use nimgrid_shared::{Row, row};

use crate::kit::Verdict;
use crate::kit::wording::printable_line;
use crate::poset::input::Board;
use crate::poset::report::reader::Analysis;
use crate::poset::rules::Elements;

/// Some moves, each with the position at its other end.
pub type Neighbours = Vec<(usize, Elements)>;

/// The same facts as text and as rows.
pub struct Page<'a> {
    pub board: &'a Board,
    pub source: &'static str,
    pub text: String,
    pub rows: Vec<Row>,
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

    pub fn position(&mut self, position: &Elements, Analysis { verdict, winning }: &Analysis) {
        let (board, all) = (self.board, self.board.order.size());
        let (antichain, left) = (board.write_position(position), position.len());
        self.line(format!("The position {antichain} has {left} of {all} elements."));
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

    pub fn neighbours(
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
                let outcome = verdict.letter();
                self.line(format!("  {name:width$}  {outcome:7}  {grundy:>6}  {antichain}"));
                self.row((relation, Some(*element)), other, Some(*verdict), None);
            }
        }
    }

    pub fn target(&mut self, position: &Elements, target: &Elements, verdict: Option<Verdict>) {
        let (board, antichain) = (self.board, self.board.write_position(target));
        let step = |from: &Elements, to: &Elements| {
            from.without(to).first().filter(|&first| board.order.after(from, first) == *to)
        };
        let taken = step(position, target);
        let reason = match (taken, step(target, position), target.without(position).first()) {
            (Some(element), ..) => format!("is one move away: take {}", board.shown(element)),
            (_, Some(element), _) => {
                let name = board.shown(element);
                format!("is not one move away, but taking {name} leads from it to here")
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
