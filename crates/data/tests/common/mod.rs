use std::path::PathBuf;

/// A file or folder of the public datasets. Without them a test is skipped, except in CI.
pub fn sample(name: &str) -> Option<PathBuf> {
    let Some(folder) = std::env::var_os("GLASSGRAPH_DATA") else {
        assert!(std::env::var("CI").as_deref() != Ok("true"), "CI needs GLASSGRAPH_DATA");
        // Written past the test harness, which would hide a passing test's output.
        let notice = format!("skipped: set GLASSGRAPH_DATA to test on {name}\n");
        std::io::Write::write_all(&mut std::io::stderr(), notice.as_bytes()).unwrap();
        return None;
    };
    let path = PathBuf::from(folder).join(name);
    assert!(path.exists(), "{} is missing", path.display());
    Some(path)
}
