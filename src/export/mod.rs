//! A node's proof obligations in SMT-LIB, for other solvers.

mod goals;
mod horn;
mod terms;

pub use goals::smt2;
pub use horn::chc;

fn fill(template: &str, data: &impl serde::Serialize) -> String {
    let mut registry = handlebars::Handlebars::new();
    registry.set_strict_mode(true);
    // Symbols are made safe beforehand. What is left of the user's text goes into comments, which a line break would end.
    registry.register_escape_fn(|text| text.replace(char::is_control, " "));
    registry.render_template(template, data).expect("the template fits its data")
}
