//! Where output goes: stdout, or a file that appears whole or not at all.

use std::fs::{self, File, Permissions};
use std::io::{self, BufWriter, IsTerminal, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use tempfile::{NamedTempFile, TempPath};

use crate::exit::BadInput;

/// It is buffered, and a file stays a draft until it is finished.
pub struct Destination {
    out: BufWriter<Box<dyn Write>>,
    is_terminal: bool,
    /// The file being written, and the one that it will replace.
    draft: Option<(TempPath, PathBuf)>,
}

impl Destination {
    fn new(out: impl Write + 'static, draft: Option<(TempPath, PathBuf)>) -> Self {
        Self { out: BufWriter::with_capacity(1 << 16, Box::new(out)), is_terminal: false, draft }
    }

    pub(crate) fn stdout() -> Self {
        Self { is_terminal: io::stdout().is_terminal(), ..Self::new(io::stdout(), None) }
    }

    /// `-` is stdout.
    pub fn file(path: &Path) -> Result<Self, BadInput> {
        if path == Path::new("-") {
            return Ok(Self::stdout());
        }
        Self::create(path).map_err(|error| {
            let (path, cause) = (path.display(), error.kind());
            BadInput(format!("cannot write {path}: {cause}; give --output another file"))
        })
    }

    fn create(path: &Path) -> io::Result<Self> {
        let old = fs::metadata(path).ok();
        // A pipe or a device is not to be replaced.
        if old.as_ref().is_some_and(|old| !old.is_file()) {
            return Ok(Self::new(File::create(path)?, None));
        }
        let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
        let permissions = old.map_or(Permissions::from_mode(0o666), |old| old.permissions());
        let mut drafts = tempfile::Builder::new();
        let drafts = drafts.prefix(".nimgrid").permissions(permissions);
        let (file, draft) = drafts.tempfile_in(path.parent().unwrap_or(&path))?.into_parts();
        Ok(Self::new(file, Some((draft, path))))
    }

    pub(crate) fn is_terminal(&self) -> bool {
        self.is_terminal
    }

    /// A temporary file, on the output's own disk if that is known.
    pub(crate) fn scratch_file(&self) -> io::Result<NamedTempFile> {
        let folder = self.draft.as_ref().and_then(|(_, path)| path.parent());
        let folder = folder.map_or_else(std::env::temp_dir, Path::to_owned);
        NamedTempFile::with_prefix_in(".nimgrid", folder)
    }

    /// Puts the file in its place.
    pub fn finish(mut self) -> Result<()> {
        self.flush()?;
        let Some((draft, path)) = self.draft else { return Ok(()) };
        draft.persist(&path).with_context(|| format!("cannot write {}", path.display()))
    }
}

impl Write for Destination {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.out.write(bytes)
    }

    fn write_all(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.out.write_all(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}
