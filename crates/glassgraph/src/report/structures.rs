//! Molecules as they were written. A dataset has no stereochemistry or isotopes, and a drawing must.

use std::collections::HashSet;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytes;
use flate2::read::MultiGzDecoder;
use glassgraph_data::{Dataset, Encoding, ReadOptions, Texts};

use crate::{EmbedJob, Error, Result};

/// Each molecule's SMILES string or molfile; none if the file no longer has as many.
pub(super) fn read(job: &EmbedJob, dataset: &Dataset, encoding: &Encoding) -> Result<Texts> {
    let reading = &dataset.reading;
    let all = match reading.columns.iter().find(|column| column.role == "structure") {
        Some(column) => smiles(job, &column.name, encoding)?,
        None => {
            let rejected = reading.rejected.iter().map(|record| record.line).collect();
            let path = &reading.files[0];
            molfiles(&text(path).map_err(|cause| Error::in_file(path, cause))?, &rejected)
        }
    };
    Ok(if all.len() == dataset.graphs.len() { all } else { Texts::default() })
}

/// Read as ids, the strings stay with their molecules whatever was rejected.
fn smiles(job: &EmbedJob, column: &str, encoding: &Encoding) -> Result<Texts> {
    let options =
        ReadOptions { smiles: Some(column.into()), id: Some(column.into()), ..job.read.clone() };
    let again = glassgraph_data::read(&job.data, &options, Some(encoding))?;
    let cells = (0..again.graphs.len()).map(|graph| again.graph_ids.get(graph).to_string());
    // A CXSMILES suffix may hold anything.
    Ok(cells.map(|cell| cell.split_whitespace().next().unwrap_or_default().to_owned()).collect())
}

fn text(path: &Path) -> io::Result<String> {
    let file = File::open(path)?;
    let is_packed = path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("gz"));
    let bytes: Box<dyn Read> =
        if is_packed { Box::new(MultiGzDecoder::new(file)) } else { Box::new(file) };
    Ok(io::read_to_string(DecodeReaderBytes::new(bytes))?.replace("\r\n", "\n").replace('\r', "\n"))
}

/// The records of an SDF file, but for those that start on a `rejected` line.
fn molfiles(text: &str, rejected: &HashSet<u64>) -> Texts {
    let lines: Vec<(u64, &str)> = (1..).zip(text.lines()).collect();
    let records = lines.split(|(_, line)| line.trim() == "$$$$");
    let kept =
        records.filter(|record| record.first().is_some_and(|(start, _)| !rejected.contains(start)));
    kept.filter_map(|record| bare(&Vec::from_iter(record.iter().map(|line| line.1)))).collect()
}

/// Only the atoms and bonds of a molfile: its header, aliases, S-groups and fields are the user's text.
fn bare(record: &[&str]) -> Option<String> {
    let end = record.iter().position(|line| line.starts_with("M  END"))?;
    let is_counts =
        |line: &&str| ["V2000", "V3000"].iter().any(|version| line.trim_end().ends_with(version));
    let usual = record.get(3).is_some_and(is_counts).then_some(3);
    let start = usual.or(record[..end].iter().position(is_counts)).unwrap_or(3);
    let (counts, rest) = record.get(start..end)?.split_first()?;
    let mut lines = vec!["", "", "", counts.trim_end()];
    if counts.trim_end().ends_with("V3000") {
        let is_end =
            |line: &&str| ["END ATOM", "END BOND"].iter().any(|end| line.trim_end().ends_with(end));
        lines.extend(&rest[..rest.iter().rposition(is_end).map_or(0, |last| last + 1)]);
        lines.push("M  V30 END CTAB");
    } else {
        let count =
            |field| counts.get(field).and_then(|text: &str| text.trim().parse().ok()).unwrap_or(0);
        let (atoms, bonds) = (count(0..3), count(3..6));
        for (at, line) in rest.iter().enumerate() {
            // An atom up to its charge, and a bond up to its wedge.
            let width = if at < atoms { 39 } else { 12 };
            if at < atoms + bonds {
                lines.push(line.get(..width).unwrap_or(line));
            } else if ["M  CHG", "M  ISO", "M  RAD"].iter().any(|start| line.starts_with(start)) {
                lines.push(line);
            }
        }
    }
    Some(lines.join("\n") + "\nM  END\n")
}
