//! `report.html` as a file. What it shows is tested in a browser, under `crates/report/web/tests`.

use glassgraph::{EmbedJob, Silent, embed};

use crate::sandbox::Sandbox;

const TRAIN: &str = "embed molecules.csv --epochs 2 --dim 8";

#[test]
fn the_library_gives_the_page_that_the_command_writes() {
    let sandbox = Sandbox::new();
    sandbox.run(&format!("{TRAIN} -o trained --no-report"));
    sandbox.run("embed molecules.csv --model trained/model.safetensors -o out --threads 3");
    let [data, output, model] =
        ["molecules.csv", "bare", "trained/model.safetensors"].map(|name| sandbox.path(name));
    let job = EmbedJob { report: false, ..EmbedJob::apply(data, output, model) };
    assert!(embed(&job, &Silent).unwrap().report().unwrap() == sandbox.text("out/report.html"));
    assert!(!sandbox.path("bare/report.html").exists());
}

#[test]
fn a_report_goes_with_its_run_and_a_users_own_stays() {
    let sandbox = Sandbox::new();
    sandbox.run(&format!("{TRAIN} -o out"));
    sandbox.run("evaluate out --only sparsity");
    let page = sandbox.text("out/report.html");
    sandbox.run(&format!("{TRAIN} -o out --force --no-report"));
    assert!(!sandbox.path("out/report.html").exists());

    sandbox.write("out/report.html", &page);
    sandbox.run("evaluate out --only strict");
    sandbox.fail(&format!("{TRAIN} -o out --force"), 2, "no earlier run wrote it");
    assert!(sandbox.text("out/report.html") == page);
}
