//! Games as text, in the notation of CGSuite and cgt-tools. What is printed can be read back.

mod parse;
mod print;
