//! The HTML report, as Chromium shows and prints it.

use std::fs;
use std::os::unix::fs::MetadataExt;

use serde_json::{Value, json};

use crate::support::{Run, Sandbox};
use crate::{generated, model};

const MODEL: &str = r#"node top(up: bool; step: int) returns (n, spare: int);
let
  assert step > 0;
  n = (0 -> pre n) + (if up then 1 else 0);
  spare = 2 * step; -- </td><script>document.title = "run"</script>
  check "natural <img src=x>" n >= 0;
  check "small" n < 40;
  check "idle" n < 0 => spare = 7;
tel
"#;

/// Replaces the page by what the browser made of it.
const PROBE: &str = r##"<script>
const all = selector => [...document.querySelectorAll(selector)];
const texts = selector => all(selector).map(element => element.textContent.trim());
document.body.textContent = JSON.stringify({
  title: document.title,
  active: all("script, img, link, iframe").length - 1,
  verdicts: texts("#verdicts .verdict"),
  name: texts("#verdicts a")[2].replace(/[<>]/g, "|"),
  flags: texts("#files .flag, #verdicts .flag"),
  margins: texts(".listing .needed .margin"),
  assumed_by: texts(".assumptions td:last-child"),
  dead_links: all('a[href^="#"]').filter(link => !document.getElementById(link.hash.slice(1))).length,
  linked_lines: all(".listing .verdict").map(link => link.closest("tr").firstChild.textContent),
  needed: texts(".listing .needed th"),
  unused: texts(".listing .unused th"),
  assumed: texts(".assumptions code").map(text => text.replace(">", "above")),
  falls_at: all(".wave .property .low").map(cell => cell.closest("table").tHead.rows[0].lastChild.textContent),
  overflows: document.documentElement.scrollWidth > innerWidth,
});
</script>"##;

fn chromium(sandbox: &Sandbox, action: &str, page: &str) -> Run {
    let options = "--headless --disable-gpu --disable-quic --no-first-run --disable-sync --window-size=800,600 \
                   --disable-background-networking --disable-component-update --user-data-dir=profile";
    // Chromium does not start its sandbox as root.
    let is_root = fs::metadata(sandbox.path(page)).unwrap().uid() == 0;
    let options = options.split_whitespace().chain(is_root.then_some("--no-sandbox"));
    Run::of(sandbox.command("chromium").args(options).arg(action).arg(sandbox.path(page))).exits(0)
}

#[test]
fn the_page_shows_the_evidence_and_prints() {
    let sandbox = generated(MODEL);
    sandbox.lusproof(&["report"]).exits(0);
    assert!(sandbox.read("coq/report.html").contains("Rocq has not yet checked"));
    sandbox.make("coq", &["proofs"]).exits(0);
    sandbox.lusproof(&["report"]).exits(0);
    let page = sandbox.read("coq/report.html");
    assert!(!page.contains("Rocq has not yet checked") && page.contains("Theorem falsified_small"));

    sandbox.write("probe.html", page + PROBE);
    let dom = chromium(&sandbox, "--dump-dom", "probe.html").stdout;
    let seen = dom.split_once("<body>").and_then(|(_, rest)| rest.split_once("</body>")).unwrap().0;
    let expected = json!({
        "title": "Verification evidence: model.lus",
        "active": 0,
        "verdicts": ["falsified", "valid", "valid"],
        "name": "natural |img src=x|",
        "flags": ["1 equation unused", "holds whatever “spare” is"],
        "margins": ["P1, P3"],
        "assumed_by": ["unused"],
        "dead_links": 0,
        "linked_lines": ["6", "7", "8"],
        "needed": ["4"],
        "unused": ["5"],
        "assumed": ["step above 0"],
        "falls_at": ["39"],
        "overflows": false,
    });
    assert_eq!(serde_json::from_str::<Value>(seen).unwrap(), expected);

    chromium(&sandbox, "--print-to-pdf=report.pdf", "coq/report.html");
    assert!(fs::read(sandbox.path("report.pdf")).unwrap().starts_with(b"%PDF"));
}

#[test]
fn a_page_does_not_outlive_its_certificate() {
    let sandbox = generated(MODEL);
    sandbox.lusproof(&["report"]).exits(0);
    sandbox.edit("model.lus", "n < 40", "n < 4").lusproof(&["report"]).exits(0);
    assert!(sandbox.read("coq/report.html").contains("changed since"));
    sandbox.lusproof(&["gen", "model.lus"]).exits(40);
    assert!(!sandbox.path("coq/report.html").exists());
}

#[test]
fn the_proof_of_a_contract_needs_its_body() {
    let sandbox = model(
        "node clamp(x: int) returns (y: int); (*@contract guarantee y >= 0; *)
         let
           y = if x > 0 then x else 0;
         tel
         node top(x: int) returns (z: int); let z = clamp(x) + 1; check z > 0; tel",
    );
    sandbox.lusproof(&["gen", "model.lus", "--compositional"]).exits(0);
    sandbox.lusproof(&["report"]).exits(0);
    let page = sandbox.read("coq/report.html");
    assert!(
        page.contains(r#"-3" class="needed""#) && page.contains("about node clamp") && !page.contains("holds whatever")
    );
}

#[test]
fn a_variable_that_only_ties_two_sides_together_is_no_vacuity() {
    let sandbox = generated(
        "node door(speed: int; call: bool) returns (moving, open: bool);
         let
           moving = speed > 0;
           open = call and not moving;
           check moving => not open;
         tel",
    );
    sandbox.lusproof(&["report"]).exits(0);
    let page = sandbox.read("coq/report.html");
    assert!(page.contains(r#"-3" class="unused""#) && !page.contains("holds whatever"));
}

#[test]
fn equations_that_are_alike_are_both_needed_for_their_agreement() {
    let sandbox = generated(
        "node top(x: int) returns (a, b: int);
         let
           a = x + (0 -> pre a);
           b = x + (0 -> pre b);
           check a = b;
         tel",
    );
    sandbox.lusproof(&["report"]).exits(0);
    let page = sandbox.read("coq/report.html");
    assert!(page.matches(r#"class="needed""#).count() == 2 && !page.contains("holds whatever"));
}
