//! Compares the GPU with the CPU on small generated data; `scripts/gpu-parity` builds and runs it.
//! An argument picks the cases whose names contain it.

mod cases;
mod comparisons;

use std::process::ExitCode;

use glassgraph::Device;

use self::comparisons::Gaps;

/// The most by which one model's results may differ between devices, as a share of the largest.
const APPLYING: f64 = 1e-4;
/// The same for the losses of training, which each step moves further apart.
const TRAINING: f64 = 1e-3;

fn main() -> Result<ExitCode, Box<dyn std::error::Error>> {
    let (gpu, wanted) = (Device::gpu()?, std::env::args().nth(1).unwrap_or_default());
    println!("Comparing the CPU with {}.\n", gpu.adapter().expect("a GPU has one"));
    println!("| Case | To the GPU | From the GPU | Training | Control | |");
    println!("|---|---|---|---|---|---|");
    let mut verdicts = Vec::new();
    let mut report = |name: &str, Gaps { to_gpu, from_gpu, training, control }| {
        let agrees = to_gpu <= APPLYING && from_gpu <= APPLYING && training <= TRAINING;
        let verdict = match (agrees, control > TRAINING) {
            (true, true) => "ok",
            (true, false) => "FAILED: it would miss a wrong gradient",
            (false, _) => "FAILED",
        };
        println!(
            "| {name} | {to_gpu:.0e} | {from_gpu:.0e} | {training:.0e} | {control:.0e} | {verdict} |"
        );
        verdicts.push(verdict == "ok");
    };
    for (name, dataset, settings) in cases::embedders() {
        if name.contains(&wanted) {
            report(&name, comparisons::embedder(&dataset, &settings, gpu)?);
        }
    }
    for (name, dataset, architecture) in cases::classifiers() {
        if name.contains(&wanted) {
            report(&name, comparisons::classifier(&dataset, architecture, gpu)?);
        }
    }
    let passed = verdicts.iter().filter(|&&passed| passed).count();
    println!("\n{passed} of {} cases passed.", verdicts.len());
    Ok(ExitCode::from(u8::from(passed < verdicts.len().max(1))))
}
