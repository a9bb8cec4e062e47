use crate::common::sample;
use crate::sandbox::{Sandbox, succeed};

const TOY: &str = "--datasets ba2motifs --data ba2motifs=toy --epochs 2 -o out";

fn toy() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.run("data generate ba2motifs --size 60 -o toy");
    // Like the published file, it then has no split of its own.
    let split = sandbox.names("toy").into_iter().find(|name| name.contains("split")).unwrap();
    std::fs::remove_file(sandbox.path(&format!("toy/{split}"))).unwrap();
    sandbox
}

fn runs(sandbox: &Sandbox) -> Vec<serde_json::Value> {
    sandbox.json("out/runs.json").as_array().unwrap().clone()
}

#[test]
fn a_table_has_the_mean_of_its_runs_beside_the_published_figure() {
    let sandbox = toy();
    let printed = sandbox.run(&format!("reproduce table-4 table-9 --seeds 2 {TOY}"));
    assert!(
        printed.contains("last epoch")
            && !printed.contains("not run")
            && !printed.contains("undefined"),
        "{printed}"
    );
    assert_eq!(runs(&sandbox).len(), 12 * 2, "tables share their runs");

    let is_mega = |run: &serde_json::Value| run[0]["recipe"]["embed"]["method"] == "mega";
    let aucs: Vec<f64> = runs(&sandbox)
        .into_iter()
        .filter(is_mega)
        .map(|run| run[1]["last_epoch"]["edge_auc"].as_f64().unwrap())
        .collect();
    let (mean, deviation) = ((aucs[0] + aucs[1]) / 2.0, (aucs[0] - aucs[1]).abs() / 2f64.sqrt());
    assert!(printed.contains(&format!("| {mean:.3}±{deviation:.3} (0.459±0.28) |")), "{printed}");
    let rows = sandbox.rows("out/table-4.csv");
    let row = rows.iter().find(|row| row[1..3] == ["MEGA", "edge_auc"]).unwrap();
    assert_eq!([&row[4], &row[5], &row[7], &row[8]], ["2", &mean.to_string(), "0.459", "0.28"]);
}

#[test]
fn runs_are_reused_and_what_was_not_run_is_said() {
    let sandbox = toy();
    sandbox.run(&format!("reproduce table-1 --rows gsat --seeds 1 {TOY}"));
    let printed =
        sandbox.run(&format!("reproduce table-5 --seeds 1 --minutes 0 --resume --force {TOY}"));
    assert!(
        printed.contains("| GSAT | 1 |") && printed.contains("| MEGA | 0 | not run"),
        "{printed}"
    );
    assert!(printed.contains("11 runs to go"), "{printed}");

    // Other data under the same name is another experiment.
    sandbox.run("data generate ba2motifs --size 40 --seed 1 -o toy --force");
    let printed =
        sandbox.run(&format!("reproduce table-5 --seeds 1 --minutes 0 --resume --force {TOY}"));
    assert!(printed.contains("12 runs to go"), "{printed}");
    sandbox.fail(&format!("reproduce table-5 --rows gsta --force {TOY}"), 2, "choose from AD-GCL");
}

#[test]
fn labels_choose_the_epoch_only_when_asked_and_the_output_says_so() {
    let sandbox = toy();
    let printed = sandbox.run(&format!(
        "reproduce figure-12 --rows ingenious+watchman --seeds 1 --best-epoch {TOY}"
    ));
    assert!(printed.contains("Validation labels chose"), "{printed}");
    let rows = sandbox.rows("out/figure-12.csv");
    let curve: Vec<_> =
        rows.iter().filter(|row| row[2] == "edge_auc_by_epoch").map(|row| &row[5]).collect();
    let accuracy: Vec<f64> = rows
        .iter()
        .filter(|row| row[2] == "accuracy_by_epoch")
        .map(|row| row[5].parse().unwrap())
        .collect();
    let best = usize::from(accuracy[1] >= accuracy[0]);
    assert_eq!(&rows.iter().find(|row| row[2] == "edge_auc").unwrap()[5], curve[best]);
}

#[test]
fn the_other_figures_and_the_tables_of_networks_run() {
    let sandbox = toy();
    let printed = sandbox.run(&format!(
        "reproduce figure-4 figure-5 figure-6 figure-7 figure-8 figure-14 --seeds 1 {TOY}"
    ));
    assert!(
        printed.contains("sparsity and faithfulness correlate by")
            && !printed.contains("undefined"),
        "{printed}"
    );
    assert_eq!(
        sandbox.text("out/figure-14.csv").matches("MEGA,truth_faithfulness_curve,").count(),
        31
    );

    sandbox.run("data generate tree-grid -o grid");
    let networks =
        "--datasets tree-grid,amazon-photo --data tree-grid=grid --data amazon-photo=grid";
    let printed = sandbox.run(&format!(
        "reproduce table-3 table-6 fsam-3 fsam-4 {networks} --seeds 2 --epochs 2 -o networks"
    ));
    assert!(
        printed.contains("On amazon-photo, accuracy changes by") && !printed.contains("not run"),
        "{printed}"
    );
}

#[test]
fn mutag_is_built_from_mutagenicity() {
    let (Some(data), sandbox) = (sample("mutagenicity"), Sandbox::new()) else { return };
    let mut command =
        sandbox.command("reproduce table-4 --datasets mutag --minutes 0 --rows mega -o out --data");
    succeed(command.arg(format!("mutag={}", data.display())));
    assert_eq!(sandbox.json("out/run.json")["items"]["mutag"], 2951);
}
