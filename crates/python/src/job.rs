//! Work off the GIL, while the caller's thread shows progress and listens for Ctrl-C.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Sender, channel};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use glassgraph::{Error, Observer, Progress};
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::errors::exception;

const POLL: Duration = Duration::from_millis(50);
/// A job that has not stopped by then is left to, at its next step. It owns all that it uses.
const GRACE: Duration = Duration::from_millis(300);

/// Pools between jobs, each with the process that started it and the threads that were asked for.
/// It is locked only under the GIL, so never while Python forks.
static IDLE: Mutex<Vec<((u32, usize), ThreadPool)>> = Mutex::new(Vec::new());

/// How to run a job: its threads, or 0 for all, and what to call with its progress.
#[derive(FromPyObject)]
pub struct Controls<'py>(usize, Bound<'py, PyAny>);

struct Shared<T> {
    stop: AtomicBool,
    /// The stage, the units that are done, all its units, and a note.
    progress: Mutex<(String, u64, u64, String)>,
    outcome: Mutex<Option<T>>,
    finished: Condvar,
}

/// What a job tells its caller.
enum Message<T, Q, A> {
    Finished(glassgraph::Result<T>),
    Question(Q, Sender<A>),
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl<T: Send> Observer for Shared<T> {
    fn progress(&self, Progress { stage, done, total, note }: Progress) {
        *lock(&self.progress) = (stage.into(), done, total, note.into());
    }

    fn should_stop(&self) -> bool {
        self.stop.load(Ordering::Relaxed)
    }
}

impl<T> Shared<T> {
    fn post(&self, message: T) {
        *lock(&self.outcome) = Some(message);
        self.finished.notify_one();
    }

    fn wait(&self, longest: Duration) -> Option<T> {
        let waited =
            self.finished.wait_timeout_while(lock(&self.outcome), longest, |own| own.is_none());
        waited.unwrap_or_else(PoisonError::into_inner).0.take()
    }
}

impl Controls<'_> {
    /// Runs `job`, which starts with `stage`, on a pool that no other job shares.
    pub fn run<T: Send + 'static>(
        &self,
        stage: &str,
        job: impl FnOnce(&dyn Observer) -> glassgraph::Result<T> + Send + 'static,
    ) -> PyResult<T> {
        self.run_asking(stage, |()| Ok(()), |observer, _| job(observer))
    }

    /// The same for a job that asks questions, one at a time. They are answered on the caller's
    /// thread, so no Python code runs on the job's behalf once this has returned.
    pub fn run_asking<T: Send + 'static, Q: Send + 'static, A: Send + 'static>(
        &self,
        stage: &str,
        answer: impl Fn(Q) -> PyResult<A>,
        job: impl FnOnce(
            &dyn Observer,
            &(dyn Fn(Q) -> glassgraph::Result<A> + Sync),
        ) -> glassgraph::Result<T>
        + Send
        + 'static,
    ) -> PyResult<T> {
        let (py, key) = (self.1.py(), (std::process::id(), self.0));
        let pool = take_pool(key)?;
        let shared = Arc::new(Shared {
            stop: AtomicBool::new(false),
            progress: Mutex::new((stage.into(), 0, 0, String::new())),
            outcome: Mutex::new(None),
            finished: Condvar::new(),
        });
        let own = shared.clone();
        pool.spawn(move || {
            let ask = |question| {
                let (sender, receiver) = channel();
                own.post(Message::Question(question, sender));
                let waits = std::iter::repeat_with(|| receiver.recv_timeout(POLL));
                let answer = waits.take_while(|_| !own.should_stop()).find_map(Result::ok);
                answer.ok_or(Error::Interrupted { resumable: false })
            };
            let outcome =
                catch_unwind(AssertUnwindSafe(|| job(&*own, &ask))).unwrap_or_else(|panic| {
                    let text = panic.downcast_ref::<String>().map(String::as_str);
                    let text = text.or(panic.downcast_ref::<&str>().copied()).unwrap_or_default();
                    Err(Error::Failed(format!("this is a fault in glassgraph: {text}")))
                });
            own.post(Message::Finished(outcome));
        });
        loop {
            let answered = match py.detach(|| shared.wait(POLL)) {
                Some(Message::Finished(outcome)) => {
                    lock(&IDLE).push((key, pool));
                    return outcome.map_err(exception);
                }
                Some(Message::Question(question, sender)) => {
                    answer(question).map(|answer| drop(sender.send(answer)))
                }
                None => Ok(()),
            };
            let progress = lock(&shared.progress).clone();
            let listened = answered.and_then(|()| py.check_signals());
            if let Err(raised) = listened.and_then(|()| self.1.call1(progress)) {
                shared.stop.store(true, Ordering::Relaxed);
                py.detach(|| shared.wait(GRACE));
                return Err(raised);
            }
        }
    }
}

/// A fork inherits its parent's pools but not their threads, so it starts its own.
fn take_pool(key: (u32, usize)) -> PyResult<ThreadPool> {
    let mut idle = lock(&IDLE);
    match idle.iter().position(|own| own.0 == key) {
        Some(at) => Ok(idle.swap_remove(at).1),
        None => (ThreadPoolBuilder::new().num_threads(key.1).build())
            .map_err(|cause| exception(Error::Failed(format!("cannot start threads: {cause}")))),
    }
}
