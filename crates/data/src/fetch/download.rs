//! One file from a URL.

use std::fs::File;
use std::io::{self, ErrorKind, Read, Write};
use std::net::IpAddr;
use std::ops::ControlFlow;

use ureq::Agent;
use ureq::http::Uri;

use super::FetchOptions;

/// Fills `file`, reporting the bytes received and, if the server says, their total.
/// The error of a file that the server does not have is of the kind `NotFound`.
pub(super) fn download(
    url: &str,
    file: &mut File,
    options: &FetchOptions,
    mut report: impl FnMut(u64, Option<u64>) -> ControlFlow<()>,
) -> io::Result<()> {
    let mut report = |received, total: Option<u64>| {
        if total.unwrap_or(0).max(received) > options.max_bytes {
            return Err(io::Error::other(format!(
                "it is over the limit of {} bytes",
                options.max_bytes
            )));
        }
        match report(received, total) {
            ControlFlow::Continue(()) => Ok(()),
            ControlFlow::Break(()) => Err(io::Error::new(ErrorKind::Interrupted, "cancelled")),
        }
    };
    let explain = |error| match error {
        ureq::Error::Timeout(_) => {
            let message = format!("timed out after {:?} without an answer", options.timeout);
            io::Error::new(ErrorKind::TimedOut, message)
        }
        ureq::Error::StatusCode(status) => {
            let kind = if status == 404 { ErrorKind::NotFound } else { ErrorKind::Other };
            io::Error::new(kind, format!("the server answered with status {status}"))
        }
        ureq::Error::Io(cause) => io::Error::other(cause),
        other => io::Error::other(other),
    };
    report(0, None)?;
    let body = agent(url, options).get(url).call().map_err(explain)?.into_body();
    let total = body.content_length();
    let (mut body, mut block, mut received) = (body.into_reader(), vec![0; 1 << 16], 0);
    loop {
        report(received, total)?;
        let count = body.read(&mut block).map_err(|cause| explain(cause.into()))?;
        if count == 0 {
            return Ok(());
        }
        // No dataset starts so. A login or error page does, even with status 200.
        if received == 0 && block[..count].trim_ascii_start().starts_with(b"<") {
            return Err(io::Error::other("the server sent a web page in place of the data"));
        }
        file.write_all(&block[..count])?;
        received += count as u64;
    }
}

fn agent(url: &str, options: &FetchOptions) -> Agent {
    let timeout = Some(options.timeout);
    let config = Agent::config_builder()
        .user_agent(concat!("glassgraph/", env!("CARGO_PKG_VERSION")))
        .timeout_resolve(timeout)
        .timeout_connect(timeout)
        .timeout_per_write(timeout)
        .timeout_per_read(timeout);
    // A proxy would reach its own machine, not ours.
    let is_local = url.parse::<Uri>().is_ok_and(|uri| {
        let host = uri.host().unwrap_or_default().trim_matches(['[', ']']);
        host == "localhost" || host.parse().is_ok_and(|address: IpAddr| address.is_loopback())
    });
    if is_local { config.proxy(None) } else { config }.build().new_agent()
}
