//! From text to a syntax tree. One grammar reads Kind 2, JKind, Vélus and Lustre V4 and V6.

mod arms;
mod call;
mod contract;
mod control;
mod declaration;
mod dialect;
mod expression;
mod files;
mod lexer;
mod literal;
mod operand;
mod parser;
mod precedence;
mod property;
mod statement;
mod tree;
mod types;
mod verbatim;

pub use dialect::Dialect;
pub use files::{MAX_FILE_BYTES, MAX_INCLUDE_DEPTH, Origin, parse_expression, parse_program};
pub use lexer::{is_plain_name, words};
pub use parser::MAX_NESTING;
pub use tree::*;
