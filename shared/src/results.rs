//! Reading what finished parts have found.

use bytes::Bytes;

use crate::erased::decode;
use crate::{BlockId, Id, Part, PartSpec, Search, SearchError};

/// A place that holds finished parts: a store, a coordinator, or a [`Local`](crate::Local).
/// Searches use the typed methods on `dyn Results`.
pub trait Results {
    /// The finished parts of one kind.
    fn finished_specs(&self, kind: &str) -> Result<Vec<PartSpec>, SearchError>;

    /// The encoded answer of a part, if it is finished.
    fn encoded_answer(&self, part: Id) -> Result<Option<Bytes>, SearchError>;

    /// The content of a block.
    fn content(&self, block: BlockId) -> Result<Bytes, SearchError>;

    /// The encoded state of a part that is under way, and the summary of its stage so far.
    #[doc(hidden)]
    fn encoded_stage(&self, _part: Id) -> Result<Option<(Bytes, Bytes)>, SearchError> {
        Ok(None)
    }

    /// The parts that a job was submitted with, while its tables are being read.
    fn recorded_parts(&self) -> Option<&[PartSpec]> {
        None
    }
}

impl dyn Results + '_ {
    /// The parts that hold the results of `job`: those that it recorded, which an earlier release
    /// may have planned. Where no job was stored, as in a [`Local`](crate::Local), they are its
    /// [`parts`](Search::parts).
    pub fn parts_of(&self, job: &impl Search) -> Result<Vec<PartSpec>, SearchError> {
        self.recorded_parts().map_or_else(|| job.parts(), |parts| Ok(parts.to_vec()))
    }

    /// The finished parts of one type. One that cannot be read fails only its own job, and is left out.
    pub fn finished<P: Part>(&self) -> Result<Vec<P>, SearchError> {
        Ok(self.finished_specs(P::KIND)?.iter().filter_map(|spec| spec.read().ok()).collect())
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
