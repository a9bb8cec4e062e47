//! A folder, a zip or a gzipped tar, as one set of named files.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Display;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use flate2::read::MultiGzDecoder;
use zip::ZipArchive;

use crate::read::source::{self, Limited};
use crate::{Error, Result};

/// Files are named by their path below the root, with `/` between folders.
pub(super) struct Bundle {
    root: PathBuf,
    store: Store,
    opened: BTreeSet<PathBuf>,
}

enum Store {
    Folder,
    /// Each member's position in the directory.
    Zip(ZipArchive<BufReader<File>>, BTreeMap<String, usize>),
    /// Each member's start and length in the unpacked stream.
    Tar(BTreeMap<String, (u64, u64)>),
}

/// Whether the name is that of a zip or a gzipped tar.
pub(super) fn is_archive(path: &Path) -> bool {
    matches!(&*source::extension(path), "zip" | "tgz" | "tar")
}

impl Bundle {
    pub fn folder(root: &Path) -> Self {
        Self { root: root.to_owned(), store: Store::Folder, opened: BTreeSet::new() }
    }

    /// Lists an archive, refusing one that declares more than it may unpack to.
    pub fn archive(root: &Path) -> Result<Self> {
        let store = if source::extension(root) == "zip" { list_zip(root) } else { list_tar(root) };
        let store = store.map_err(|cause| {
            Error::input(root, format_args!("the archive cannot be read: {cause}"))
        })?;
        Ok(Self { root: root.to_owned(), store, opened: BTreeSet::from([root.to_owned()]) })
    }

    /// All members of an archive. Of a folder: its own files and those in the folders that the
    /// layouts use.
    pub fn names(&self) -> Vec<String> {
        match &self.store {
            Store::Zip(_, members) => members.keys().cloned().collect(),
            Store::Tar(members) => members.keys().cloned().collect(),
            Store::Folder => {
                let within = |folder: &str| {
                    let names = visible_names(&self.root.join(folder));
                    names.iter().map(|name| format!("{folder}{name}")).collect::<Vec<_>>()
                };
                let mut folders = ["", "raw/", "mapping/"].map(String::from).to_vec();
                folders.extend(within("split/").into_iter().map(|split| split + "/"));
                folders.iter().flat_map(|folder| within(folder)).collect()
            }
        }
    }

    pub fn has(&self, name: &str) -> bool {
        match &self.store {
            Store::Folder => self.path(name).is_file(),
            Store::Zip(_, members) => members.contains_key(name),
            Store::Tar(members) => members.contains_key(name),
        }
    }

    /// A file's path, which for a member runs through its archive.
    pub fn path(&self, name: &str) -> PathBuf {
        self.root.join(name)
    }

    pub fn error(&self, name: &str, message: impl Display) -> Error {
        Error::input(self.path(name), message)
    }

    /// The files on disk that have been read.
    pub fn into_files(self) -> Vec<PathBuf> {
        self.opened.into_iter().collect()
    }

    /// A whole file.
    pub fn bytes(&mut self, name: &str) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        let read = self.open(name).and_then(|mut file| file.read_to_end(&mut bytes));
        read.map_err(|cause| self.error(name, cause))?;
        Ok(bytes)
    }

    /// Visits each line that is not blank, with its number. A complaint is given that number.
    pub fn each_line(
        &mut self,
        name: &str,
        mut visit: impl FnMut(u64, &[u8]) -> Result<(), String>,
    ) -> Result<()> {
        let path = self.path(name);
        let failed = |cause| Error::input(&path, cause);
        let mut text = source::decode(self.open(name).map_err(failed)?);
        let (mut block, mut number) = (Vec::new(), 1);
        loop {
            block.clear();
            text.by_ref().take(1 << 16).read_to_end(&mut block).map_err(failed)?;
            text.read_until(b'\n', &mut block).map_err(failed)?;
            if block.is_empty() {
                return Ok(());
            }
            let mut start = 0;
            for end in memchr::memchr2_iter(b'\n', b'\r', &block).chain([block.len()]) {
                let line = &block[start..end];
                if !line.trim_ascii().is_empty() {
                    visit(number, line).map_err(|complaint| {
                        Error::input(&path, format_args!("line {number}: {complaint}"))
                    })?;
                }
                number += u64::from(end < block.len() && !block[end..].starts_with(b"\r\n"));
                start = end + 1;
            }
        }
    }

    /// Opens a file, unpacking it if its name ends in `.gz`.
    fn open(&mut self, name: &str) -> io::Result<Box<dyn Read + '_>> {
        if !self.has(name) {
            return Err(io::Error::other("the dataset needs this file, and it is missing"));
        }
        let on_disk = match self.store {
            Store::Folder => self.path(name),
            _ => self.root.clone(),
        };
        let packed = fs::metadata(&on_disk)?.len();
        let file: Box<dyn Read> = match &mut self.store {
            Store::Folder => Box::new(File::open(&on_disk)?),
            Store::Zip(zip, members) => {
                Box::new(Limited::new(zip.by_index(members[name])?, packed))
            }
            Store::Tar(members) => {
                let (start, length) = members[name];
                let mut stream = tar_stream(&on_disk)?;
                io::copy(&mut stream.by_ref().take(start), &mut io::sink())?;
                Box::new(stream.take(length))
            }
        };
        self.opened.insert(on_disk);
        if name.ends_with(".gz") {
            return Ok(Box::new(Limited::new(MultiGzDecoder::new(file), packed)));
        }
        Ok(file)
    }
}

/// What a folder holds, in order, less what operating systems leave behind.
pub(super) fn visible_names(folder: &Path) -> Vec<String> {
    let entries = fs::read_dir(folder.join(".")).into_iter().flatten().flatten();
    let mut names: Vec<_> = entries.filter_map(|entry| tidy(entry.file_name().to_str()?)).collect();
    names.sort_unstable();
    names
}

/// A name with single `/` separators, unless it is hidden.
fn tidy(name: &str) -> Option<String> {
    let parts: Vec<_> = name.split(['/', '\\']).filter(|part| !matches!(*part, "" | ".")).collect();
    let hidden = parts.iter().any(|part| part.starts_with('.') || *part == "__MACOSX");
    (!hidden).then(|| parts.join("/"))
}

fn add_member<T>(members: &mut BTreeMap<String, T>, name: &str, place: T) -> io::Result<()> {
    match tidy(name).and_then(|name| members.insert(name, place)) {
        Some(_) => Err(io::Error::other(format!("it holds `{name}` twice"))),
        None => Ok(()),
    }
}

fn list_zip(path: &Path) -> io::Result<Store> {
    let zip = crate::arrays::open_zip(path)?;
    let mut members = BTreeMap::new();
    for (index, name) in zip.file_names().enumerate() {
        let name = name?;
        if !name.ends_with(['/', '\\']) {
            add_member(&mut members, &name, index)?;
        }
    }
    Ok(Store::Zip(zip, members))
}

fn tar_stream(path: &Path) -> io::Result<Box<dyn Read>> {
    let file = File::open(path)?;
    if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("tar")) {
        return Ok(Box::new(BufReader::new(file)));
    }
    let packed = file.metadata()?.len();
    Ok(Box::new(Limited::new(MultiGzDecoder::new(file), packed)))
}

fn list_tar(path: &Path) -> io::Result<Store> {
    let packed = fs::metadata(path)?.len();
    let mut tar = tar::Archive::new(tar_stream(path)?);
    let mut members = BTreeMap::new();
    for entry in tar.entries()? {
        let entry = entry?;
        let place = (entry.raw_file_position(), entry.size());
        crate::arrays::check_unpacked(u128::from(place.0) + u128::from(place.1), packed)?;
        if entry.header().entry_type().is_file() {
            add_member(&mut members, &String::from_utf8_lossy(&entry.path_bytes()), place)?;
        }
    }
    // The checksum comes last.
    io::copy(&mut tar.into_inner(), &mut io::sink())?;
    Ok(Store::Tar(members))
}
