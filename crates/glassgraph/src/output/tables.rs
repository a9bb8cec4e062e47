//! Tables that more than one job writes.

use glassgraph_data::write::{Format, TableWriter};
use glassgraph_data::{Dataset, Rejected};

use super::Output;
use crate::Result;

pub(crate) const REJECTED: &str = "rejected.csv";

pub(crate) fn table_name(stem: &str, format: Format) -> String {
    format!("{stem}.{}", format.extension())
}

pub(crate) fn rejected_table(rejected: &[Rejected]) -> TableWriter<'_> {
    TableWriter::new(rejected.len())
        .integers("line", |row| rejected[row].line as i64)
        .text("id", |row| &rejected[row].id)
        .text("reason", |row| &rejected[row].reason)
}

impl Output {
    pub(crate) fn write_table(
        &self,
        stem: &str,
        table: &TableWriter,
        format: Format,
    ) -> Result<()> {
        Ok(table.write(&self.staging().join(table_name(stem, format)), format)?)
    }

    /// Protects a dataset's files, and lists the records that could not be read, if there are any.
    pub(crate) fn admit(&mut self, dataset: &Dataset) -> Result<()> {
        let rejected = &dataset.reading.rejected;
        self.protect(&dataset.reading.files)?;
        if rejected.is_empty() {
            return Ok(());
        }
        self.expect(&[REJECTED])?;
        Ok(rejected_table(rejected).write(&self.staging().join(REJECTED), Format::Csv)?)
    }
}
