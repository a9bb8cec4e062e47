//! Moves a staged result into place.
//!
//! A new folder takes one rename. In an existing one, which may hold the user's own files, results
//! change hands through `new/` and `old/` in a hidden folder. Once `old/` exists every file is on
//! the same disk and only renames are left, so [`recover`] can finish a swap that was cut short.
//! The record leaves first and arrives last: a folder that has one is whole.

use std::path::Path;
use std::{fs, io};

use super::RECORD;

const SWAP: &str = ".glassgraph-swap";
/// The earlier run's files, a name to a line.
const RETIRING: &str = "retiring";

/// The names in a folder, sorted.
pub(super) fn names(folder: &Path) -> io::Result<Vec<String>> {
    let name =
        |entry: io::Result<fs::DirEntry>| Ok(entry?.file_name().to_string_lossy().into_owned());
    let mut names = fs::read_dir(folder)?.map(name).collect::<io::Result<Vec<_>>>()?;
    names.sort();
    Ok(names)
}

pub(super) fn publish(staged: &Path, folder: &Path, earlier: &[String]) -> io::Result<()> {
    if !folder.exists() {
        return fs::rename(staged, folder);
    }
    let prepared = prepare(staged, &folder.join(SWAP), earlier);
    recover(folder).and(prepared)
}

fn prepare(staged: &Path, swap: &Path, earlier: &[String]) -> io::Result<()> {
    fs::create_dir_all(swap.join("new"))?;
    for name in names(staged)? {
        let (from, to) = (staged.join(&name), swap.join("new").join(&name));
        match fs::rename(&from, &to) {
            // The folder is a mount point, such as a container's volume.
            Err(cause) if cause.kind() == io::ErrorKind::CrossesDevices => {
                fs::copy(from, to)?;
            }
            other => other?,
        }
    }
    fs::write(swap.join(RETIRING), earlier.join("\n"))?;
    fs::create_dir(swap.join("old"))
}

/// Finishes a swap that was fully prepared, and forgets one that was not.
pub(super) fn recover(folder: &Path) -> io::Result<()> {
    let swap = folder.join(SWAP);
    if !swap.exists() {
        return Ok(());
    }
    let (old, new) = (swap.join("old"), swap.join("new"));
    if old.exists() && new.join(RECORD).exists() {
        let retiring = fs::read_to_string(swap.join(RETIRING))?;
        let mut leaving = names(folder)?;
        leaving
            .retain(|name| retiring.lines().any(|line| line == name) && !old.join(name).exists());
        leaving.sort_by_key(|name| name != RECORD);
        leaving.iter().try_for_each(|name| fs::rename(folder.join(name), old.join(name)))?;
        let mut arriving = names(&new)?;
        arriving.sort_by_key(|name| name == RECORD);
        arriving.iter().try_for_each(|name| fs::rename(new.join(name), folder.join(name)))?;
    }
    fs::remove_dir_all(swap)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A folder with an earlier run and a user's file, and a swap prepared in it.
    fn prepared(root: &Path) -> std::path::PathBuf {
        let (staged, folder) = (root.join("staged"), root.join("out"));
        for (at, files, text) in
            [(&staged, ["a", "b", RECORD], "new"), (&folder, ["a", "c", RECORD], "old")]
        {
            fs::create_dir(at).unwrap();
            files.iter().for_each(|name| fs::write(at.join(name), text).unwrap());
        }
        fs::write(folder.join("notes"), "mine").unwrap();
        prepare(&staged, &folder.join(SWAP), &["a", "c", RECORD].map(String::from)).unwrap();
        folder
    }

    fn contents(folder: &Path) -> String {
        let entry =
            |name: &String| format!("{name}={}", fs::read_to_string(folder.join(name)).unwrap());
        names(folder).unwrap().iter().map(entry).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn a_swap_cut_short_after_any_rename_is_finished() {
        for cut in 0..=6 {
            let root = tempfile::tempdir().unwrap();
            let folder = prepared(root.path());
            let (old, new) = (folder.join(SWAP).join("old"), folder.join(SWAP).join("new"));
            let leave = [RECORD, "a", "c"].map(|name| (folder.join(name), old.join(name)));
            let arrive = ["a", "b", RECORD].map(|name| (new.join(name), folder.join(name)));
            leave
                .iter()
                .chain(&arrive)
                .take(cut)
                .for_each(|(from, to)| fs::rename(from, to).unwrap());
            recover(&folder).unwrap();
            assert_eq!(contents(&folder), "a=new b=new notes=mine run.json=new", "cut {cut}");
        }
    }

    #[test]
    fn a_swap_cut_short_while_preparing_leaves_the_earlier_run() {
        let root = tempfile::tempdir().unwrap();
        let folder = prepared(root.path());
        fs::remove_dir(folder.join(SWAP).join("old")).unwrap();
        recover(&folder).unwrap();
        assert_eq!(contents(&folder), "a=old c=old notes=mine run.json=old");
    }
}
