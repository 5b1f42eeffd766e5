//! Checking each gRPC call's credential, role and rate.

use std::sync::{Arc, Mutex};
use std::time::Instant;

use nimgrid_proto::Role;
use tonic::service::Interceptor;
use tonic::{Request, Status};

use super::Credentials;
use super::peers::Trust;

/// The path of a call, such as `/nimgrid.v1.Jobs/GetJob`.
#[derive(Clone)]
pub struct Method(pub String);

#[derive(Clone)]
pub struct Gate {
    credentials: Arc<Credentials>,
    /// By role.
    allowances: Arc<[Mutex<Allowance>; 3]>,
}

impl Gate {
    pub fn new(credentials: Arc<Credentials>) -> Self {
        let allowance = |role| Mutex::new(Allowance::new(calls_a_second(role), Instant::now()));
        Self { credentials, allowances: Arc::new(Role::ALL.map(allowance)) }
    }
}

impl Interceptor for Gate {
    fn call(&mut self, mut request: Request<()>) -> Result<Request<()>, Status> {
        let header = request.metadata().get("authorization");
        let token = header.and_then(|value| value.as_bytes().strip_prefix(b"Bearer "));
        let pass = token.and_then(|token| self.credentials.check(token)).ok_or_else(|| {
            Status::unauthenticated(
                "the credential is wrong or replaced; copy the access file again",
            )
        })?;
        request.extensions().get::<Trust>().inspect(|trust| trust.grant());

        let method = request.extensions().get::<Method>().map_or("", |method| &method.0);
        let (role, word) = (pass.role, pass.role.word());
        if !allows(role, method) {
            let call = method.rsplit('/').next().unwrap_or_default();
            let message = format!("the {word} credential does not allow {call}; use access.json");
            return Err(Status::permission_denied(message));
        }
        // A run's own threads fetch blocks with the admin credential.
        let class =
            if FETCHES.contains(&method) && role == Role::Admin { Role::Worker } else { role };
        if !self.allowances[class as usize].lock().is_ok_and(|mut a| a.spend(Instant::now())) {
            let message = format!("over {} {word} calls a second", calls_a_second(class));
            return Err(Status::resource_exhausted(message));
        }
        request.extensions_mut().insert(pass);
        Ok(request)
    }
}

const FETCHES: [&str; 2] = ["/nimgrid.v1.Parts/FetchBlocks", "/nimgrid.v1.Parts/LocateBlocks"];

/// A method that is not named here is the admin's alone.
fn allows(role: Role, method: &str) -> bool {
    let (service, call) = method.trim_start_matches('/').split_once('/').unwrap_or_default();
    match (role, service.strip_prefix("nimgrid.v1.")) {
        (Role::Admin, _) => true,
        (_, None) => service.starts_with("grpc.health.") || service.starts_with("grpc.reflection."),
        (Role::Worker, Some(service)) => service == "Work" || FETCHES.contains(&method),
        (Role::Reader, Some("Jobs")) => {
            ["ListJobs", "GetJob", "WatchJob", "ReadTable", "ListWorkers"].contains(&call)
        }
        (Role::Reader, Some(service)) => service == "Parts" || service == "Queries",
    }
}

/// For all the holders of one credential together.
fn calls_a_second(role: Role) -> u32 {
    if role == Role::Worker { 100_000 } else { 1000 }
}

/// A token bucket that holds a few seconds' worth.
struct Allowance {
    rate: f64,
    left: f64,
    filled: Instant,
}

impl Allowance {
    const SECONDS: f64 = 5.0;

    fn new(rate: u32, now: Instant) -> Self {
        Self { rate: rate.into(), left: f64::from(rate) * Self::SECONDS, filled: now }
    }

    fn spend(&mut self, now: Instant) -> bool {
        let earned = (now - std::mem::replace(&mut self.filled, now)).as_secs_f64() * self.rate;
        self.left = (self.left + earned).min(self.rate * Self::SECONDS);
        let has_one = self.left >= 1.0;
        self.left -= f64::from(has_one);
        has_one
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    #[test]
    fn a_burst_is_allowed_and_then_only_the_rate() {
        let began = Instant::now();
        let mut allowance = Allowance::new(10, began);
        let mut allowed_at = |seconds| {
            (0..1000).filter(|_| allowance.spend(began + Duration::from_secs(seconds))).count()
        };
        assert_eq!([0, 1, 3, 100].map(&mut allowed_at), [50, 10, 20, 50]);
    }
}
