//! A store's finished parts, as `solve` reads them.

use std::cell::RefCell;

use nimgrid_proto::{Connection, FetchError, v1};
use nimgrid_shared::{BlockId, Bytes, Id, PartSpec, Results, SearchError};
use tokio::runtime::Handle;

use crate::{Client, ClientError, Result, Target};

/// The store's finished parts. Where there is no store there are none, and none is made.
pub struct StoredResults<'a>(RefCell<&'a mut Client>);

impl<'a> StoredResults<'a> {
    /// Its methods block, on a thread that may do so within a Tokio runtime.
    pub fn new(client: &'a mut Client) -> Self {
        Self(client.into())
    }

    fn call<T: Default>(
        &self,
        calls: impl AsyncFnMut(Connection) -> Result<T>,
    ) -> Result<T, SearchError> {
        let mut client = self.0.borrow_mut();
        if let Target::Store(store) = client.target()
            && !nimgrid_coordinator::store_exists(store).map_err(SearchError::bad_input)?
        {
            return Ok(T::default());
        }
        Handle::current().block_on(client.call(calls)).map_err(SearchError::failed)
    }
}

impl Results for StoredResults<'_> {
    fn finished_specs(&self, kind: &str) -> Result<Vec<PartSpec>, SearchError> {
        self.call(async |to| {
            let listed = to.parts().list_parts(v1::ListPartsRequest { kind: kind.into() }).await?;
            Ok(listed.into_inner().parts.into_iter().map(Into::into).collect())
        })
    }

    fn encoded_answer(&self, part: Id) -> Result<Option<Bytes>, SearchError> {
        self.call(async |to| {
            let request = v1::GetAnswerRequest { part: part.as_bytes().to_vec().into() };
            Ok(to.parts().get_answer(request).await?.into_inner().answer)
        })
    }

    fn content(&self, id: BlockId) -> Result<Bytes, SearchError> {
        let block = self.call(async |to| match to.fetch_blocks(id.owner, &[id.key]).await {
            Ok(mut blocks) => Ok(blocks.pop()),
            Err(FetchError::Unreachable(status)) => Err(status.into()),
            Err(FetchError::Block(error)) => Err(ClientError::Failed(error.to_string())),
        })?;
        block.ok_or(SearchError::MissingBlock(id))?.unpack().map_err(SearchError::damaged)
    }
}
