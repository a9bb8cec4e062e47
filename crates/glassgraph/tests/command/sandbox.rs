use std::fs;
use std::path::PathBuf;
use std::process::Command;

use serde_json::Value;

pub const BINARY: &str = env!("CARGO_BIN_EXE_glassgraph");

pub const MOLECULES: &str = "id,smiles,active
ethanol,CCO,0
phenol,Oc1ccccc1,1
water,O,0
salt,[Na+].CC(=O)[O-],0
pyridine,c1ccncc1,1
nitroethane,CC[N+](=O)[O-],1
007,CC(C)Cl,0
";

/// A folder in which to run the command.
pub struct Sandbox(tempfile::TempDir);

impl Sandbox {
    /// It starts with [`MOLECULES`] in `molecules.csv`.
    pub fn new() -> Self {
        let sandbox = Self(tempfile::tempdir().unwrap());
        sandbox.write("molecules.csv", MOLECULES);
        sandbox
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
    }

    pub fn bytes(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap_or_else(|cause| panic!("{name}: {cause}"))
    }

    pub fn text(&self, name: &str) -> String {
        String::from_utf8(self.bytes(name)).unwrap()
    }

    pub fn json(&self, name: &str) -> Value {
        serde_json::from_slice(&self.bytes(name)).unwrap()
    }

    /// The cells of a CSV file that has no quotes, header first.
    pub fn rows(&self, name: &str) -> Vec<Vec<String>> {
        self.text(name).lines().map(|line| line.split(',').map(String::from).collect()).collect()
    }

    pub fn column(&self, name: &str, at: usize) -> Vec<String> {
        self.rows(name).into_iter().skip(1).map(|mut row| row.swap_remove(at)).collect()
    }

    /// The vectors of a run.
    pub fn vectors(&self, folder: &str) -> Vec<Vec<f32>> {
        let numbers =
            |row: &Vec<String>| row[1..].iter().map(|cell| cell.parse().unwrap()).collect();
        self.rows(&format!("{folder}/embeddings.csv"))[1..].iter().map(numbers).collect()
    }

    /// Every file of a folder with its content, by name.
    pub fn snapshot(&self, folder: &str) -> Vec<(String, Vec<u8>)> {
        self.names(folder)
            .into_iter()
            .map(|name| (name.clone(), self.bytes(&format!("{folder}/{name}"))))
            .collect()
    }

    pub fn names(&self, folder: &str) -> Vec<String> {
        let entries = fs::read_dir(self.path(folder)).unwrap();
        let mut names: Vec<_> =
            entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(BINARY);
        command.args(arguments.split_whitespace()).current_dir(self.0.path());
        command
    }

    /// Runs it, expects success, and returns the summary.
    #[track_caller]
    pub fn run(&self, arguments: &str) -> String {
        succeed(&mut self.command(arguments))
    }

    /// Runs it, and expects this exit status and a message with these words.
    #[track_caller]
    pub fn fail(&self, arguments: &str, status: i32, words: &str) {
        let output = self.command(arguments).output().unwrap();
        let message = String::from_utf8(output.stderr).unwrap();
        assert_eq!(output.status.code(), Some(status), "{arguments}: {message}");
        assert!(message.contains(words), "{arguments}: {message}");
    }
}

#[track_caller]
pub fn succeed(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

#[track_caller]
pub fn assert_close(found: &[f32], expected: &[f32]) {
    assert_eq!(found.len(), expected.len());
    for (a, b) in found.iter().zip(expected) {
        assert!((a - b).abs() <= 1e-4 * b.abs().max(1.0), "{a} against {b}");
    }
}

/// The number that follows `label` in a summary.
pub fn figure(summary: &str, label: &str) -> f64 {
    let rest = summary.split_once(label).unwrap_or_else(|| panic!("no `{label}` in {summary}")).1;
    rest.split_whitespace().next().unwrap().parse().unwrap()
}
