use std::fmt;

use glassgraph_data::words::{printable, some_of};

use super::{Answer, Match, Similar, printable_lines};

/// The shared motifs that a table names.
const MOTIFS: usize = 3;

impl fmt::Display for Similar {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (at, answer) in self.answers.iter().enumerate() {
            write!(out, "{}{answer}", if at == 0 { "" } else { "\n" })?;
        }
        Ok(())
    }
}

impl fmt::Display for Answer {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let query = printable(self.query.clone());
        if let Some(error) = &self.error {
            return writeln!(out, "No answer for {query}: {}", printable_lines(error));
        }
        write!(out, "Nearest to {query}")?;
        if let Some(smiles) = self.smiles.as_ref().filter(|&smiles| *smiles != query) {
            write!(out, ", {smiles}")?;
        }
        if let Some(own) = self.membership {
            write!(out, " (cluster {}, novelty {:.2})", own.cluster, own.novelty)?;
        }
        writeln!(out, ":")?;
        if self.neighbours.is_empty() {
            return writeln!(out, "The run has nothing else.");
        }
        let heading = ["distance", "id", "cluster", "label", "smiles", "shared motifs"];
        let mut rows = vec![heading.map(String::from)];
        rows.extend(self.neighbours.iter().map(|own| cells(own).map(printable)));
        // A column with nothing in it is left out.
        let widths: [usize; 6] = std::array::from_fn(|at| {
            let widths = rows.iter().map(|row| row[at].chars().count());
            if widths.clone().skip(1).all(|width| width == 0) {
                0
            } else {
                widths.max().unwrap_or(0)
            }
        });
        for row in &rows {
            let cells = row.iter().zip(widths).filter(|(_, width)| *width > 0);
            let line =
                String::from_iter(cells.map(|(cell, width)| format!("{cell:0$}  ", width.min(60))));
            writeln!(out, "{}", line.trim_end())?;
        }
        Ok(())
    }
}

fn cells(Match { id, distance, cluster, label, smiles, motifs, .. }: &Match) -> [String; 6] {
    let names = motifs.iter().map(|motif| match smiles {
        Some(_) => motif.name.clone(),
        None => format!("#{} ({})", motif.motif, motif.name),
    });
    let shared = if motifs.is_empty() { "none".into() } else { some_of(names, MOTIFS) };
    let [label, smiles] = [label, smiles].map(|text| text.clone().unwrap_or_default());
    [format!("{distance:8.4}"), id.clone(), cluster.to_string(), label, smiles, shared]
}
