//! Who computed a job, and which of its parts came from other stores.

use std::collections::{BTreeMap, BTreeSet};

use nimgrid_proto::v1;
use nimgrid_shared::{Id, SearchError};

use crate::records::{Origin, ShareRecord};
use crate::store::Records;

/// Fills in a job's contributors and imports.
pub fn add_to(job: v1::Job, parts: &[Id], store: &impl Records) -> Result<v1::Job, SearchError> {
    let mut totals = BTreeMap::<_, (u64, u128)>::new();
    let mut imports = BTreeMap::<_, (v1::Import, BTreeSet<String>)>::new();
    let key = |Origin { exported, exporter, file, .. }| (exported, exporter, file);
    imports.extend(store.origin_of_job(&job.name)?.map(|origin| (key(origin), Default::default())));
    for &part in parts {
        let mut workers = Vec::new();
        for share in store.shares(part) {
            let ShareRecord { worker, version, units, cpu_micros, .. } = share?;
            let total = totals.entry((worker.clone(), version)).or_default();
            *total = (total.0.saturating_add(units), total.1 + cpu_micros);
            workers.push(worker);
        }
        if let Some(origin) = store.origin_of(part)? {
            let (is_light, (import, all)) =
                (origin.is_light, imports.entry(key(origin)).or_default());
            (import.parts, import.light) = (import.parts + 1, import.light || is_light);
            all.extend(workers);
        }
    }
    let contributor = |((name, version), (units, micros)): (_, (u64, u128))| v1::Contributor {
        name,
        version,
        units,
        cpu_seconds: micros as f64 / 1e6,
    };
    let imports = imports.into_iter().map(|((exported, exporter, file), (import, workers))| {
        v1::Import { file, exporter, exported, workers: Vec::from_iter(workers), ..import }
    });
    Ok(v1::Job {
        contributors: totals.into_iter().map(contributor).collect(),
        imports: imports.collect(),
        ..job
    })
}
