//! The flags of `cycle` and `solve cycle`, and the files that they name.

mod setup;
#[cfg(test)]
mod tests;

use std::mem::take;
use std::path::{Path, PathBuf};

use nimgrid_shared::{Inputs, SearchError};

use self::setup::{DeadEnds, Setup};
use super::kernel::GameKind;
use super::parts::{Family, Listing, WeightRange};
use super::rules::Graph;
use crate::kit::input::digraph::{Format, Owner, Purpose, Reader};
use crate::kit::input::text_file;
use crate::kit::{Result, Span};

const MEGABYTE_LIMIT: u64 = 1000;
const FILE_FLAGS: [&str; 4] = ["start", "owner", "input_format", "weight_column"];

/// Solve games on weighted digraphs: first-cycle, mean-payoff and repetition
///
/// A file's format is recognised by its content; --input-format lists them all. One hard first-cycle
/// graph is shared among the workers; a family is shared out by graph.
#[derive(Debug, clap::Args)]
#[command(group = clap::ArgGroup::new("graphs").args(["file", "random"]).required(true))]
#[command(after_help = "\
Tables: values; for mean-payoff, potentials; for a family, spread and (first-cycle) disagreements

Examples:
  nimgrid run cycle --file roads.csv --start Bern
  nimgrid run cycle --file circuit.d --owner min --dead-ends prune
  nimgrid run cycle --file games/ --game mean-payoff
  nimgrid run cycle --file digraphs.d6 --weights -1..1 --table disagreements
  nimgrid run cycle --random 1000 --vertices 10..40 --seed 7 --table spread")]
pub struct Options {
    /// A graph, a folder of graphs or a digraph6 stream; - is standard input
    #[arg(long, value_name = "PATH", alias = "folder")]
    file: Option<PathBuf>,

    /// Solve this many random graphs
    #[arg(long, value_name = "COUNT", requires = "vertices", conflicts_with_all = FILE_FLAGS)]
    random: Option<u64>,

    /// The random graphs' numbers of vertices, taken in turn
    #[arg(long, value_name = "A..B", conflicts_with = "file")]
    vertices: Option<Span>,

    /// How many other vertices each vertex of a random graph leads to
    #[arg(long, value_name = "D", default_value_t = 3, conflicts_with = "file")]
    degree: u64,

    /// Fixes the random graphs
    #[arg(long, value_name = "N", default_value_t = 0, conflicts_with = "file")]
    seed: u64,

    /// Try every weighting of unweighted graphs; or the random graphs' weights [default: -100..100]
    #[arg(long, value_name = "A..B", allow_hyphen_values = true)]
    weights: Option<WeightRange>,

    #[command(flatten)]
    pub(crate) rules: RuleOptions,
}

#[derive(Debug, clap::Args)]
pub struct RuleOptions {
    /// Which game to play [default: first-cycle, or mean-payoff with --owner]
    #[arg(long, value_enum, ignore_case = true)]
    game: Option<GameKind>,

    /// Where play starts, or `all` for each vertex in turn [default: the first vertex in the file]
    #[arg(long, value_name = "VERTEX", allow_negative_numbers = true)]
    start: Option<String>,

    /// Give every vertex to one player: values are then the least or the greatest cycle means
    #[arg(long, value_enum, ignore_case = true, value_name = "PLAYER")]
    owner: Option<Owner>,

    /// What to do about a vertex with no move
    #[arg(long, value_enum, ignore_case = true, default_value_t, value_name = "RULE")]
    dead_ends: DeadEnds,

    /// With --game repetition, also find how soon Max can force a draw from the start
    #[arg(long)]
    pub draw_length: bool,

    /// The file's format, where its content leaves a doubt
    #[arg(long, value_enum, ignore_case = true, value_name = "FORMAT")]
    input_format: Option<Format>,

    /// The name of the column or attribute that holds the weights, or a column's number
    #[arg(long, value_name = "NAME")]
    weight_column: Option<String>,
}

impl Options {
    /// The graphs, and the label of a lone one. That is kept apart, so that its work is shared under
    /// any file name.
    pub(crate) fn family(&self, inputs: &mut Inputs) -> Result<(Family, Option<String>)> {
        if self.weights.is_some() && self.rules.game() == GameKind::Repetition {
            return Err(SearchError::bad_input(
                "weights play no part in the repetition game; leave out --weights",
            ));
        }
        let Self { degree, seed, weights, .. } = *self;
        match (&self.file, self.random.zip(self.vertices)) {
            (Some(path), _) => {
                let mut listing = Listing::default();
                listing.weights = weights;
                let (mut last, mut is_lone) = (None, weights.is_none());
                self.rules.read(path, weights.is_some(), &mut |graph, every_start| {
                    listing.every_start = every_start;
                    is_lone &= !every_start;
                    if let Some(before) = last.replace(graph) {
                        listing.add(&before);
                        is_lone = false;
                    }
                })?;
                let label = last.as_mut().filter(|_| is_lone).map(|graph| take(&mut graph.label));
                last.iter().for_each(|graph| listing.add(graph));
                Ok((listing.into_family(inputs), label))
            }
            (None, Some((instances, vertices))) => {
                let weights = weights.unwrap_or(WeightRange::USUAL);
                Ok((Family::Random { instances, vertices, degree, weights, seed }, None))
            }
            (None, None) => Err(SearchError::bad_input("give --file, or --random and --vertices")),
        }
    }
}

impl RuleOptions {
    pub fn game(&self) -> GameKind {
        self.game.unwrap_or(self.owner.map_or(GameKind::FirstCycle, |_| GameKind::MeanPayoff))
    }

    /// Passes on each graph of a file, or of a folder's files in the order of their names, and whether
    /// it is to be searched from every vertex.
    pub fn read(
        &self,
        path: &Path,
        supplies_weights: bool,
        each: &mut dyn FnMut(Graph, bool),
    ) -> Result<()> {
        let (mut reader, mut setup) = self.reader(supplies_weights)?;
        let unreadable = |error| SearchError::bad_input(format!("{}: {error}", path.display()));
        let mut source = path.display().to_string();
        for file in files(path).map_err(unreadable)? {
            let (name, text) = text_file::read(&file, MEGABYTE_LIMIT)?;
            let label = file.file_name().filter(|name| *name != "-");
            let label = label.map_or("stdin".into(), |name| name.to_string_lossy());
            if file == path {
                source.clone_from(&name);
            } else {
                reader.report.file = Some(label.to_string());
            }
            let read = reader.read(text, |digraph, report| {
                let graph = setup.graph(digraph, &label, report)?;
                // The other games are solved for every position anyway.
                let searches_paths = self.game() == GameKind::FirstCycle || self.draw_length;
                each(graph, setup.has_every_start() && searches_paths);
                Ok(())
            });
            read.map_err(|mistake: setup::Mistake| mistake.in_file(&name))?;
        }
        reader.tell(&source);
        Ok(())
    }

    fn reader(&self, supplies_weights: bool) -> Result<(Reader, Setup)> {
        let Self { owner, dead_ends, input_format, .. } = *self;
        let game = self.game();
        if owner.is_some() && game == GameKind::FirstCycle {
            let problem = "turns alternate in the first-cycle game; leave out --owner or --game";
            return Err(SearchError::bad_input(problem));
        }
        let needs_weights = game != GameKind::Repetition && !supplies_weights;
        let purpose = if needs_weights { Purpose::WeightedGraph } else { Purpose::Graph };
        let mut reader = Reader::new(purpose, input_format);
        reader.weight_column.clone_from(&self.weight_column);
        let start = self.start.clone();
        Ok((reader, Setup { game, supplies_weights, start, owner, dead_ends, every_start: None }))
    }
}

pub fn check_draw_length(game: GameKind, draw_length: bool) -> Result<()> {
    if draw_length && game != GameKind::Repetition {
        return Err(SearchError::bad_input(
            "--draw-length belongs to the repetition game; add --game repetition",
        ));
    }
    Ok(())
}

/// A file itself, or a folder's files but for hidden ones.
fn files(path: &Path) -> std::io::Result<Vec<PathBuf>> {
    if !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let mut files = Vec::new();
    for entry in path.read_dir()? {
        let entry = entry?;
        if entry.path().is_dir() {
            tracing::warn!("the folder {} is left out", entry.path().display());
        } else if !entry.file_name().to_string_lossy().starts_with('.') {
            files.push(entry.path());
        }
    }
    files.sort();
    if files.is_empty() {
        Err(std::io::Error::other("the folder holds no files"))
    } else {
        Ok(files)
    }
}
