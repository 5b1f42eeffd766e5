//! Reading what finished parts have found.

use bytes::Bytes;

use crate::erased::decode;
use crate::{BlockId, Id, Part, PartSpec, SearchError};

/// A place that holds finished parts: a store, a coordinator, or a [`Local`](crate::Local).
/// Searches use the typed methods on `dyn Results`.
pub trait Results {
    /// The finished parts of one kind.
    fn finished_specs(&self, kind: &str) -> Result<Vec<PartSpec>, SearchError>;

    /// The encoded answer of a part, if it is finished.
    fn encoded_answer(&self, part: Id) -> Result<Option<Bytes>, SearchError>;

    /// The content of a block.
    fn content(&self, block: BlockId) -> Result<Bytes, SearchError>;
}

impl dyn Results + '_ {
    /// The finished parts of one type.
    pub fn finished<P: Part>(&self) -> Result<Vec<P>, SearchError> {
        self.finished_specs(P::KIND)?.iter().map(PartSpec::read).collect()
    }

    /// The answer of a part, if it is finished.
    pub fn answer<P: Part>(&self, part: &P) -> Result<Option<P::Answer>, SearchError> {
        let encoded = self.encoded_answer(PartSpec::of(part)?.id())?;
        encoded.map(|bytes| decode(&bytes)).transpose()
    }

    /// A block that `part` published. It is read and unpacked anew on each call.
    pub fn block<P: Part>(&self, part: &P, key: u64) -> Result<Bytes, SearchError> {
        self.content(BlockId { owner: PartSpec::of(part)?.id(), key })
    }

    /// One of a job's [`Inputs`](crate::Inputs).
    pub fn input(&self, id: Id) -> Result<Bytes, SearchError> {
        self.content(BlockId::of_input(id))
    }
}
