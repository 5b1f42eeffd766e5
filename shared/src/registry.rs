//! The searches that a binary knows, found by name.

use std::any::TypeId;
use std::collections::BTreeMap;
use std::panic::RefUnwindSafe;
use std::sync::Arc;

use clap::{ArgMatches, Args, Command, FromArgMatches};
use serde::{Deserialize, Serialize};

use crate::erased::{AnyPart, AnySearch, ErasedPart, ErasedSearch, Replayer};
use crate::{
    Explanation, Game, Id, Inputs, Listener, Part, PartSpec, Results, Search, SearchError,
};

type Opened<T> = Result<Arc<T>, SearchError>;
type PartOpener = dyn Fn(&PartSpec) -> Opened<dyn AnyPart> + Send + Sync + RefUnwindSafe;

/// The searches that a binary knows.
///
/// Adding a search, part or game panics if another type of its sort has its name.
#[derive(Clone, Default)]
pub struct Registry {
    searches: BTreeMap<&'static str, SearchEntry>,
    parts: BTreeMap<&'static str, PartEntry>,
    games: BTreeMap<&'static str, GameEntry>,
    /// The type that holds each name, by what it is the name of.
    holders: BTreeMap<(&'static str, &'static str), TypeId>,
}

#[derive(Clone)]
struct SearchEntry {
    add_flags: fn(Command) -> Command,
    from_flags: fn(&ArgMatches, &mut Inputs) -> Opened<dyn AnySearch>,
    from_json: fn(&str, Option<Vec<PartSpec>>) -> Opened<dyn AnySearch>,
}

#[derive(Clone)]
struct PartEntry {
    version: u32,
    open: Arc<PartOpener>,
}

#[derive(Clone)]
struct GameEntry {
    add_flags: fn(Command) -> Command,
    explain: fn(&ArgMatches, &dyn Results) -> Result<Explanation, SearchError>,
    list: fn(&ArgMatches, &dyn Results, &mut dyn Listener) -> Result<bool, SearchError>,
}

/// A [`Search`] of any type, written out.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct JobSpec {
    /// Its [`Search::NAME`].
    pub search: String,
    /// Its parameters as JSON.
    pub parameters: String,
}

impl JobSpec {
    /// The job's identity, if the parameters are canonical. It leaves out how they were typed.
    pub fn id(&self) -> Id {
        let bare = self.parameters.split_once(r#","$typed":"#).map(|(bare, _)| format!("{bare}}}"));
        Id::of(&[
            b"job",
            self.search.as_bytes(),
            bare.as_ref().unwrap_or(&self.parameters).as_bytes(),
        ])
    }
}

impl Registry {
    /// Adds a search, with its parts and games.
    pub fn search<S: Search>(&mut self) -> &mut Self {
        let entry = SearchEntry {
            add_flags: S::Options::augment_args,
            from_flags: |flags, inputs| {
                let options =
                    S::Options::from_arg_matches(flags).map_err(SearchError::bad_input)?;
                erased(S::from_options(options, inputs)?, None)
            },
            from_json: |json, recorded| {
                erased::<S>(serde_json::from_str(json).map_err(SearchError::bad_input)?, recorded)
            },
        };
        self.claim::<S>("search", S::NAME);
        self.searches.insert(S::NAME, entry);
        S::register(self);
        self
    }

    /// Adds a type of part.
    pub fn part<P: Part>(&mut self) -> &mut Self {
        self.part_replayed_by(P::replay)
    }

    /// Adds a game to `nimgrid solve`.
    pub fn game<G: Game>(&mut self) -> &mut Self {
        let entry = GameEntry {
            add_flags: G::augment_args,
            explain: |flags, results| {
                G::from_arg_matches(flags).map_err(SearchError::bad_input)?.explain(results)
            },
            list: |flags, results, to| {
                G::from_arg_matches(flags).map_err(SearchError::bad_input)?.list(results, to)
            },
        };
        self.claim::<G>("game", G::NAME);
        self.games.insert(G::NAME, entry);
        self
    }

    fn claim<T: 'static>(&mut self, what: &'static str, name: &'static str) {
        let holder = *self.holders.entry((what, name)).or_insert(TypeId::of::<T>());
        assert!(holder == TypeId::of::<T>(), "another {what} is already called '{name}'");
    }
}

/// For nimgrid's own crates; see [`engine`](crate::engine).
#[doc(hidden)]
impl Registry {
    /// Adds a type of part whose replay is written apart from it, so that the part need not import it.
    pub fn part_replayed_by<P: Part>(&mut self, replayer: Replayer<P>) -> &mut Self {
        let open = Arc::new(move |spec: &PartSpec| ErasedPart::open(spec, replayer));
        self.claim::<P>("kind of part", P::KIND);
        self.parts.insert(P::KIND, PartEntry { version: P::VERSION, open });
        self
    }

    /// One subcommand for each search.
    pub fn search_commands(&self) -> impl Iterator<Item = Command> {
        self.searches.iter().map(|(name, entry)| (entry.add_flags)(Command::new(name)))
    }

    /// One subcommand for each game.
    pub fn game_commands(&self) -> impl Iterator<Item = Command> {
        self.games.iter().map(|(name, entry)| (entry.add_flags)(Command::new(name)))
    }

    /// Each kind of part with its version.
    pub fn versions(&self) -> impl Iterator<Item = (&'static str, u32)> {
        self.parts.iter().map(|(kind, entry)| (*kind, entry.version))
    }

    /// The version of one kind of part, if it is known.
    pub fn version(&self, kind: &str) -> Option<u32> {
        self.parts.get(kind).map(|entry| entry.version)
    }

    /// The job that a search's flags describe.
    pub fn job_from_flags(
        &self,
        search: &str,
        flags: &ArgMatches,
        inputs: &mut Inputs,
    ) -> Result<JobSpec, SearchError> {
        let job = (look_up(&self.searches, "search", search)?.from_flags)(flags, inputs)?;
        Ok(JobSpec { search: search.to_owned(), parameters: job.parameters()? })
    }

    /// Reads and validates a job.
    pub fn open_search(&self, spec: &JobSpec) -> Opened<dyn AnySearch> {
        (look_up(&self.searches, "search", &spec.search)?.from_json)(&spec.parameters, None)
    }

    /// Reads a stored job, which was validated when it was submitted with these `parts`.
    pub fn reopen_search(&self, spec: &JobSpec, parts: Vec<PartSpec>) -> Opened<dyn AnySearch> {
        (look_up(&self.searches, "search", &spec.search)?.from_json)(&spec.parameters, Some(parts))
    }

    /// Reads and validates a part.
    pub fn open_part(&self, spec: &PartSpec) -> Opened<dyn AnyPart> {
        (look_up(&self.parts, "kind of part", &spec.kind)?.open)(spec)
    }

    /// See [`Game::list`].
    pub fn list(
        &self,
        game: &str,
        flags: &ArgMatches,
        results: &dyn Results,
        to: &mut dyn Listener,
    ) -> Result<bool, SearchError> {
        (look_up(&self.games, "game", game)?.list)(flags, results, to)
    }

    /// Explains the position that a game's flags describe.
    pub fn explain(
        &self,
        game: &str,
        flags: &ArgMatches,
        results: &dyn Results,
    ) -> Result<Explanation, SearchError> {
        (look_up(&self.games, "game", game)?.explain)(flags, results)
    }
}

/// Planning a job that has no `recorded` parts also validates it.
fn erased<S: Search>(search: S, recorded: Option<Vec<PartSpec>>) -> Opened<dyn AnySearch> {
    let parts = recorded.map_or_else(|| search.parts(), Ok)?;
    Ok(Arc::new(ErasedSearch::new(search, parts)))
}

fn look_up<'a, T>(
    entries: &'a BTreeMap<&'static str, T>,
    what: &str,
    name: &str,
) -> Result<&'a T, SearchError> {
    entries.get(name).ok_or_else(|| {
        let known: Vec<&str> = entries.keys().copied().collect();
        SearchError::bad_input(format!("no {what} is called '{name}'; try {}", known.join(", ")))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[derive(Args)]
    struct Namesake<const N: u8> {}

    impl<const N: u8> Game for Namesake<N> {
        const NAME: &'static str = "nim";

        fn explain(self, _: &dyn Results) -> Result<Explanation, SearchError> {
            Err(SearchError::Stopped)
        }
    }

    #[test]
    fn a_type_may_be_added_twice() {
        Registry::default().game::<Namesake<1>>().game::<Namesake<1>>();
    }

    #[test]
    #[should_panic(expected = "another game is already called 'nim'")]
    fn two_types_may_not_share_a_name() {
        Registry::default().game::<Namesake<1>>().game::<Namesake<2>>();
    }
}
