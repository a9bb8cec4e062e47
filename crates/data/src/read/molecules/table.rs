//! A table with a column of SMILES.

use super::columns::{Roles, is_spelt_like_smiles};
use super::refuse_network_options;
use super::scan::{Batch, Layout, Scan, fill};
use crate::read::Choices;
use crate::read::table::{Header, Opened};
use crate::{ReadOptions, Result, Texts};

struct Rows {
    opened: Opened,
    smiles: usize,
    options: ReadOptions,
    /// Batches that have been read ahead, the next one last.
    waiting: Vec<(Vec<Texts>, Vec<u32>)>,
}

/// The molecules in column `smiles`.
pub(crate) fn of_table(
    mut opened: Opened,
    smiles: usize,
    options: ReadOptions,
) -> Result<Box<dyn Scan>> {
    let table = &mut opened.head;
    refuse_network_options(&table.path, &options)?;
    let name = &table.names[smiles];
    let is_named = options.smiles.as_ref() == Some(name);
    if table.header != Header::Absent && !is_named && is_spelt_like_smiles(name) {
        table.demote_header();
    } else if table.header == Header::Unsure && !is_named {
        table.note(format!("took the first row for a header: {}", table.listed()));
    }
    Ok(Box::new(Rows { opened, smiles, options, waiting: Vec::new() }))
}

impl Scan for Rows {
    fn next(&mut self) -> Result<Option<Batch>> {
        if self.waiting.is_empty() {
            self.waiting = self.opened.take_rows()?;
            self.waiting.reverse();
        }
        Ok(self.waiting.pop().map(|(columns, lines)| Batch { columns, lines, ..Batch::default() }))
    }

    fn finish(self: Box<Self>, rows: Batch, trained: &Choices) -> Result<(Layout, Batch)> {
        let Self { opened, smiles, options, .. } = *self;
        let mut table = opened.finish()?;
        fill(&mut table, rows);
        let roles = Roles::choose(&table, Some(smiles), None, &options, trained)?;
        let format = format!("SMILES in {}", table.format);
        Ok(Layout::new(table, roles, format))
    }
}
