//! A saved model reads new data as it read its own.

use glassgraph_data::{Dataset, Encoding};
use serde_json::{Value, json};

use crate::support::*;

/// The model as it comes back from its file.
fn train(dataset: &Dataset) -> Encoding {
    serde_json::from_value(serde_json::to_value(Encoding::fit_supervised(dataset)).unwrap())
        .unwrap()
}

#[test]
fn the_options_of_training_need_no_repeating() {
    let sdf = "t\n\n\n  1  0  0  0  0  0  0  0  0  0999 V2000\n    0.0000    0.0000    0.0000 C   0  0\nM  END\n> <reg>\nR1\n\n$$$$\n";
    let cases: [(&str, &str, Value); 10] = [
        (
            "e.csv",
            "session,source,target,act\ng,a,b,0\nh,a,b,1\n",
            json!({"graph_id": "session", "label": "act"}),
        ),
        (
            "e.csv",
            "payer,payee,weight,count\na,b,9,2\nb,c,7,3\n",
            json!({"weight": "count", "ignore": ["weight"]}),
        ),
        (
            "e.csv",
            "graph,source,target,weight\ng,a,b,9\nh,b,c,7\n",
            json!({"ignore": ["weight", "graph"]}),
        ),
        (
            "e.csv",
            "debit,credit,from_bank,to_bank\na,b,X,Y\nb,c,Y,X\n",
            json!({"source": "debit", "target": "credit", "directed": true, "ignore": ["from_bank", "to_bank"]}),
        ),
        ("e.csv", "payer,payee\na,b\nb,c\n", json!({"source": "payee", "target": "payer"})),
        ("e.csv", "payer,payee\na,b\nb,c\n", json!({"directed": false})),
        ("e.csv", "a,b\nc,d\n", json!({"source": "2", "target": "1"})),
        (
            "m.csv",
            "cpd,name,smiles,parent\nC0,x,CCO.Cl,CCO\n",
            json!({"smiles": "parent", "id": "cpd"}),
        ),
        ("m.smi", "smiles name parent\nCCO.Cl x CCO\n", json!({"smiles": "parent"})),
        ("m.sdf", sdf, json!({"id": "reg"})),
    ];
    for (name, text, options) in cases {
        let folder = Folder::with(&[(name, text)]);
        let trained = folder.read(name, options, None).unwrap();
        assert_same(&folder.read(name, json!({}), Some(&train(&trained))).unwrap(), &trained, text);
    }
}

#[test]
fn an_unsupervised_model_holds_nothing_of_the_label() {
    let fit = |options| Encoding::fit(&tables("smiles,act\nCCO,1\n", "", options).unwrap());
    assert_eq!(fit(json!({"label": "act"})), fit(json!({})));
}

#[test]
fn options_and_other_usual_headers_still_count() {
    let edges = "payer,payee\na,b\n";
    let model = train(&tables(edges, "", json!({"source": "payee", "target": "payer"})).unwrap());
    let read = |edges, options| links(&for_model(edges, "", options, Some(&model)).unwrap());
    assert_eq!(read("Payer,Payee\nx,y\n", json!({})), ["y-x"]);
    assert_eq!(read(edges, json!({"source": "payer"})), ["a-b"]);
    assert_eq!(read("from,to,payee\nx,y,z\n", json!({})), ["x-y"]);
}

#[test]
fn dates_and_codes_keep_their_meaning() {
    for (trained, second) in [("31/01/1970", "@2678400"), ("01/31/1970", "@86400")] {
        let rows = format!("a,b,{trained},NA\nb,c,01/01/1970,EU\n").repeat(3);
        let model = train(&csv(&format!("from,to,day,region\n{rows}")));
        let new = for_model("from,to,day,region\na,b,01/02/1970,NA\n", "", json!({}), Some(&model));
        let new = new.unwrap();
        assert_eq!([feature(&new, "day"), feature(&new, "region")], [[second], ["'NA'"]]);
    }
}

#[test]
fn a_graph_file_keeps_its_id_alone_and_beside_results() {
    let graph = r#"{"nodes": [{"id": 1}, {"id": 2}], "links": [{"source": 1, "target": 2}]}"#;
    let record = r#"{"glassgraph": "0.1.0", "files": ["edges.csv", "run.json"]}"#;
    let files = [("g0.json", graph), ("g1.json", graph), ("run.json", record), ("edges.csv", "")];
    let folder = Folder::with(&files);
    let trained = folder.read("", json!({}), None).unwrap();
    assert_eq!(graph_ids(&trained), ["g0", "g1"]);
    assert_eq!(
        graph_ids(&folder.read("g1.json", json!({}), Some(&train(&trained))).unwrap()),
        ["g1"]
    );
}
