//! A Rocq that is missing, odd or broken, a disk that fills up, and runs that are killed or get in each other's way.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::thread;
use std::time::Duration;

use lusproof::evidence::{files, locate};

use crate::support::{BINARY, Run, Sandbox, rocq};
use crate::{FALSIFIED, VALID, generated, model};

/// Writes `bin/NAME`, which answers questions as the real Rocq does, and otherwise runs `body` with that as `$real`.
fn stand_in(sandbox: &Sandbox, name: &str, body: &str) {
    let real = locate().unwrap();
    let real = format!("{}{}", real.display(), if real.ends_with("rocq") { " compile" } else { "" });
    let script = format!(
        "#!/bin/sh\nreal='{real}'\n[ {name} != rocq ] || {{ [ \"$1\" = compile ] && shift; }} || exit 9\n\
         case $1 in --version | -where) exec $real \"$1\" ;; esac\n{body}\n"
    );
    // Another thread's child could inherit the script while it is open for writing, and make it busy.
    sandbox.write("script", script).write("bin/.keep", "");
    Run::of(sandbox.command("cp").args(["script", &format!("bin/{name}")])).exits(0);
    fs::set_permissions(sandbox.path(&format!("bin/{name}")), fs::Permissions::from_mode(0o755)).unwrap();
}

/// lusproof, with the Rocq in `bin/`.
fn with_stand_in(sandbox: &Sandbox) -> Command {
    rocq();
    let mut command = sandbox.command(BINARY);
    command.env("COQBIN", sandbox.path("bin"));
    command
}

fn prove(sandbox: &Sandbox) -> Command {
    let mut command = with_stand_in(sandbox);
    command.args(["prove", "model.lus"]);
    command
}

/// Runs a few times at once.
fn together(command: impl Fn() -> Command + Sync) -> Vec<Run> {
    thread::scope(|scope| {
        let runs: Vec<_> = (0..4).map(|_| scope.spawn(|| Run::of(&mut command()))).collect();
        runs.into_iter().map(|run| run.join().unwrap()).collect()
    })
}

/// Notes each file that it is to compile in `$LOG`, and accepts it unread if the library is there.
const PRETEND: &str = r#"for file; do :; done; echo "$file" >>"$LOG"
case $file in */*) : >"${file}o" ;; *) ls "$LUSPROOF_CACHE"/library-*/Spec/Claims.vo || { echo Error; exit 1; } ;; esac"#;

#[test]
fn a_missing_rocq_has_status_4_and_gen_needs_none() {
    let sandbox = model(VALID);
    let without =
        |arguments: &[&str]| Run::of(sandbox.command(BINARY).args(arguments).env_remove("COQBIN").env("PATH", ""));
    without(&["prove", "model.lus"]).exits(4).says("apt-get install coq");
    without(&["prove", "model.lus", "--no-check"]).exits(0);
    without(&["gen", "model.lus"]).exits(0);
    without(&["check"]).exits(4);
    Run::of(&mut prove(&sandbox)).exits(4).says("COQBIN");
    Run::of(sandbox.command("make").args(["-C", "coq"]).env("COQBIN", sandbox.path("bin"))).exits(2).says("apt-get");
}

#[test]
fn a_rocq_without_its_standard_library_has_status_4() {
    let sandbox = model(VALID);
    stand_in(&sandbox, "coqc", "echo 'Error: Cannot find a physical path bound to logical path List.'; exit 1");
    Run::of(prove(&sandbox).env("LUSPROOF_CACHE", sandbox.path("cache"))).exits(4).says("libcoq-stdlib");
}

#[test]
fn rocq_without_coqc_is_found_in_coqbin() {
    let sandbox = model(VALID);
    stand_in(&sandbox, "rocq", r#"touch "${0%/*}/used"; exec $real "$@""#);
    Run::of(&mut prove(&sandbox)).exits(0).says("certified by");
    assert!(sandbox.path("bin/used").exists());
}

#[test]
fn a_rocq_that_fails_certifies_nothing() {
    let faults = [("kill -KILL $$", "Rocq died"), ("echo 'Error: no.'; exit 1", "Rocq rejected the certificate")];
    for (fault, message) in faults {
        let sandbox = model(VALID);
        stand_in(&sandbox, "coqc", &format!(r#"case $* in *Proof.v) {fault} ;; esac; exec $real "$@""#));
        let line = Run::of(prove(&sandbox).arg("--json")).exits(1).says(message).json();
        assert_eq!(line["properties"][0]["certified"], false);
    }
}

/// Notes its process in `bin/pid`, and hangs.
const HANG: &str = r#"echo $$ >"${0%/*}/draft"; mv "${0%/*}/draft" "${0%/*}/pid"; exec sleep 600"#;

fn has_ended(sandbox: &Sandbox) -> bool {
    Run::of(sandbox.command("sh").args(["-c", "kill -0 $(cat bin/pid)"])).status != 0
}

#[test]
fn a_hanging_rocq_is_ended() {
    let sandbox = model(VALID);
    stand_in(&sandbox, "coqc", HANG);
    Run::of(prove(&sandbox).args(["--check-timeout", "3"])).exits(1).says("--check-timeout");
    assert!(has_ended(&sandbox));
}

/// `prove`, once its Rocq hangs. Its temporary files go to `tmp/`.
fn hanging(sandbox: &Sandbox, body: &str) -> Child {
    stand_in(sandbox, "coqc", body);
    fs::create_dir(sandbox.path("tmp")).unwrap();
    let mut child = prove(sandbox).env("TMPDIR", sandbox.path("tmp")).stdout(Stdio::piped()).spawn().unwrap();
    while !sandbox.path("bin/pid").exists() {
        assert!(child.try_wait().unwrap().is_none());
        thread::sleep(Duration::from_millis(20));
    }
    child
}

#[test]
fn rocq_does_not_outlive_a_run_that_is_killed() {
    let sandbox = model(VALID);
    // Whoever reads this pipe waits until the stand-in has ended.
    sandbox.shell("mkfifo alive").exits(0);
    let mut waiting = sandbox.command("timeout").args(["60", "cat", "alive"]).spawn().unwrap();
    let mut child = hanging(&sandbox, &format!(r#"exec 3>"${{0%/*}}/../alive"; {HANG}"#));
    child.kill().unwrap();
    child.wait().unwrap();
    assert!(waiting.wait().unwrap().success());
}

#[test]
fn ctrl_c_leaves_no_rocq_and_no_temporary_file() {
    let sandbox = model(VALID);
    let child = hanging(&sandbox, HANG);
    let scratch = sandbox.path("tmp").join(&files::names_in(&sandbox.path("tmp"))[0]);
    assert_eq!(fs::metadata(scratch).unwrap().permissions().mode() & 0o077, 0, "others can read the design");
    Run::of(sandbox.command("sh").args(["-c", &format!("kill -INT {}", child.id())])).exits(0);
    let output = child.wait_with_output().unwrap();
    assert_eq!(output.status.code(), Some(30));
    assert!(String::from_utf8_lossy(&output.stdout).contains("Rocq was interrupted"));
    assert!(has_ended(&sandbox) && files::names_in(&sandbox.path("tmp")).is_empty());
}

#[test]
fn make_gives_no_credit_to_a_rocq_that_dies() {
    let sandbox = generated(VALID);
    stand_in(&sandbox, "coqc", "echo half >Proof.vo; kill -KILL $$");
    Run::of(sandbox.make_command("coq").env("COQBIN", sandbox.path("bin"))).exits(2).says("unchecked  model: grows");
    sandbox.make("coq", &[]).exits(0).says("ROCQ certs/model/Proof.v");
}

#[test]
fn make_gives_no_credit_to_a_certificate_that_was_replaced_meanwhile() {
    let sandbox = generated(VALID);
    sandbox.edit("model.lus", "x + 1", "x + 2");
    stand_in(&sandbox, "coqc", &format!("(cd ../../.. && '{BINARY}' gen model.lus) && echo old >\"$PWD/Proof.vo\""));
    Run::of(sandbox.make_command("coq").env("COQBIN", sandbox.path("bin"))).exits(2).says("was replaced");
    assert!(!sandbox.path("coq/certs/model/Proof.vo").exists());
}

#[test]
fn check_gives_no_credit_to_a_certificate_that_was_replaced_meanwhile() {
    let sandbox = generated(VALID);
    stand_in(&sandbox, "coqc", r#"exec $real "$@""#);
    stand_in(&sandbox, "coqchk", &format!(r#"cd "${{0%/*}}/.." && '{BINARY}' gen model.lus -k 1"#));
    Run::of(with_stand_in(&sandbox).arg("check")).exits(1).says("was replaced during the audit");
    assert!(!sandbox.path("coq/certs/model/checked.txt").exists());
}

/// The stand-in accepts the first file only once it has been started on the second.
#[test]
fn rocq_checks_files_side_by_side_and_they_are_reported_in_order() {
    let sandbox = model(VALID);
    sandbox.write("other.lus", FALSIFIED);
    let meet =
        r#"met=${0%/*}/met; grep -q grows Statement.v || exec touch "$met"; until [ -f "$met" ]; do sleep 0.1; done"#;
    stand_in(&sandbox, "coqc", meet);
    let run = Run::of(prove(&sandbox).args(["other.lus", "--jobs", "2", "--check-timeout", "60"])).exits(40);
    let files: Vec<_> = run.stdout.lines().filter_map(|line| line.split_once(".lus: ")).map(|(file, _)| file).collect();
    assert_eq!(files, ["model", "model", "other", "other"]);
}

#[test]
fn parallel_runs_compile_the_library_once_and_mend_it() {
    let sandbox = model(VALID);
    stand_in(&sandbox, "coqc", PRETEND);
    let compilations = || {
        let runs = together(|| {
            let mut command = prove(&sandbox);
            command.env("LUSPROOF_CACHE", sandbox.path("cache")).env("LOG", sandbox.path("log"));
            command
        });
        runs.into_iter().for_each(|run| _ = run.exits(0));
        sandbox.read("log").lines().filter(|file| *file == "Spec/Claims.v").count()
    };
    assert_eq!([compilations(), compilations()], [1, 1]);

    let objects = files::list(&sandbox.path("cache")).into_iter().filter(|name| name.ends_with("Claims.vo"));
    objects.for_each(|name| fs::remove_file(sandbox.path("cache").join(name)).unwrap());
    assert_eq!(compilations(), 2);
}

#[test]
fn parallel_runs_share_a_folder() {
    let sandbox = model(VALID);
    sandbox.write("other.lus", VALID);
    let runs = together(|| {
        let mut command = sandbox.command(BINARY);
        command.args(["gen", "model.lus", "other.lus"]);
        command
    });
    let written = runs.into_iter().map(|run| run.exits(0).stdout.matches("certificate in").count());
    assert_eq!(written.sum::<usize>(), 2);
    sandbox.lusproof(&["report"]).exits(0);
}

#[test]
fn a_folder_that_cannot_be_written_is_named() {
    let sandbox = model(FALSIFIED);
    sandbox.write("taken", "mine");
    sandbox.lusproof(&["gen", "model.lus", "--out", "taken/coq"]).exits(1).says("cannot create taken/coq");
    let mut command = sandbox.command(BINARY);
    command.args(["prove", "--no-check", "model.lus"]).env("LUSPROOF_CACHE", sandbox.path("taken/cache"));
    Run::of(&mut command).exits(40).says("warning: cannot create");
    assert_eq!(sandbox.read("taken"), "mine");
}

#[test]
fn a_read_only_folder_is_named_and_can_be_checked() {
    let sandbox = generated(VALID);
    rocq();
    // Root writes anywhere, unless it gives that right up.
    let as_user = |command: &str| {
        let user = "$([ $(id -u) != 0 ] || echo setpriv --bounding-set -dac_override --inh-caps -dac_override)";
        sandbox.shell(&format!("chmod -R a-w coq; {user} {command}; status=$?; chmod -R u+w coq; exit $status"))
    };
    as_user("lusproof gen model.lus -k 1").exits(1).says("coq/certs/model").says("permissions");
    as_user("lusproof check").exits(0);
}

#[test]
fn output_that_cannot_be_written_is_no_success() {
    let sandbox = model(VALID);
    for command in ["prove --no-check", "prove --no-check --json", "show --core"] {
        sandbox.shell(&format!("lusproof {command} model.lus >/dev/full")).exits(1).says("cannot write");
    }
}

/// A limit on the size of files stops `gen` in the middle of a write: by a signal, or by an error if that is ignored.
#[test]
fn a_kill_or_a_full_disk_leaves_nothing_that_passes() {
    // The copy of the source is large, and is written after the Rocq files.
    let text = format!("{VALID}(* {} *)", "padding ".repeat(20_000));
    for (signal, status) in [("-", -1), ("''", 1)] {
        for blocks in [1, 100] {
            let sandbox = generated(FALSIFIED);
            sandbox.write("model.lus", &text);
            sandbox
                .shell(&format!("trap {signal} XFSZ; ulimit -c 0; ulimit -f {blocks}; exec lusproof gen model.lus"))
                .exits(status);
            Run::of(sandbox.command("sh").args(["verdicts.sh", "--whole"]).current_dir(sandbox.path("coq"))).exits(1);
            sandbox.lusproof(&["check"]).exits(1);

            let again = sandbox.lusproof(&["gen", "model.lus"]).exits(0);
            assert_eq!(again.stderr, "");
            sandbox.lusproof(&["report"]).exits(0);
            let is_draft = |name: &Path| name.to_string_lossy().contains(files::DRAFT);
            assert!(!files::list(&sandbox.path("coq")).iter().any(|name| is_draft(name)));
        }
    }
}
