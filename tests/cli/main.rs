//! The real binary, end to end.

mod bad_input;
mod chomp;
mod commands;
mod cycle;
mod hunt;
mod interruptions;
mod poset;
mod sandbox;
mod tournament;
