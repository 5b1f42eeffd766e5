//! The real binary, end to end.

mod bad_input;
mod chomp;
mod commands;
mod cycle;
mod digests;
mod faults;
mod fuzz;
mod hunt;
mod interruptions;
mod liar;
mod poset;
mod sandbox;
mod security;
mod tournament;
mod upgrades;
mod verify;
