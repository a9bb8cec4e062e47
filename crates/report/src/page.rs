//! Filling a page's shell with libraries and data.

use std::io::read_to_string;

use flate2::read::GzDecoder;
use serde::Serialize;
use serde_json::Value;

const CHARTS: &[u8] = include_bytes!("../web/dist/charts.js.gz");
const CHEMISTRY: &[u8] = include_bytes!("../web/dist/chemistry.js.gz");
const SLOT: &str = "<!--content-->";
const DATA: &str = r#"<script type="application/json" id="data">"#;
const END: &str = "</script>";

/// One kind of page, waiting for its data.
#[derive(Clone, Copy, Debug)]
pub struct Page {
    shell: &'static [u8],
    draws_molecules: bool,
}

impl Page {
    /// The page whose shell is this `web/dist/NAME.html.gz`.
    pub const fn new(shell: &'static [u8]) -> Self {
        Self { shell, draws_molecules: false }
    }

    /// Whether to include the library that lays molecules out, which takes a megabyte.
    pub const fn with_chemistry(self, draws_molecules: bool) -> Self {
        Self { draws_molecules, ..self }
    }

    /// The whole page. Its script gets `data` from `readData()`, with NaN as `null`.
    pub fn html(self, data: &impl Serialize) -> String {
        let shell = inflate(self.shell);
        let (head, tail) = shell.split_once(SLOT).expect("every shell has the slot");
        let libraries = [CHARTS].into_iter().chain(self.draws_molecules.then_some(CHEMISTRY));
        let scripts: String =
            libraries.map(|code| format!("<script>{}{END}\n", inflate(code))).collect();
        format!("{head}{DATA}{}{END}\n{scripts}{tail}", embeddable(data))
    }

    /// A finished page with one field of its data replaced; `None` if it has no such field.
    pub fn amended(html: &str, field: &str, value: Value) -> Option<String> {
        let (head, rest) = html.split_once(DATA)?;
        let (data, tail) = rest.split_once(END)?;
        let mut data: Value = serde_json::from_str(data).ok()?;
        *data.get_mut(field)? = value;
        Some(format!("{head}{DATA}{}{END}{tail}", embeddable(&data)))
    }
}

fn inflate(bytes: &[u8]) -> String {
    read_to_string(GzDecoder::new(bytes)).expect("the build wrote compressed text")
}

/// JSON without a `<`, so that no text in it can end its element or open a comment.
fn embeddable(data: &impl Serialize) -> String {
    serde_json::to_string(data).expect("results are plain data").replace('<', r"\u003c")
}
