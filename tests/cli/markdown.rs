//! Reading the manual's pages.

use std::fs;
use std::path::{Path, PathBuf};

pub const ROOT: &str = env!("CARGO_MANIFEST_DIR");

pub struct Page {
    pub path: PathBuf,
    pub text: String,
}

impl Page {
    pub fn read(path: impl AsRef<Path>) -> Self {
        let path = Path::new(ROOT).join(path);
        Self { text: fs::read_to_string(&path).unwrap(), path }
    }

    /// The README, and each page in `docs`.
    pub fn all() -> impl Iterator<Item = Self> {
        files("docs", "md").into_iter().chain(["README.md".into()]).map(Self::read)
    }

    /// Each fenced block, with its language.
    pub fn blocks(&self) -> impl Iterator<Item = (&str, &str)> {
        self.text.split("```").skip(1).step_by(2).map(|block| block.split_once('\n').unwrap())
    }

    /// The lines outside fenced blocks.
    pub fn prose(&self) -> impl Iterator<Item = &str> {
        self.text.split("```").step_by(2).flat_map(str::lines)
    }

    /// Each piece of `code` in the prose.
    pub fn spans(&self) -> impl Iterator<Item = &str> {
        self.prose().flat_map(|line| line.split('`').skip(1).step_by(2))
    }

    /// Where each link and image leads.
    pub fn links(&self) -> impl Iterator<Item = &str> {
        self.prose().flat_map(|line| {
            let targets = line.split("](").skip(1).chain(line.split("src=\"").skip(1));
            targets.map(|rest| rest.split([')', '"']).next().unwrap())
        })
    }

    /// What follows `#` in a link to each heading.
    pub fn anchors(&self) -> impl Iterator<Item = String> {
        self.prose().filter(|line| line.starts_with('#')).map(|heading| {
            let words = heading.trim_start_matches(['#', ' ']).to_lowercase().replace(' ', "-");
            words.chars().filter(|&c| c.is_alphanumeric() || c == '-').collect()
        })
    }
}

/// The files with this extension in one of the repository's folders.
pub fn files(folder: &str, extension: &str) -> Vec<PathBuf> {
    let paths = Path::new(ROOT).join(folder).read_dir().unwrap().map(|entry| entry.unwrap().path());
    let paths: Vec<_> = paths.filter(|path| path.extension() == Some(extension.as_ref())).collect();
    assert!(!paths.is_empty(), "{folder} has no .{extension} file");
    paths
}
