//! The HTML report, as Chromium shows and prints it.

use std::fs;

use serde_json::{Value, json};

use crate::generated;
use crate::support::{Run, Sandbox};

const MODEL: &str = r#"node top(up: bool; step: int) returns (n, spare: int);
let
  assert step > 0;
  n = (0 -> pre n) + (if up then 1 else 0);
  spare = 2 * step; -- </td><script>document.title = "run"</script>
  check "natural <img src=x>" n >= 0;
  check "small" n < 40;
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
  name: texts("#verdicts a")[0].replace(/[<>]/g, "|"),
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
    let options = "--headless --no-sandbox --disable-gpu --disable-quic --no-first-run --disable-sync --window-size=800,600 \
                   --disable-background-networking --disable-component-update --user-data-dir=profile";
    Run::of(sandbox.command("chromium").args(options.split_whitespace()).arg(action).arg(sandbox.path(page))).exits(0)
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
        "title": "Verification evidence",
        "active": 0,
        "verdicts": ["valid", "falsified"],
        "name": "natural |img src=x|",
        "dead_links": 0,
        "linked_lines": ["6", "7"],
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
