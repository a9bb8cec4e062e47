//! The `glassgraph` command.

use std::process::ExitCode;

// The system allocator returns each large tensor to the kernel, and faults it in again next step.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    glassgraph::cli::main(std::env::args_os()).into()
}
