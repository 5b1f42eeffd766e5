//! Work on a thread of its own, as an iterator of its events.

use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use anyhow::Result;
use nimgrid::embedding::{is_bad_input, progress_line};
use nimgrid_client::{ClientError, News};
use nimgrid_proto::v1;
use nimgrid_shared::engine::{catching, show_error};
use nimgrid_shared::{Row, SearchError};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::PyDict;
use tokio::sync::watch;

use crate::{cells, notes};

/// How soon Ctrl-C is heard.
const LOOK_EVERY: Duration = Duration::from_millis(50);
/// The events that are made ahead of Python.
const AHEAD: usize = 4;
/// As much as the command's main thread has.
const STACK_BYTES: usize = 8 << 20;

pub enum Event {
    /// The share that is done, and a line about it.
    Progress(f64, String),
    Job(Box<v1::Job>),
    Columns(Vec<v1::Column>),
    /// They belong to the last columns.
    Rows(Vec<Row>),
    /// The rows came from this job, which is unfinished.
    Partial(String),
    Text(String),
    /// The name of an exception in `nimgrid.errors`, and its message.
    Error(&'static str, String),
}

/// The work's end of a call.
pub struct Outlet {
    events: SyncSender<Event>,
    /// It closes with the call.
    open: watch::Receiver<()>,
}

impl Outlet {
    /// Waits for Python to keep up, and fails once the call is closed.
    pub fn send(&self, event: Event) -> Result<(), SearchError> {
        self.events.send(event).or(Err(SearchError::Stopped))
    }

    pub fn show(&self, news: News) {
        _ = self.send(match news {
            News::Status(job) => {
                Event::Progress(job.progress, format!("{}: {}", job.name, progress_line(job)))
            }
            News::Waiting(why) => Event::Progress(0.0, why.into()),
        });
    }

    pub async fn closed(&self) {
        _ = self.open.clone().changed().await;
    }

    /// Drops `task` if the call is closed first.
    pub async fn until_closed<T>(
        &self,
        task: impl Future<Output = Result<T, ClientError>>,
    ) -> Result<T> {
        tokio::select! {
            outcome = task => Ok(outcome?),
            () = self.closed() => Err(SearchError::Stopped.into()),
        }
    }
}

/// Gives `(kind, value)` for each event. It must be closed.
#[pyclass(frozen)]
pub struct Call {
    reader: Mutex<Option<Reader>>,
    /// It closes when the work has ended, if that is to be waited for.
    ended: Mutex<Option<Receiver<()>>>,
}

struct Reader {
    events: Receiver<Event>,
    columns: Vec<cells::Column>,
    _open: watch::Sender<()>,
}

impl Call {
    /// Work that `has_to_save` anything is waited for when the call is closed. Other work is left to end.
    pub fn start(
        has_to_save: bool,
        work: impl FnOnce(&Outlet) -> Result<()> + Send + 'static,
    ) -> PyResult<Self> {
        notes::listen();
        let ((sender, events), (_open, open), (end, ended)) =
            (mpsc::sync_channel(AHEAD), watch::channel(()), mpsc::channel());
        std::thread::Builder::new().name("nimgrid".into()).stack_size(STACK_BYTES).spawn(
            move || {
                let (outlet, _end) = (Outlet { events: sender, open }, end);
                if let Err(error) = catching("nimgrid", || Ok(work(&outlet)))
                    .unwrap_or_else(|crash| Err(crash.into()))
                {
                    _ = outlet
                        .send(Event::Error(exception_for(&error), show_error(error.as_ref())));
                }
            },
        )?;
        let reader = Reader { events, columns: Vec::new(), _open };
        Ok(Self { reader: Some(reader).into(), ended: has_to_save.then_some(ended).into() })
    }
}

fn exception_for(error: &anyhow::Error) -> &'static str {
    match error.downcast_ref() {
        _ if is_bad_input(error) => "BadInputError",
        Some(ClientError::Away(..)) => "UnreachableError",
        _ => "FailedError",
    }
}

/// What comes next, unless the sender has gone. Python's signal handlers run meanwhile.
fn receive<T: Send>(python: Python<'_>, from: &mut Receiver<T>) -> PyResult<Option<T>> {
    loop {
        let from = &mut *from;
        let received = python.detach(move || from.recv_timeout(LOOK_EVERY));
        python.check_signals()?;
        while let Some(note) = notes::take() {
            python
                .import("logging")?
                .call_method1("getLogger", ("nimgrid",))?
                .call_method1("warning", ("%s", note))?;
        }
        if !matches!(received, Err(RecvTimeoutError::Timeout)) {
            return Ok(received.ok());
        }
    }
}

#[pymethods]
impl Call {
    fn __iter__(this: Bound<'_, Self>) -> Bound<'_, Self> {
        this
    }

    fn __next__<'py>(
        &self,
        python: Python<'py>,
    ) -> PyResult<Option<(&'static str, Bound<'py, PyAny>)>> {
        let slot = || self.reader.lock().unwrap_or_else(PoisonError::into_inner);
        let Some(mut reader) = slot().take() else { return Ok(None) };
        let event = match receive(python, &mut reader.events)? {
            None => return Ok(None),
            Some(Event::Progress(share, line)) => {
                ("progress", (share, line).into_bound_py_any(python)?)
            }
            Some(Event::Job(job)) => ("job", status(python, *job)?.into_any()),
            Some(Event::Columns(columns)) => {
                reader.columns = columns.iter().map(cells::Column::new).collect();
                let named = columns.iter().map(|column| (&column.name, &column.meaning));
                ("columns", Vec::from_iter(named).into_bound_py_any(python)?)
            }
            Some(Event::Rows(rows)) => {
                let columns = reader.columns.iter_mut().enumerate();
                let pieces = columns.map(|(index, column)| column.convert(python, &rows, index));
                ("rows", pieces.collect::<PyResult<Vec<_>>>()?.into_bound_py_any(python)?)
            }
            Some(Event::Partial(job)) => ("partial", job.into_bound_py_any(python)?),
            Some(Event::Text(text)) => ("text", text.into_bound_py_any(python)?),
            Some(Event::Error(name, message)) => {
                return Err(PyErr::from_value(
                    python.import("nimgrid.errors")?.call_method1(name, (message,))?,
                ));
            }
        };
        *slot() = Some(reader);
        Ok(Some(event))
    }

    /// Stops the work, and waits until it has saved what it can.
    fn close(&self, python: Python<'_>) -> PyResult<()> {
        *self.reader.lock().unwrap_or_else(PoisonError::into_inner) = None;
        let ended = self.ended.lock().unwrap_or_else(PoisonError::into_inner).take();
        ended.map_or(Ok(()), |mut ended| receive(python, &mut ended).map(drop))
    }
}

/// The fields of `nimgrid.Status`.
fn status(python: Python<'_>, job: v1::Job) -> PyResult<Bound<'_, PyDict>> {
    let fields = PyDict::new(python);
    fields.set_item("state", job.state().word())?;
    fields.set_item("imported", Vec::from_iter(job.imports.iter().map(|import| &import.file)))?;
    macro_rules! copy {
        ($($field:ident)*) => { $(fields.set_item(stringify!($field), job.$field)?;)* };
    }
    copy!(name id search description note progress seconds_left best cpu_seconds tables digest version);
    Ok(fields)
}
