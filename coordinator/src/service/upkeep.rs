//! The `Upkeep` service.

use std::fs::{self, File};
use std::io::Read;
use std::path::Path;

use nimgrid_proto::Role;
use nimgrid_proto::v1::{self, upkeep_server::Upkeep};
use nimgrid_shared::SearchError;
use tonic::{Request, Response, Status};
use tracing::info;

use super::{Reply, Service, Stream};
use crate::store::{DATABASE, FORMAT_FILE, OWN_FOLDER, StoreError};
use crate::verify::{self, MOST_SAMPLED};

const PIECE_BYTES: u64 = 1 << 20;

#[tonic::async_trait]
impl Upkeep for Service {
    type VerifyJobStream = Stream<v1::VerifyJobResponse>;
    type CopyStoreStream = Stream<v1::FilePiece>;

    async fn verify_job(
        &self,
        request: Request<v1::VerifyJobRequest>,
    ) -> Reply<Self::VerifyJobStream> {
        let request = request.into_inner();
        if request.sample > Some(MOST_SAMPLED) {
            let message = format!("a sample is at most {MOST_SAMPLED} leases, or else all");
            return Err(Status::invalid_argument(message));
        }
        let job = request.job.clone();
        let scope = self.scheduler.ask(move |scheduler, _| scheduler.scope_of(&job)).await??;
        let (scheduler, sweeper) = (self.scheduler.clone(), self.sweeper.clone());
        Ok(Response::new(self.stream(move |store, send| {
            let tell = |kind| send(v1::VerifyJobResponse { kind: Some(kind) });
            verify::verify(&request, &scope, store, &scheduler, &tell)?;
            sweeper.sweep(scope.parts.iter().chain(&scope.unfinished).map(|part| part.id).collect())
        })))
    }

    async fn copy_store(&self, _: Request<v1::CopyStoreRequest>) -> Reply<Self::CopyStoreStream> {
        Ok(Response::new(self.stream(|store, send| {
            let (frozen, packs) = store.freeze()?;
            for entry in fs::read_dir(frozen.path().join(DATABASE)).map_err(SearchError::failed)? {
                let name = entry.map_err(SearchError::failed)?.file_name();
                send_file(frozen.path(), format!("{DATABASE}/{}", name.display()), send)?;
            }
            // The copy gets no list of places, so it looks in its own folder.
            for (part, pack) in packs {
                let bytes = store.packs.read_whole(part, pack).map_err(StoreError::from)?;
                let path = format!("{OWN_FOLDER}/{}", store.packs.name_of(part, pack));
                for data in bytes.chunks(PIECE_BYTES as usize) {
                    send(v1::FilePiece { path: path.clone(), data: bytes.slice_ref(data) })?;
                }
            }
            send_file(store.path(), FORMAT_FILE.into(), send)
        })))
    }

    async fn rotate_credential(
        &self,
        request: Request<v1::RotateCredentialRequest>,
    ) -> Reply<v1::RotateCredentialResponse> {
        let role = match request.get_ref().role() {
            v1::Role::Admin => Role::Admin,
            v1::Role::Worker => Role::Worker,
            v1::Role::Reader => Role::Reader,
            v1::Role::Unspecified => return Err(Status::invalid_argument("name a role")),
        };
        let token = self.blocking(move |service| Ok(service.credentials.rotate(role)?)).await?;
        info!("the {} credential is replaced", role.word());
        Ok(Response::new(v1::RotateCredentialResponse { token }))
    }
}

fn send_file(
    root: &Path,
    path: String,
    send: &dyn Fn(v1::FilePiece) -> Result<(), SearchError>,
) -> Result<(), SearchError> {
    let file = File::open(root.join(&path)).map_err(SearchError::failed)?;
    loop {
        let mut data = Vec::with_capacity(PIECE_BYTES as usize);
        let size = (&file).take(PIECE_BYTES).read_to_end(&mut data).map_err(SearchError::failed)?;
        send(v1::FilePiece { path: path.clone(), data: data.into() })?;
        if (size as u64) < PIECE_BYTES {
            return Ok(());
        }
    }
}
