//! Runs the engines together. Each gets slices of work counted in ticks, not seconds, so one thread always takes the
//! same path. The cheap engines go first, and the others are not even built for a file that those decide.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::{Duration, Instant};

use super::bmc::{Bmc, SHORTENING_TICKS};
use super::board::{Board, Progress, Task};
use super::houdini::{Houdini, Source};
use super::induction::KInduction;
use super::pdr::Pdrs;
use super::simulate::Simulation;
use super::system::System;
use super::witness::{self, Witness};
use super::{Decision, Induction, Options, Reason, Strengthen, Verdict, minimize, rewrite};
use crate::core::Value;
use crate::nlustre::{Expr, Node};

/// The shortest and longest slice. A tick is about 10 ns.
const SLICE: [u64; 2] = [20_000, 3_000_000];

/// More threads start only after this much work.
const SOLO_TICKS: u64 = 200_000;

/// When plain induction fails at the user's `k`, BMC still has this long to turn the unknown into a counterexample.
const LAST_TICKS: u64 = 5_000_000;

/// Decides the properties of `node`. `on_verdict` hears of each valid or falsified one as soon as it is known.
pub fn decide(node: &Node, options: &Options, on_verdict: &(dyn Fn(usize, &Verdict) + Sync)) -> Decision {
    let start = Instant::now();
    let stop = Arc::new(AtomicBool::new(false));
    let time_is_up = || start.elapsed() >= options.timeout || options.interrupt.load(Ordering::Relaxed);
    thread::scope(|scope| {
        let (_running, done) = channel::<()>();
        let alarm = stop.clone();
        scope.spawn(move || {
            while done.recv_timeout(Duration::from_millis(10)) == Err(RecvTimeoutError::Timeout) {
                alarm.fetch_or(time_is_up(), Ordering::Relaxed);
            }
        });
        let system = System::new(node, &options.hints);
        let (witness, runs_end) = match witness::find(&system, &stop) {
            Witness::Found { run, ends } => (Some(system.trace(&run)), ends),
            Witness::Vacuous => return vacuous(node, options),
            Witness::Unknown => (None, false),
        };
        let announce = |property: usize, verdict: &Verdict| {
            if witness.is_some() || !matches!(verdict, Verdict::Valid { .. }) {
                on_verdict(property, verdict);
            }
        };
        let board = Board::new(&system, stop.clone(), &announce);
        search(&board, options, &time_is_up);
        let reason = match options.interrupt.load(Ordering::Relaxed) {
            true => Reason::Interrupted,
            false if time_is_up() => Reason::Timeout,
            false => Reason::Incomplete,
        };
        Decision { witness: witness.clone(), runs_end, ..conclude(&board, options, &reason, witness.is_some()) }
    })
}

fn vacuous(node: &Node, options: &Options) -> Decision {
    let lemmas = vec![Expr::Const(Value::Bool(false))];
    let induction = Induction { k: options.k.unwrap_or(1).max(1), properties: Vec::new(), lemmas };
    Decision {
        verdicts: vec![Verdict::Vacuous; node.properties.len()],
        inductions: vec![induction],
        ..Decision::default()
    }
}

fn conclude(board: &Board, options: &Options, reason: &Reason, has_witness: bool) -> Decision {
    let findings = std::mem::take(&mut *board.findings());
    let (properties, hints) = findings.claims.split_at(board.system.node.properties.len());
    let verdict = |claim: &super::board::Claim| match (claim.verdict.clone(), claim.window.clone()) {
        (Some(Verdict::Valid { .. }), _) if !has_witness => Verdict::Unknown { reason: Reason::NoWitness, depth: 0 },
        (Some(verdict), _) => verdict,
        (None, window) => {
            Verdict::Unknown { reason: window.map_or(reason.clone(), Reason::NotInductive), depth: claim.depth }
        }
    };
    let proofs = if has_witness { &findings.proofs[..] } else { &[] };
    let mut inductions = minimize::assemble(board.system, &options.hints, proofs, options.minimize);
    for induction in &mut inductions {
        // What is inductive at some depth is inductive at any greater one.
        induction.k = options.k.unwrap_or(induction.k);
        if options.minimize && options.strengthen != Strengthen::None {
            induction.lemmas = rewrite::shrink(board.system, std::mem::take(&mut induction.lemmas));
        }
    }
    let dropped_hints = (0..hints.len()).filter(|&hint| !matches!(hints[hint].verdict, Some(Verdict::Valid { .. })));
    let verdicts = properties.iter().map(verdict).collect();
    Decision { verdicts, inductions, dropped_hints: dropped_hints.collect(), ..Decision::default() }
}

type Builder<'s> = Box<dyn Fn() -> Box<dyn Task + 's> + Send + 's>;

struct Slot<'s> {
    build: Builder<'s>,
    task: Option<Box<dyn Task + 's>>,
    /// Its share of the time.
    weight: u64,
    /// The ticks charged so far. They start above zero for an engine that should wait its turn.
    spent: u64,
    name: &'static str,
    time: Duration,
}

impl<'s> Slot<'s> {
    fn new<T: Task + 's>(name: &'static str, weight: u64, delay: u64, build: impl Fn() -> T + Send + 's) -> Self {
        let weight = super::tune(name, weight);
        Self {
            build: Box::new(move || Box::new(build())),
            task: None,
            weight,
            spent: delay * weight,
            name,
            time: Duration::ZERO,
        }
    }

    fn run(&mut self, ticks: u64) -> Progress {
        let start = Instant::now();
        let before = self.task.as_ref().map_or(0, |task| task.ticks());
        let task = self.task.get_or_insert_with(&self.build);
        let progress = task.run(ticks);
        self.spent += (task.ticks() - before).max(ticks / 2);
        self.time += start.elapsed();
        progress
    }
}

impl Drop for Slot<'_> {
    fn drop(&mut self) {
        if super::tune("V", 0) > 0 {
            eprintln!(
                "{} {:?} {}M",
                self.name,
                self.time,
                self.task.as_ref().map_or(0, |task| task.ticks()) as f64 / 1e6
            );
        }
    }
}

fn search<'s>(board: &'s Board<'s>, options: &'s Options, time_is_up: &dyn Fn() -> bool) {
    let has_state = !board.system.latches.is_empty();
    let strengthen = if has_state && options.k != Some(0) { options.strengthen } else { Strengthen::None };
    let delay = 20_000 + 100 * board.system.terms.count() as u64;
    let mut slots = vec![
        Slot::new("BMC", 3, 0, || Bmc::new(board)),
        Slot::new("KIND", 2, 0, move || KInduction::new(board, options.k, strengthen != Strengthen::None)),
    ];
    if strengthen != Strengthen::None {
        slots.push(Slot::new("EGG", 1, 2 * delay, || Houdini::new(board, Source::Rewriting)));
    }
    if strengthen == Strengthen::All {
        slots.push(Slot::new("HOU", 4, delay, || Houdini::new(board, Source::Templates)));
        slots.push(Slot::new("PDR", 6, delay, || Pdrs::new(board)));
        slots.push(Slot::new("SIM", 1, delay, || Simulation::new(board)));
    }
    slots.retain(|slot| slot.weight > 0);
    let pool = Pool { board, idle: Mutex::new(slots) };
    let plain = strengthen == Strengthen::None && options.k.is_some();
    pool.work(|spent| spent < SOLO_TICKS + delay);
    let go_on =
        |spent: u64| !plain || spent < LAST_TICKS || board.open().iter().any(|&claim| !has_failed(board, claim));
    thread::scope(|scope| {
        let helpers = if board.is_stopped() { 0 } else { options.jobs.min(pool.idle().len()).saturating_sub(1) };
        for _ in 0..helpers {
            // Without the thread, the others do its work.
            drop(thread::Builder::new().stack_size(crate::STACK_SIZE).spawn_scoped(scope, || pool.work(go_on)));
        }
        pool.work(go_on);
    });
    // Hints and shorter counterexamples get a moment more. The first two engines are the ones for that.
    let mut slots = std::mem::take(&mut *pool.idle());
    slots.retain(|slot| ["BMC", "KIND"].contains(&slot.name));
    for _ in 0..SHORTENING_TICKS / SLICE[0] / 10 {
        for slot in &mut slots {
            if !time_is_up() && board.every_property_is_decided() && !board.unsettled().is_empty() {
                board.stop.store(false, Ordering::Relaxed);
                slot.run(10 * SLICE[0]);
            }
        }
    }
    board.release(|_, _| true);
}

fn has_failed(board: &Board, claim: usize) -> bool {
    board.findings().claims[claim].window.is_some()
}

struct Pool<'s> {
    board: &'s Board<'s>,
    idle: Mutex<Vec<Slot<'s>>>,
}

impl<'s> Pool<'s> {
    fn idle(&self) -> std::sync::MutexGuard<'_, Vec<Slot<'s>>> {
        self.idle.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
    }

    /// Takes the engine that is furthest behind its share.
    fn take(&self) -> Option<Slot<'s>> {
        let mut idle = self.idle();
        let behind = (0..idle.len()).min_by_key(|&at| idle[at].spent / idle[at].weight)?;
        Some(idle.remove(behind))
    }

    /// Runs slices until the search stops, or `go_on` refuses the ticks that this thread has handed out.
    fn work(&self, go_on: impl Fn(u64) -> bool) {
        let (mut handed_out, mut waits) = (0, 0);
        while !self.board.is_stopped() && go_on(handed_out) {
            let Some(mut slot) = self.take() else { return };
            let ticks = (slot.spent / 8).clamp(SLICE[0], SLICE[1]);
            handed_out += ticks;
            let progress = slot.run(ticks);
            if progress != Progress::Finished {
                self.idle().push(slot);
            }
            waits = if progress == Progress::Waiting { waits + 1 } else { 0 };
            if waits > 16 {
                thread::sleep(Duration::from_micros(200));
            }
        }
    }
}
