use std::time::Instant;

use glassgraph_models::{Embedder, Losses, Trainer};

use crate::input::Provenance;
use crate::output::{Checkpoints, Output};
use crate::{Error, Observer, Progress, Result};

#[derive(Debug, Default)]
pub(super) struct History {
    pub(super) losses: Vec<Losses>,
    /// The time of each epoch that this process finished.
    pub(super) seconds: Vec<f64>,
}

/// Runs a trainer to its end, with progress and checkpoints.
pub(super) fn train(
    mut trainer: Trainer,
    resume: bool,
    output: &Output,
    input: &Provenance,
    observer: &dyn Observer,
) -> Result<(Embedder, History)> {
    let mut checkpoints = Checkpoints::new(output, input, trainer.settings());
    if let Some(state) = checkpoints.take_up(resume)? {
        trainer = trainer.restore(&state).map_err(|cause| checkpoints.damaged(cause))?;
    }
    let report = |trainer: &Trainer| {
        let (done, settings) = (trainer.history().len() as u64, trainer.settings());
        let loss = trainer.history().last().and_then(|losses| losses.total(&settings.loss));
        let note = &loss.map_or("epochs".into(), |loss| format!("epochs, loss {loss:.3}"));
        let total = settings.epochs as u64;
        observer.progress(Progress { stage: "Training", done, total, note });
    };
    report(&trainer);
    let (mut epoch_started, mut seconds) = (Instant::now(), Vec::new());
    while !trainer.is_done() {
        if observer.should_stop() {
            checkpoints.save(&[trainer.checkpoint()])?;
            return Err(Error::Interrupted { resumable: true });
        }
        let finished = trainer.history().len();
        // The same settings would only diverge again.
        trainer.step().inspect_err(|_| output.discard_checkpoint())?;
        if trainer.history().len() > finished {
            seconds.push(epoch_started.elapsed().as_secs_f64());
            epoch_started = Instant::now();
            report(&trainer);
        }
        if checkpoints.is_due(trainer.is_done()) {
            checkpoints.save(&[trainer.checkpoint()])?;
        }
    }
    let losses = trainer.history().to_vec();
    Ok((trainer.finish(), History { losses, seconds }))
}
