//! Fills in the Rocq templates.

use handlebars::Handlebars;
use serde::Serialize;

/// `template` is a file of `templates/`. It may use the partial `definitions` on a list of [`Definition`]s.
pub fn render(template: &str, data: &impl Serialize) -> String {
    let mut registry = Handlebars::new();
    registry.set_strict_mode(true);
    registry.set_prevent_indent(true);
    registry.register_escape_fn(handlebars::no_escape);
    let definitions = include_str!("../../templates/definitions.v.hbs");
    registry.register_partial("definitions", definitions).expect("the partial is well formed");
    registry.render_template(template, data).expect("the template fits its data")
}

#[derive(Clone, Debug, Serialize)]
pub struct Definition {
    pub name: String,
    pub ty: &'static str,
    pub body: String,
}

/// `text` on one line, with nothing in it that would open or close a comment or a string.
pub fn comment(text: &str) -> String {
    let words: Vec<_> = text.split(char::is_control).flat_map(str::split_whitespace).collect();
    words.join(" ").replace('"', "''").replace("(*", "( *").replace("*)", "* )")
}
