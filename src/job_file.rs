//! Job files: a search's flags as TOML keys.

use std::collections::BTreeMap;
use std::error::Error;
use std::ffi::OsString;
use std::io::Read;
use std::path::Path;

use clap::error::{ContextKind, ContextValue, ErrorKind};
use clap::{Arg, ArgAction, ArgMatches, Command, ValueHint};
use nimgrid_shared::{Registry, decode_text};
use toml::{Spanned, Value};

use crate::exit::BadInput;
use crate::request::searches;

const MAX_BYTES: u64 = 1_000_000;
const OWN_KEYS: [&str; 4] = ["search", "name", "table", "priority"];

pub struct JobFile {
    pub search: String,
    pub flags: ArgMatches,
    pub name: Option<String>,
    pub table: Option<String>,
    pub priority: Option<i32>,
}

/// A file's entries by key, in lower case and with hyphens.
type Entries = BTreeMap<String, Entry>;

struct Entry {
    line: usize,
    value: Value,
}

/// What is wrong, and on which line.
struct Mistake(Option<usize>, String);

impl JobFile {
    pub fn read(path: &Path, registry: &Registry) -> Result<Self, BadInput> {
        let folder = path.parent().unwrap_or(path);
        let file = read_text(path).and_then(|text| Self::parse(&text, folder, registry));
        file.map_err(|Mistake(line, message)| {
            let line = line.map(|line| format!(", line {line}")).unwrap_or_default();
            BadInput(format!("{}{line}: {message}", path.display()))
        })
    }

    fn parse(text: &str, folder: &Path, registry: &Registry) -> Result<Self, Mistake> {
        let entries = entries(text)?;
        let word = |key: &str| entries.get(key).map(|e| e.word(key, &e.value)).transpose();
        let mistake = |key: &str, message| Mistake(entries.get(key).map(|e| e.line), message);

        let search = word("search")?.unwrap_or_default().to_lowercase();
        let command = registry.search_commands().find(|command| command.get_name() == search);
        let command = command.ok_or_else(|| {
            let what =
                if search.is_empty() { "is named" } else { &format!("is called '{search}'") };
            let message =
                format!("no search {what}; `search = \"…\"` takes {}", searches(registry));
            mistake("search", message)
        })?;
        let name = word("name")?.as_deref().map(crate::args::name).transpose();
        let name = name.map_err(|error| mistake("name", error.to_string()))?;
        let priority = word("priority")?.map(|text| text.parse()).transpose();
        let priority =
            priority.map_err(|_| mistake("priority", "priority takes a whole number".into()))?;

        let mut words = Vec::new();
        for (key, entry) in entries.iter().filter(|(key, _)| !OWN_KEYS.contains(&key.as_str())) {
            let flag = command.get_arguments().find(|flag| flag.get_long() == Some(key));
            let flag = flag.ok_or_else(|| mistake(key, unknown_key(key, &command)))?;
            words.extend(entry.flag_words(key, flag, folder)?);
        }
        let flags = command.no_binary_name(true).try_get_matches_from(words);
        let flags = flags.map_err(|error| blame(&error, &entries))?;
        Ok(Self { search, flags, name, table: word("table")?, priority })
    }
}

impl Entry {
    fn word(&self, key: &str, value: &Value) -> Result<String, Mistake> {
        match value {
            Value::String(text) => Ok(text.clone()),
            Value::Integer(number) => Ok(number.to_string()),
            Value::Float(number) => Ok(number.to_string()),
            _ => Err(Mistake(Some(self.line), format!("{key} takes one number or \"text\""))),
        }
    }

    /// The words that would be typed for this entry. Paths are relative to the file's `folder`.
    fn flag_words(&self, key: &str, flag: &Arg, folder: &Path) -> Result<Vec<OsString>, Mistake> {
        let values = match (&self.value, flag.get_action()) {
            (Value::Boolean(set), ArgAction::SetTrue) => {
                return Ok(set.then(|| format!("--{key}").into()).into_iter().collect());
            }
            (_, ArgAction::SetTrue) => {
                return Err(Mistake(Some(self.line), format!("{key} takes true or false")));
            }
            (Value::Array(values), ArgAction::Append) => values.as_slice(),
            (value, _) => std::slice::from_ref(value),
        };
        let is_path = matches!(flag.get_value_hint(), ValueHint::AnyPath | ValueHint::FilePath);
        let flag_word = |value: &Value| {
            let (mut flag, word) = (OsString::from(format!("--{key}=")), self.word(key, value)?);
            flag.push(if is_path && word != "-" { folder.join(word) } else { word.into() });
            Ok(flag)
        };
        values.iter().map(flag_word).collect()
    }
}

fn read_text(path: &Path) -> Result<String, Mistake> {
    let mut bytes = Vec::new();
    let file = std::fs::File::open(path);
    match file.and_then(|file| file.take(MAX_BYTES + 1).read_to_end(&mut bytes)) {
        Ok(size) if size as u64 <= MAX_BYTES => Ok(decode_text(&bytes)),
        Ok(_) => Err(Mistake(None, "a job file is at most 1 MB".into())),
        Err(error) => Err(Mistake(None, error.to_string())),
    }
}

fn entries(text: &str) -> Result<Entries, Mistake> {
    let line_at = |offset: usize| text.bytes().take(offset).filter(|&b| b == b'\n').count() + 1;
    let table: BTreeMap<Spanned<String>, Value> = toml::from_str(text).map_err(|error| {
        let hint =
            "each line is like `key = \"1..30\"`, with text and ranges in quotes, or starts with #";
        Mistake(
            error.span().map(|span| line_at(span.start)),
            format!("{}; {hint}", error.message()),
        )
    })?;
    let mut entries = Entries::new();
    for (key, value) in table {
        let line = line_at(key.span().start);
        let key = key.get_ref().trim_start_matches('-').to_lowercase().replace('_', "-");
        if value.is_table() {
            return Err(Mistake(Some(line), format!("a job file has no sections; remove [{key}]")));
        }
        if let Some(twin) = entries.insert(key.clone(), Entry { line, value }) {
            return Err(Mistake(Some(line), format!("{key} is also given on line {}", twin.line)));
        }
    }
    Ok(entries)
}

fn unknown_key(key: &str, command: &Command) -> String {
    let known: Vec<&str> =
        OWN_KEYS.into_iter().chain(command.get_arguments().filter_map(Arg::get_long)).collect();
    let distance = |known: &&&str| strsim::damerau_levenshtein(key, known);
    match known.iter().min_by_key(distance).filter(|nearest| distance(nearest) <= 2) {
        Some(nearest) => format!("unknown key '{key}'; did you mean '{nearest}'?"),
        None => format!("unknown key '{key}'; the keys are {}", known.join(", ")),
    }
}

/// Turns a complaint about flags into one about keys.
fn blame(error: &clap::Error, entries: &Entries) -> Mistake {
    let key = match error.get(ContextKind::InvalidArg) {
        Some(ContextValue::String(flag)) => flag.trim_start_matches('-').split(' ').next(),
        _ => None,
    };
    let line = key.and_then(|key| entries.get(key)).map(|entry| entry.line);
    if let (ErrorKind::ValueValidation, Some(key), Some(cause)) =
        (error.kind(), key, error.source())
    {
        return Mistake(line, format!("{key}: {cause}"));
    }
    let rendered = error.render().to_string();
    let complaint = rendered.trim_start_matches("error: ").split("\n\n").next().unwrap_or_default();
    let words: Vec<&str> = complaint.split_whitespace().collect();
    Mistake(line, words.join(" ").replace("--", "").replace("argument", "key"))
}
