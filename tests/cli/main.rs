//! The real binary, end to end.

mod bad_input;
mod browser;
mod chomp;
mod cluster;
mod commands;
mod cycle;
mod dashboard;
mod digests;
mod faults;
mod fuzz;
mod hunt;
mod interruptions;
mod liar;
mod plot;
mod poset;
mod python;
mod query;
mod sandbox;
mod security;
mod tournament;
mod upgrades;
mod verify;
