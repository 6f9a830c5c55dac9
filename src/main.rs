use std::process::ExitCode;
use std::thread;

use lusproof::report::Status;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    let worker = thread::Builder::new().stack_size(lusproof::STACK_SIZE).spawn(lusproof::cli::run);
    let status = match worker {
        Ok(worker) => worker.join().unwrap_or(Status::Internal),
        Err(error) => {
            eprintln!("error: cannot start a thread: {error}");
            Status::Internal
        }
    };
    ExitCode::from(status.code())
}
