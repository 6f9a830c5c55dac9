//! Runs the sessions that the manual shows, and follows its references.

use std::fs;
use std::path::Path;

use lusproof::evidence::files;

use crate::support::{ROOT, Run, Sandbox};

fn read(name: &str) -> String {
    fs::read_to_string(Path::new(ROOT).join(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
}

/// The stable parts of a line of output. Tables and lemmas, which are indented deeply, vary with the search.
fn stable_parts(line: &str) -> Vec<&str> {
    let line = line.strip_suffix(" s)").and_then(|line| line.rsplit_once(" (")).map_or(line, |(text, _)| text);
    line.split("...").filter(|_| !line.starts_with("      ")).collect()
}

/// In a `console` block, a command must print the lines below it, and succeed unless `echo $?` shows its status.
fn replay(page: &str) {
    let sandbox = Sandbox::new();
    Run::of(sandbox.command("cp").args(["-R", &format!("{ROOT}/examples"), "."])).exits(0);
    let text = read(page);
    let sessions: String = text.split("```console").skip(1).filter_map(|block| block.split("```").next()).collect();
    let mut commands = sessions.split("\n$ ").skip(1).peekable();
    assert!(commands.peek().is_some());
    while let Some(command) = commands.next() {
        let (command, output) = command.split_once('\n').unwrap_or((command, ""));
        let status = commands.next_if(|next| next.starts_with("echo $?")).map(|echo| echo[7..].trim().parse().unwrap());
        let run = if command == "make -C coq" { sandbox.make("coq", &[]) } else { sandbox.shell(command) };
        output.lines().flat_map(stable_parts).fold(run.exits(status.unwrap_or(0)), Run::says);
    }
}

#[test]
fn the_readme_runs() {
    replay("README.md");
}

#[test]
fn the_tutorial_runs() {
    replay("docs/tutorial.md");
}

#[test]
fn every_page_is_listed_and_every_link_leads_somewhere() {
    let mut pages = files::names_in(&Path::new(ROOT).join("docs"));
    pages.retain(|name| name.ends_with(".md"));
    let readme = read("README.md");
    for page in pages.iter().map(|name| format!("docs/{name}")).chain(["README.md".into()]) {
        assert!(page == "README.md" || readme.contains(&format!("({page})")), "the README does not list {page}");
        let text = read(&page);
        let targets = text.split("](").skip(1).filter_map(|rest| rest.split([')', '#']).next());
        for target in targets.filter(|target| !target.is_empty() && !target.contains("://")) {
            assert!(Path::new(ROOT).join(&page).with_file_name(target).exists(), "{page} links to {target}");
        }
    }
}

#[test]
fn every_option_is_in_the_reference() {
    let (sandbox, reference) = (Sandbox::new(), read("docs/command-line.md"));
    for command in ["gen", "prove", "check", "show"] {
        let help = sandbox.lusproof(&[command, "-h"]).exits(0).stdout;
        for option in help.split_whitespace().filter(|word| word.starts_with("--")) {
            let option = option.trim_end_matches(|c: char| !c.is_alphanumeric());
            assert!(reference.contains(option), "`{command} {option}` is not in docs/command-line.md");
        }
    }
}

/// The page names them as `cli/audit.rs::an_axiom_is_named`.
#[test]
fn the_tests_that_assessors_are_shown_exist() {
    let page = read("docs/assessors.md");
    let names: Vec<_> = page.split('`').filter_map(|code| code.split_once(".rs::")).collect();
    assert!(!names.is_empty());
    for (file, test) in names {
        assert!(read(&format!("tests/{file}.rs")).contains(&format!("fn {test}(")), "{file}.rs has no test {test}");
    }
}
