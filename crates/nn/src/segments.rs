use std::ops::Range;
use std::sync::Arc;

/// Consecutive runs of rows, such as the nodes of each graph in a batch.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Segments(Arc<[usize]>);

impl Segments {
    /// Segments of these lengths, one after another.
    pub fn new(lengths: impl IntoIterator<Item = usize>) -> Self {
        let mut offsets = vec![0];
        for length in lengths {
            offsets.push(offsets[offsets.len() - 1] + length);
        }
        Self(offsets.into())
    }

    /// The number of segments.
    pub fn count(&self) -> usize {
        self.0.len() - 1
    }

    /// The number of rows in all segments.
    pub fn rows(&self) -> usize {
        self.0[self.count()]
    }

    /// The rows of one segment.
    pub fn range(&self, segment: usize) -> Range<usize> {
        self.0[segment]..self.0[segment + 1]
    }

    /// Each row's segment.
    pub fn owners(&self) -> impl Iterator<Item = u32> {
        (0..self.count()).flat_map(|segment| self.range(segment).map(move |_| segment as u32))
    }

    /// The segments that meet `rows`, each with the rows that they share.
    pub(crate) fn within(&self, rows: Range<usize>) -> impl Iterator<Item = (usize, Range<usize>)> {
        let first = self.0[1..].partition_point(|&end| end <= rows.start);
        (first..self.count())
            .take_while(move |&segment| self.0[segment] < rows.end)
            .map(move |s| (s, self.0[s].max(rows.start)..self.0[s + 1].min(rows.end)))
            .filter(|(_, shared)| !shared.is_empty())
    }
}
