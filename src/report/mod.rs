//! What lusproof tells people and tools about a run.

mod failure;
pub mod findings;
pub mod html;
pub mod json;
pub mod junit;
pub mod text;
pub mod trace;

pub use failure::{Failure, Message, Status};

/// Fills a template of XML or HTML, in which the user's text stays text.
fn fill(template: &str, data: &impl serde::Serialize) -> String {
    let is_forbidden = |c: char| c.is_control() && !matches!(c, '\n' | '\t') || matches!(c, '\u{fffe}' | '\u{ffff}');
    let mut registry = handlebars::Handlebars::new();
    registry.set_strict_mode(true);
    registry.register_escape_fn(move |text| handlebars::html_escape(&text.replace(is_forbidden, " ")));
    registry.render_template(template, data).expect("the template fits its data")
}
