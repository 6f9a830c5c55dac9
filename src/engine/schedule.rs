//! Runs the engines together. Each gets slices of work counted in ticks, not seconds, so one thread always takes the
//! same path. The cheap engines go first, and the others are not even built for a file that those decide.

use std::sync::Mutex;
use std::sync::atomic::Ordering;
use std::thread;
use std::time::Duration;

use super::bmc::{Bmc, SHORTENING_TICKS};
use super::board::{Board, Progress, Task};
use super::houdini::{Houdini, Source};
use super::induction::KInduction;
use super::pdr::Pdrs;
use super::simulate::Simulation;
use super::{Engine, Options, Strengthen};

/// The shortest and longest slice. A tick is about 10 ns.
const SLICE: [u64; 2] = [20_000, 3_000_000];

/// More threads start only after this much work.
const SOLO_TICKS: u64 = 200_000;

/// When plain induction fails at the user's `k`, BMC still has this long to turn the unknown into a counterexample.
const LAST_TICKS: u64 = 5_000_000;

/// How long hints that no property needed may take to be proved.
const HINT_TICKS: u64 = 1_000_000;

struct Slot<'s> {
    engine: Engine,
    build: Box<dyn Fn() -> Box<dyn Task + 's> + Send + 's>,
    task: Option<Box<dyn Task + 's>>,
    /// The ticks charged so far. They start above zero for an engine that should wait its turn.
    spent: u64,
}

/// An engine's share of the time.
fn weight(engine: Engine) -> u64 {
    match engine {
        Engine::Pdr => 8,
        Engine::Bmc | Engine::Houdini => 3,
        Engine::KInduction => 2,
        Engine::Egg | Engine::Simulation => 1,
    }
}

impl<'s> Slot<'s> {
    fn new<T: Task + 's>(engine: Engine, delay: u64, build: impl Fn() -> T + Send + 's) -> Self {
        Self { engine, build: Box::new(move || Box::new(build())), task: None, spent: delay * weight(engine) }
    }

    fn run(&mut self, ticks: u64) -> Progress {
        let before = self.task.as_ref().map_or(0, |task| task.ticks());
        let task = self.task.get_or_insert_with(&self.build);
        let progress = task.run(ticks);
        self.spent += (task.ticks() - before).max(ticks / 2) / task.promise();
        progress
    }
}

/// Runs the engines until every property is decided, none can go on, or the board is stopped.
pub fn search<'s>(board: &'s Board<'s>, options: &'s Options, time_is_up: &dyn Fn() -> bool) {
    let has_state = !board.system.latches.is_empty();
    let strengthen = if has_state && options.k != Some(0) { options.strengthen } else { Strengthen::None };
    let delay = 20_000 + 100 * board.system.terms.count() as u64;
    let mut slots = vec![
        Slot::new(Engine::Bmc, 0, || Bmc::new(board)),
        Slot::new(Engine::KInduction, 0, move || KInduction::new(board, options.k, strengthen != Strengthen::None)),
    ];
    if strengthen != Strengthen::None {
        slots.push(Slot::new(Engine::Egg, 2 * delay, || Houdini::new(board, Source::Rewriting)));
    }
    if strengthen == Strengthen::All {
        let shares = options.jobs.div_ceil(2).min(board.system.claims.len());
        slots.push(Slot::new(Engine::Houdini, delay, || Houdini::new(board, Source::Templates)));
        slots.extend((0..shares).map(|share| Slot::new(Engine::Pdr, delay, move || Pdrs::new(board, share, shares))));
        slots.push(Slot::new(Engine::Simulation, delay, || Simulation::new(board)));
    }
    let pool = Pool { board, idle: Mutex::new(slots) };
    let plain = strengthen == Strengthen::None && options.k.is_some();
    pool.work(|spent| spent < SOLO_TICKS + delay);
    let go_on =
        |spent: u64| !plain || spent < LAST_TICKS || board.open().iter().any(|&claim| !has_failed(board, claim));
    thread::scope(|scope| {
        let others = if board.is_stopped() { 0 } else { options.jobs.min(pool.idle().len()).saturating_sub(1) };
        for _ in 0..others {
            // Without the thread, the others do its work.
            drop(thread::Builder::new().stack_size(crate::STACK_SIZE).spawn_scoped(scope, || pool.work(go_on)));
        }
        pool.work(go_on);
    });
    if board.every_property_is_decided() {
        linger(board, std::mem::take(&mut *pool.idle()), time_is_up);
    }
    board.release(|_, _| true);
}

/// Gives shorter counterexamples, and the hints that are still open, a moment more.
fn linger(board: &Board, mut slots: Vec<Slot>, time_is_up: &dyn Fn() -> bool) {
    let spent: u64 = slots.iter().map(|slot| slot.spent).sum();
    let shortening = SHORTENING_TICKS + (spent / 4).min(2 * SHORTENING_TICKS);
    slots.retain(|slot| matches!(slot.engine, Engine::Bmc | Engine::KInduction));
    slots.iter_mut().for_each(|slot| slot.spent = 0);
    while !slots.is_empty() {
        slots.retain_mut(|slot| {
            let is_wanted = slot.spent < HINT_TICKS && !board.open().is_empty()
                || slot.spent < shortening && slot.engine == Engine::Bmc && board.has_long_counterexample();
            board.stop.store(false, Ordering::Relaxed);
            is_wanted && !time_is_up() && slot.run(10 * SLICE[0]) != Progress::Finished
        });
    }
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
        let behind = (0..idle.len()).min_by_key(|&at| idle[at].spent / weight(idle[at].engine))?;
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
