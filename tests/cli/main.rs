//! The real binary, end to end.

mod bad_input;
mod chomp;
mod commands;
mod cycle;
mod interruptions;
mod poset;
mod sandbox;
