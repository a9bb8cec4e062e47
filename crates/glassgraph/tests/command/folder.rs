//! The rules of the output folder.

use crate::sandbox::{MOLECULES, Sandbox};

const TRAIN: &str = "embed molecules.csv --epochs 2 --dim 8";

#[test]
fn only_an_earlier_runs_own_files_are_replaced_and_only_when_forced() {
    let sandbox = Sandbox::new();
    sandbox.write("out/notes.txt", "mine");
    sandbox.write("broken.csv", format!("{MOLECULES}broken,C1C,0\n"));
    sandbox.run("embed broken.csv --epochs 2 -o out/");
    let first = sandbox.snapshot("out");
    sandbox.fail(&format!("{TRAIN} -o out"), 2, "--force");
    sandbox.fail("embed absent.csv -o out --force", 2, "absent.csv");
    sandbox.fail("embed molecules.csv --model out/model.safetensors -o out --force", 2, "an input");
    assert!(sandbox.snapshot("out") == first);

    sandbox.run(&format!("{TRAIN} -o out --force --format parquet"));
    let names = "clusters.parquet edges.parquet embeddings.npy embeddings.parquet model.safetensors \
        motifs.parquet notes.txt report.html run.json search.jsonl";
    assert_eq!(sandbox.names("out").join(" "), names);
    assert_eq!(sandbox.text("out/notes.txt"), "mine");
}

#[test]
fn users_files_are_never_replaced() {
    let sandbox = Sandbox::new();
    for name in ["a/edges.csv", "b/run.json", "c.partial/thesis.tex"] {
        sandbox.write(name, "{}");
    }
    sandbox.fail(&format!("{TRAIN} -o a --force"), 2, "no earlier run wrote it");
    sandbox.fail(&format!("{TRAIN} -o b --force"), 2, "no earlier run wrote it");
    sandbox.fail(&format!("{TRAIN} -o c --force"), 2, "not glassgraph's");
    sandbox.fail(&format!("{TRAIN} -o molecules.csv --force"), 2, "needs a folder");
    for folder in ["a", "b", "c.partial"] {
        assert!(matches!(&sandbox.snapshot(folder)[..], [(_, content)] if content == b"{}"));
    }

    // A record that names files elsewhere does not reach them.
    sandbox.run(&format!("{TRAIN} -o out"));
    sandbox.write(
        "out/run.json",
        sandbox.text("out/run.json").replace("\"edges.csv\"", "\"edges.csv\", \"../a/edges.csv\""),
    );
    sandbox.run(&format!("{TRAIN} -o out --force"));
    assert_eq!(sandbox.text("a/edges.csv"), "{}");
}

#[cfg(unix)]
mod unix {
    use std::io::{BufRead, BufReader};
    use std::process::{Child, Command, Stdio};

    use super::*;
    use crate::sandbox::{BINARY, succeed};

    const LONG: &str = "embed toy --epochs 600 --dim 16";

    fn signal(child: &Child, name: &str) {
        succeed(Command::new("sh").args(["-c", &format!("kill -{name} {}", child.id())]));
    }

    /// Starts a run, and holds it still a tenth of the way in.
    fn paused(sandbox: &Sandbox, arguments: &str) -> Child {
        let mut child = sandbox.command(arguments).stderr(Stdio::piped()).spawn().unwrap();
        let mut lines = BufReader::new(child.stderr.as_mut().unwrap()).lines();
        assert!(lines.any(|line| line.unwrap().starts_with("Training 60/")));
        signal(&child, "STOP");
        child
    }

    #[test]
    fn an_interrupted_run_harms_nothing_and_resumes_to_the_same_bytes() {
        let sandbox = Sandbox::new();
        sandbox.run("data generate ba2motifs --size 300 -o toy");
        sandbox.run(&format!("{LONG} -o unbroken"));
        sandbox.run(&format!("{TRAIN} -o out"));
        let earlier = sandbox.snapshot("out");

        let child = paused(&sandbox, &format!("{LONG} -o out --force"));
        sandbox.fail(&format!("{LONG} -o out --force"), 2, "another run is working here");
        signal(&child, "INT");
        signal(&child, "CONT");
        let output = child.wait_with_output().unwrap();
        assert_eq!(output.status.code(), Some(1));
        assert!(String::from_utf8(output.stderr).unwrap().contains("--resume"));
        assert!(sandbox.snapshot("out") == earlier);

        std::fs::remove_dir_all(sandbox.path("out")).unwrap();
        sandbox.run("embed toy --model unbroken/model.safetensors -o out");
        std::fs::remove_dir_all(sandbox.path("out")).unwrap();
        sandbox.fail(&format!("{LONG} -o out"), 2, "unfinished run");
        sandbox.fail(&format!("{LONG} -o out --resume --keep 0.5"), 2, "the setting `keep.end`");
        sandbox.fail(
            &format!("{} -o out --resume", LONG.replace("toy", "molecules.csv")),
            2,
            "the data",
        );
        sandbox.run(&format!("{LONG} -o out --resume --threads 1"));
        let [resumed, unbroken] = ["out", "unbroken"].map(|folder| sandbox.snapshot(folder));
        assert!(resumed[..4] == unbroken[..4]);
        let [resumed, unbroken] =
            ["out", "unbroken"].map(|run| sandbox.json(&format!("{run}/run.json")));
        assert_eq!(resumed["losses"], unbroken["losses"]);
        assert!(resumed["epoch_seconds"].as_array().unwrap().len() <= 540);
        assert!(!sandbox.path("out.partial").exists());
    }

    #[test]
    fn a_killed_run_does_not_block_the_next() {
        let sandbox = Sandbox::new();
        sandbox.run("data generate ba2motifs --size 300 -o toy");
        let mut child = paused(&sandbox, &format!("{LONG} -o out"));
        child.kill().unwrap();
        child.wait().unwrap();
        assert!(!sandbox.path("out").exists());
        sandbox.run(&format!("{TRAIN} -o out --force"));
        assert!(!sandbox.path("out.partial").exists());
    }

    #[test]
    fn a_write_that_fails_leaves_the_earlier_run() {
        let sandbox = Sandbox::new();
        sandbox.run(&format!("{TRAIN} -o out"));
        let earlier = sandbox.snapshot("out");
        // A limit on the size of files stands in for a full disk.
        let script =
            format!("trap '' XFSZ; ulimit -f 16; exec \"$0\" {TRAIN} --seed 1 -o out --force");
        let mut shell = Command::new("sh");
        let output =
            shell.args(["-c", &script, BINARY]).current_dir(sandbox.path(".")).output().unwrap();
        assert_eq!(output.status.code(), Some(1));
        assert!(String::from_utf8(output.stderr).unwrap().contains("cannot write"));
        assert!(sandbox.snapshot("out") == earlier);
        assert_eq!(sandbox.names("."), ["molecules.csv", "out"]);
    }
}
