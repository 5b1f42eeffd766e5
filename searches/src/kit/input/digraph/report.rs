//! Telling the user what files were taken for, and what in them was in doubt.

use indexmap::{IndexMap, IndexSet};

use super::Purpose;
use crate::kit::wording::joined;

const MOST_NOTES: usize = 30;
const MOST_READINGS: usize = 5;

#[derive(Default)]
pub struct Report {
    /// The file being read, if it is one of several.
    pub file: Option<String>,
    /// Each format with its header.
    readings: IndexSet<String>,
    graphs: u64,
    vertices: usize,
    edges: usize,
    /// Each with the first file that it is about.
    notes: IndexMap<String, Option<String>>,
}

impl Report {
    pub fn note(&mut self, note: impl Into<String>) {
        if self.notes.len() <= MOST_NOTES {
            self.notes.entry(note.into()).or_insert_with(|| self.file.clone());
        }
    }

    /// A note of which one example, the first, is enough for a whole family.
    pub fn note_once(&mut self, topic: &str, example: impl FnOnce() -> String) {
        if !self.notes.keys().any(|note| note.starts_with(topic)) {
            self.note(topic.to_owned() + &example());
        }
    }

    pub(super) fn count(&mut self, reading: String, vertices: usize, edges: usize) {
        self.readings.insert(reading);
        self.graphs += 1;
        self.vertices += vertices;
        self.edges += edges;
    }

    /// One line on what `name` was read as, and then the notes.
    pub fn lines(&self, name: &str, purpose: Purpose) -> Vec<String> {
        let [graphs, vertices, edges] = match purpose {
            Purpose::Order => ["posets", "element|elements", "relation|relations"],
            _ => ["graphs", "vertex|vertices", "edge|edges"],
        };
        let counted = |count: usize, nouns: &str| {
            format!("{count} {}", nouns.split('|').nth(usize::from(count != 1)).unwrap_or(nouns))
        };
        let mut counts =
            format!("{} and {}", counted(self.vertices, vertices), counted(self.edges, edges));
        if self.graphs > 1 {
            counts = format!("{} {graphs}, with {counts} in all", self.graphs);
        }
        let readings = joined(self.readings.iter().take(MOST_READINGS), "; ");
        let more = if self.readings.len() > MOST_READINGS { "; …" } else { "" };
        let mut lines = vec![format!("{name} is read as {readings}{more}: {counts}")];
        lines.extend(self.notes.iter().take(MOST_NOTES).map(|(note, file)| match file {
            Some(file) => format!("{file}: {note}"),
            None => note.clone(),
        }));
        if self.notes.len() > MOST_NOTES {
            lines.push("further notes are left out; read a file alone to see its own".into());
        }
        lines
    }
}
