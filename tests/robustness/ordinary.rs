//! Names, labels and files that are ordinary to their author and awkward for Rocq, make, XML or a spreadsheet.

use std::fs;

use crate::COUNTER;
use crate::support::Sandbox;

/// Words of Rocq, of its standard library, of lusproof's library and of SMT-LIB, and names that are nearly equal.
const NAMES: &str = "\
    as at cofix fix fun match return where Prop Set Type SProp Definition Lemma Qed Axiom Admitted Load Require \
    nat Z Q N O S I eq list cons nil tt unit Some None option positive xH xI xO Z0 andb negb fst length \
    run valid holds history program nlustre ident expr Var Def Fby claim_p witness_claim goal_1 properties_1 \
    ite distinct select store to_int Int Bool invariant step first \
    x X x' x'' x_ x_2 _x x__y x_y Ab aB AB";

const LABELS: [&str; 12] = [
    "ends *) a comment",
    "opens (* a comment",
    "it's 100% `so`",
    "<script>alert(1)</script> & ]]>",
    "$(shell touch touched) $HOME; touch touched",
    "=SUM(A1:A9)",
    "{{name}} {0} %s",
    "a,b;c\td\u{1b}[31m\u{1}",
    "température ≤ 5 °C",
    "Same",
    "same",
    "-",
];

/// Has Rocq check `name`, audits the result, and gives the verdicts.
fn certify(sandbox: &Sandbox, name: &str, options: &[&str]) -> Vec<String> {
    let proved = sandbox.lusproof(&[&["prove", name, "--json", "--out", "coq"], options].concat());
    sandbox.lusproof(&["check", "coq"]).exits(proved.status).says("The audit passed");
    proved.certified_verdicts()
}

#[test]
fn any_name_serves_for_a_variable_or_a_node() {
    let names: Vec<&str> = NAMES.split_whitespace().collect();
    let node = |name| format!("node {name}(given: int) returns ({name}: int); let {name} = 0 -> pre given; tel\n");
    let equation = |(index, name)| format!("  {name} = {}({index} + sum mod 2);\n", names[names.len() - 1 - index]);
    let text = format!(
        "{}node top(sum: int) returns (total: int);\nvar {}: int;\nlet\n{}  total = {};\n  \
         check total >= 0;\n  check total = 0;\ntel\n",
        names.iter().map(node).collect::<String>(),
        names.join(", "),
        names.iter().enumerate().map(equation).collect::<String>(),
        names.join(" + "),
    );
    let sandbox = Sandbox::new();
    sandbox.write("names.lus", text);
    assert_eq!(certify(&sandbox, "names.lus", &[]), ["valid", "falsified"]);
    for stage in ["--core", "--nlustre"] {
        sandbox.write("shown.lus", sandbox.lusproof(&["show", "names.lus", stage]).exits(0).stdout);
        sandbox.lusproof(&["prove", "shown.lus", "--no-check", "--dialect", "kind2"]).exits(40).says("valid");
    }
}

#[test]
fn any_name_serves_for_an_input_a_field_a_constructor_or_a_function() {
    let names: Vec<&str> = NAMES.split_whitespace().collect();
    let each = |form: &str, between| names.iter().map(|name| form.replace('#', name)).collect::<Vec<_>>().join(between);
    let programs = [
        format!("node top({}: int) returns (ok: bool); let ok = {}; tel", each("#", ", "), each("# > 1", " or ")),
        format!(
            "type all = struct {{ {} }}; node top(given: all) returns (ok: bool); let ok = {}; tel",
            each("#: int", "; "),
            each("given.# > 1", " or ")
        ),
        format!(
            "type all = enum {{ {} }}; node top(given: all) returns (ok: bool); let ok = given <> nil; tel",
            each("#", ", ")
        ),
        format!(
            "{} node top(given: int) returns (ok: bool); let ok = {}; tel",
            each("function imported #(key: int) returns (entry: int);", "\n"),
            each("#(given) > 1", " or ")
        ),
    ];
    for text in programs {
        let sandbox = Sandbox::new();
        sandbox.write("names.lus", &text);
        let run = sandbox.lusproof(&["prove", "names.lus", "--json", "--traces", "traces"]);
        assert_eq!(run.certified_verdicts(), ["falsified"], "{text}");
        let trace = run.json()["properties"][0]["trace_file"].as_str().unwrap().to_owned();
        sandbox.lusproof(&["sim", "names.lus", "--inputs", &trace]).exits(40);
    }
}

#[test]
fn labels_stay_text() {
    let checks =
        LABELS.iter().enumerate().map(|(index, label)| format!("  check \"{label}\" x <> {index} or x = 0;\n"));
    let sandbox = Sandbox::new();
    let text = format!("node top(x: int) returns (y: int);\nlet\n  y = x;\n{}tel\n", checks.collect::<String>());
    sandbox.write("labels.lus", text);
    let verdicts = certify(&sandbox, "labels.lus", &["--junit", "junit.xml"]);
    assert_eq!(verdicts, [vec!["valid"], vec!["falsified"; LABELS.len() - 1]].concat());

    let printed = sandbox.make("coq", &[]).exits(2).says(&format!("1 of {} valid", LABELS.len()));
    let junit = sandbox.read("junit.xml");
    let junit = roxmltree::Document::parse(&junit).unwrap();
    let cases: Vec<&str> = junit.descendants().filter_map(|node| node.attribute("name")).collect();
    for label in LABELS.into_iter().filter(|label| !label.contains(char::is_control)) {
        assert!(cases.contains(&label) && printed.stdout.contains(label), "{label}");
    }
    assert!(!printed.stdout.contains('\u{1b}') && !sandbox.path("coq/touched").exists());

    sandbox.lusproof(&["report", "coq"]).exits(0);
    assert!(!sandbox.read("coq/report.html").contains("<script>alert"));

    let files = fs::read_dir(sandbox.path("coq/certs/labels/traces")).unwrap().map(|entry| entry.unwrap().path());
    let tables: Vec<_> = files.filter(|path| path.extension().is_some_and(|extension| extension == "csv")).collect();
    assert!(tables.len() >= LABELS.len() - 1);
    for table in tables {
        let mut reader = csv::ReaderBuilder::new().has_headers(false).from_path(&table).unwrap();
        for cell in reader.records().flat_map(|row| row.unwrap().iter().map(String::from).collect::<Vec<_>>()) {
            assert!(cell.parse::<f64>().is_ok() || !cell.starts_with(['=', '+', '-', '@', '\t']), "{cell}");
        }
    }
}

#[test]
fn any_file_name_gets_a_certificate_of_its_own() {
    let names = [
        "two words.lus",
        "v1.2.final.lus",
        "$HOME $(touch touched).lus",
        "2nd.lus",
        "./-k.lus",
        "it's \"so\" *) 100%:#;\\.lus",
        "régulateur.lus",
        "模型.lus",
        ".lus",
        "Proof",
        "left/model.lus",
        "right/model.lus",
        "right/Model.lus",
    ];
    let sandbox = Sandbox::new();
    for (index, name) in names.iter().enumerate() {
        sandbox.write(name, COUNTER.replace('5', &(index + 1).to_string()));
        sandbox.lusproof(&["gen", name, "--out", "my $proofs"]).exits(0);
    }
    sandbox.make("my $proofs", &[]).exits(0).says(&format!("{0} of {0} valid", names.len()));
    sandbox.lusproof(&["check", "my $proofs"]).exits(0);
    assert!(!sandbox.path("my $proofs/touched").exists());
}

#[test]
fn a_file_means_the_same_however_it_was_saved() {
    let text = format!("-- température\n(* über *)\n{COUNTER}");
    let saved = [
        text.clone().into_bytes(),
        format!("\u{feff}{text}").into_bytes(),
        text.replace('\n', "\r\n").into_bytes(),
        text.replace('\n', "\r").into_bytes(),
        text.replace("  ", "\t").trim_end().into(),
        text.chars().map(|letter| letter as u8).collect(),
    ];
    let results = saved.map(|bytes| {
        let sandbox = Sandbox::new();
        let run = sandbox.write("saved.lus", bytes).lusproof(&["gen", "saved.lus", "--json", "--jobs", "1"]).exits(0);
        (run.json()["properties"].clone(), sandbox.read("coq/certs/saved/Statement.v"))
    });
    results.iter().for_each(|result| assert_eq!(*result, results[0]));

    let wide: Vec<u8> = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    Sandbox::new().write("wide.lus", wide).lusproof(&["gen", "wide.lus"]).exits(3).says("UTF-16");
}
