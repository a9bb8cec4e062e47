//! Times the exact Spearman matrix of a random ReLU layer, and prints one line of JSON.
//!
//! ```text
//! cargo run --release -p glassgraph-analysis --example spearman -- [ROWS] [NEURONS]
//! ```

use std::error::Error;
use std::time::Instant;

use glassgraph_analysis::{Matrix, spearman};

fn main() -> Result<(), Box<dyn Error>> {
    let argument = |at, default| std::env::args().nth(at).map_or(Ok(default), |text| text.parse());
    let (rows, neurons): (usize, usize) = (argument(1, 1_000_000)?, argument(2, 256)?);

    // A part shared by each row correlates the neurons, and half of the values are zero.
    let mut random = fastrand::Rng::with_seed(0);
    let mut values = Vec::with_capacity(rows * neurons);
    for _ in 0..rows {
        let shared = random.f32();
        values.extend((0..neurons).map(|_| (shared - random.f32()).max(0.0)));
    }

    let start = Instant::now();
    let rho = spearman(Matrix::new("layer", &values, neurons)?);
    let seconds = start.elapsed().as_secs_f64();
    let mean = rho.iter().flatten().sum::<f64>() / rho.len() as f64;
    println!(
        "{}",
        serde_json::json!({ "rows": rows, "neurons": neurons, "seconds": seconds, "mean": mean })
    );
    Ok(())
}
