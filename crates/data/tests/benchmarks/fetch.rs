//! Every download here comes from a loopback server that the test starts.

use std::io::{BufRead, BufReader, ErrorKind, Write};
use std::net::{TcpListener, TcpStream};
use std::ops::ControlFlow::{Break, Continue};
use std::path::PathBuf;
use std::sync::{Arc, Barrier, Mutex};
use std::time::Duration;

use glassgraph_data::Error;
use glassgraph_data::fetch::{FetchOptions, fetch, names};
use tempfile::TempDir;

use crate::files::{self, Files};
use crate::*;

struct Mirror {
    options: FetchOptions,
    cache: TempDir,
    requests: Arc<Mutex<Vec<String>>>,
}

impl Mirror {
    fn new(answer: impl Fn(&str, &mut TcpStream) + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let mirror = Some(format!("http://{}/", listener.local_addr().unwrap()));
        let (requests, answer) = (Arc::new(Mutex::new(Vec::new())), Arc::new(answer));
        let log = requests.clone();
        std::thread::spawn(move || {
            for mut stream in listener.incoming().map(Result::unwrap) {
                let lines = BufReader::new(&stream).lines().map(Result::unwrap);
                let request: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
                let file = request[0].split(' ').nth(1).unwrap()[1..].to_owned();
                log.lock().unwrap().push(file.clone());
                let answer = answer.clone();
                std::thread::spawn(move || answer(&file, &mut stream));
            }
        });
        let cache = TempDir::new().unwrap();
        let options =
            FetchOptions { mirror, cache: Some(cache.path().into()), ..Default::default() };
        Self { options, cache, requests }
    }

    fn of(files: Files) -> Self {
        Self::new(move |file, stream| match files.0.get(file) {
            Some(bytes) => send(stream, "200 OK", Some(bytes.len()), bytes),
            None => send(stream, "404 Not Found", Some(0), b""),
        })
    }

    fn fetch(&self, name: &str) -> Result<PathBuf, Error> {
        fetch(name, &self.options, |_| Continue(()))
    }

    fn kept(&self) -> usize {
        std::fs::read_dir(&self.cache).unwrap().count()
    }

    #[track_caller]
    fn assert_fails(&self, name: &str, words: &str) {
        let message = self.fetch(name).unwrap_err().to_string();
        assert!(message.contains(words), "`{message}` lacks `{words}`");
        assert_eq!(self.kept(), 0);
    }
}

/// The client may hang up first, which is no fault.
fn send(stream: &mut TcpStream, status: &str, length: Option<usize>, body: &[u8]) {
    let length = length.map(|length| format!("Content-Length: {length}\r\n")).unwrap_or_default();
    let head = format!("HTTP/1.1 {status}\r\n{length}Connection: close\r\n\r\n");
    _ = stream.write_all(&[head.as_bytes(), body].concat());
}

#[test]
fn every_name_gives_a_readable_path_and_is_then_cached() {
    let mirror = Mirror::new(|file, stream| {
        let syn = (1..=4).map(|number| (format!("syn{number}.pkl"), files::syn()));
        let bytes = match file.splitn(3, '.').collect::<Vec<_>>()[..] {
            ["ind", _, part] => files::planetoid().0[&format!("ind.cora.{part}")].clone(),
            ["datasets", "zip"] => Files(syn.collect()).zip(),
            ["bbbp", "zip"] => files::ogb().prefixed("bbbp/").zip(),
            [_, "zip"] => files::tu().zip(),
            [_, "npz"] => files::csr("_").zip(),
            _ => files::syn(),
        };
        send(stream, "200 OK", Some(bytes.len()), &bytes);
    });
    for name in names()
        .chain(["IMDB-BINARY", "Amazon_Photo", "PubMed", "proteins"])
        .collect::<Vec<_>>()
        .repeat(2)
    {
        let path = mirror.fetch(name).unwrap();
        assert!(path.starts_with(&mirror.cache) && read(path).item_count() > 1, "{name}");
    }
    let requests = mirror.requests.lock().unwrap();
    assert_eq!(requests.len(), 3 + 3 * 8 + 3 + 1 + 5, "{requests:?}");
    assert!(
        ["IMDB-BINARY.zip", "ind.pubmed.allx"].iter().all(|f| requests.contains(&f.to_string()))
    );
}

#[test]
fn redirects_are_followed_and_progress_is_told() {
    let zip = files::tu().zip();
    let size = zip.len() as u64;
    let mirror = Mirror::new(move |file, stream| match file {
        "moved" => send(stream, "200 OK", Some(zip.len()), &zip),
        _ => send(stream, "302 Found\r\nLocation: /moved", Some(0), b""),
    });
    let mut last = None;
    let path = fetch("T", &mirror.options, |progress| {
        last = Some((progress.file.to_owned(), progress.received, progress.total));
        Continue(())
    });
    assert_eq!(last, Some(("T.zip".into(), size, Some(size))));
    assert_eq!(std::fs::read(path.unwrap()).unwrap().len() as u64, size);
}

#[test]
fn failures_leave_nothing() {
    let zip = files::tu().zip();
    let answers = [
        ("200 OK", Some(zip.len()), zip[..100].to_vec(), "cannot download"),
        ("200 OK", None, zip[..100].to_vec(), "unusable"),
        ("200 OK", None, "\n<!DOCTYPE html><p>Sign in".into(), "a web page"),
        ("200 OK", None, Vec::new(), "unusable"),
        ("200 OK", None, Files::one("notes.txt", "").zip(), "holds no dataset"),
        ("503 Service Unavailable", None, zip, "status 503"),
        ("404 Not Found", None, Vec::new(), "there is no dataset `T`; choose from"),
        ("200 OK", Some(1 << 30), Vec::new(), "over the limit of 5000 bytes"),
        ("200 OK", None, vec![b'P'; 5001], "over the limit of 5000 bytes"),
    ];
    for (status, length, body, words) in answers {
        let mut mirror = Mirror::new(move |_, stream| send(stream, status, length, &body));
        mirror.options.max_bytes = 5000;
        mirror.assert_fails("T", words);
    }
    Mirror::of(files::planetoid().without("ind.cora.graph")).assert_fails("cora", "status 404");
    for name in files::planetoid().0.into_keys() {
        let mut files = files::planetoid();
        files.0.get_mut(&name).unwrap().truncate(2);
        Mirror::of(files).assert_fails("cora", &name);
    }
}

#[test]
fn silence_times_out_before_and_within_the_body() {
    for starts in [false, true] {
        let mut mirror = Mirror::new(move |_, stream| {
            if starts {
                send(stream, "200 OK", Some(1000), b"PK");
            }
            _ = std::io::copy(stream, &mut std::io::sink());
        });
        mirror.options.timeout = Duration::from_millis(200);
        mirror.assert_fails("T", "timed out");
    }
}

#[test]
fn cancelling_leaves_nothing() {
    let mirror = Mirror::of(files::planetoid());
    let outcome = fetch("cora", &mirror.options, |progress| {
        if progress.file == "ind.cora.allx" && progress.received > 0 {
            Break(())
        } else {
            Continue(())
        }
    });
    let Err(Error::System { cause, .. }) = outcome else { panic!("{outcome:?}") };
    assert_eq!((cause.kind(), mirror.kept()), (ErrorKind::Interrupted, 0));
}

#[test]
fn two_fetches_at_once_both_succeed() {
    let (both, files) = (Barrier::new(2), files::planetoid());
    let mirror = Mirror::new(move |file, stream| {
        both.wait();
        send(stream, "200 OK", None, &files.0[file]);
    });
    let [a, b] = std::thread::scope(|scope| {
        [(); 2].map(|()| scope.spawn(|| read(mirror.fetch("cora").unwrap()))).map(|t| t.join())
    });
    assert_eq!((a.unwrap(), mirror.kept()), (b.unwrap(), 1));
}

#[test]
fn a_file_lost_from_the_cache_is_fetched_again() {
    let mirror = Mirror::of(files::planetoid());
    let lost = mirror.fetch("cora").unwrap().with_extension("ty");
    std::fs::remove_file(&lost).unwrap();
    mirror.fetch("cora").unwrap();
    assert!(lost.exists());
}

#[test]
fn names_that_are_paths_are_refused_without_a_request() {
    let mirror = Mirror::of(Files::default());
    for name in ["", "..", "../x", "/x", "a/b", "a\\b", "C:x", "a?b", "%2e%2e", "a\nb"] {
        mirror.assert_fails(name, "there is no dataset");
    }
    mirror.assert_fails("SPMotif", "data generate spmotif");
    assert!(mirror.requests.lock().unwrap().is_empty());
}
