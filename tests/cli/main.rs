//! The real binary, end to end.

mod bad_input;
mod browser;
mod chomp;
mod commands;
mod dashboard;
mod hunt;
mod interruptions;
mod plot;
mod python;
mod query;
mod sandbox;
mod tournament;
