//! Progress on standard error, and Ctrl-C.

use std::io::{self, IsTerminal, Write};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use crate::{Observer, Progress};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

static INTERRUPTED: AtomicBool = AtomicBool::new(false);

pub struct Terminal {
    quiet: bool,
    stage: Mutex<Option<Stage>>,
}

struct Stage {
    name: String,
    bar: ProgressBar,
    /// The last tenth that was logged, where there is no terminal to draw a bar on.
    logged: Option<u64>,
}

impl Terminal {
    pub fn new(quiet: bool) -> Self {
        Self { quiet, stage: Mutex::new(None) }
    }

    /// From now on Ctrl-C asks the job to stop at its next step, and a second one ends it at once.
    pub fn catch_interrupt(&self) -> &Self {
        // Without a handler the signal ends the process, which also leaves results whole.
        let _ = ctrlc::set_handler(|| {
            if INTERRUPTED.swap(true, Ordering::Relaxed) {
                std::process::exit(1);
            }
        });
        self
    }
}

impl Observer for Terminal {
    fn progress(&self, Progress { stage: name, done, total, note }: Progress) {
        if self.quiet {
            return;
        }
        let mut current = self.stage.lock().expect("drawing does not panic");
        current.take_if(|stage| stage.name != name || stage.bar.length() != Some(total));
        let stage = current.get_or_insert_with(|| Stage::new(name, done, total));
        stage.bar.set_position(done);
        stage.bar.set_message(note.to_owned());
        let tenth = (10 * done).checked_div(total).unwrap_or(0);
        if !io::stderr().is_terminal() && stage.logged.replace(tenth) != Some(tenth) {
            let count = if total > 0 { format!(" {done}/{total} {note}") } else { String::new() };
            let _ = writeln!(io::stderr(), "{name}{}", count.trim_end());
        }
    }

    fn should_stop(&self) -> bool {
        INTERRUPTED.load(Ordering::Relaxed)
    }
}

impl Stage {
    fn new(name: &str, done: u64, total: u64) -> Self {
        let template = match total {
            0 => "{prefix} {spinner}",
            _ => "{prefix} {bar:30} {pos}/{len} {msg}, {eta} left",
        };
        let style = ProgressStyle::with_template(template).expect("the template is valid");
        let bar = ProgressBar::new(total).with_style(style).with_prefix(name.to_owned());
        let bar = bar.with_position(done).with_finish(ProgressFinish::AndClear);
        bar.reset_eta();
        bar.enable_steady_tick(Duration::from_millis(200));
        Self { name: name.into(), bar, logged: None }
    }
}
