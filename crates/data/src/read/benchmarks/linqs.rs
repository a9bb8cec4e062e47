//! The LINQS layout: `NAME.content` (paper, words, class) and `NAME.cites` (cited, citing).

use std::collections::HashMap;

use super::bundle::Bundle;
use super::grid::{as_text, bare, parse_cell};
use super::listing::Listing;
use super::parts::{NODE_ATTRIBUTES, matrix_column};
use crate::{Categories, Dataset, Features, Ids, Labels, Level, Result, SparseRows, Texts};

pub(super) fn read(bundle: &mut Bundle, stem: &str, directed: bool) -> Result<Dataset> {
    let (content, cites) = (format!("{stem}.content"), format!("{stem}.cites"));
    let (mut ids, mut nodes, mut classes) = (Texts::default(), HashMap::new(), Vec::new());
    let (mut words, mut entries) = (None, Vec::new());
    bundle.each_line(&content, |_, line| {
        let mut cells = cells(line);
        let (Some(id @ [_, ..]), Some(class @ [_, ..])) = (cells.next(), cells.next_back()) else {
            return Err("a row needs an id, any features and a class, with tabs between".into());
        };
        let mut width = 0;
        for cell in cells {
            if cell != b"0" {
                entries.push((width as u32, parse_cell(cell)?));
            }
            width += 1;
        }
        let words = words.get_or_insert_with(|| SparseRows::new(width));
        if width != words.width() {
            return Err(format!("there are {width} features, after {} above", words.width()));
        }
        words.push_row(entries.drain(..));
        let id = as_text(id)?;
        if nodes.insert(id.to_owned(), ids.len() as u32).is_some() {
            return Err(format!("the id `{id}` is used twice"));
        }
        ids.push(id);
        classes.push(as_text(class)?.to_owned());
        Ok(())
    })?;
    let words = words.ok_or_else(|| bundle.error(&content, "it is empty"))?;

    let (mut arcs, mut strays, mut first_stray) = (Vec::new(), 0, None);
    bundle.each_line(&cites, |number, line| {
        let [cited, citing] = cells(line.trim_ascii()).collect::<Vec<_>>()[..] else {
            return Err("a row needs two ids: the cited paper, then the citing one".into());
        };
        let ends = [as_text(citing)?, as_text(cited)?];
        match ends.map(|id| nodes.get(id)) {
            [Some(&source), Some(&target)] => arcs.push([source, target]),
            [source, _] => {
                let id = ends[usize::from(source.is_some())];
                first_stray.get_or_insert_with(|| format!("`{id}` on line {number}"));
                strays += 1;
            }
        }
        Ok(())
    })?;
    let note = first_stray.map(|first| {
        format!("Citations of papers that are not in {content}: {strays}, first {first}.")
    });
    if let Some(note) = note.as_ref().filter(|_| strays > arcs.len()) {
        return Err(bundle.error(&cites, format!("most rows do not match. {note}")));
    }

    let listing = Listing { sizes: vec![ids.len()], arcs, drops_loops: true, ..Listing::default() };
    let mut dataset = listing.merge(Level::Node, directed);
    dataset.reading.notes.extend(note.map(|note| note + " They are left out."));
    dataset.node_ids = Ids::Texts(ids);
    dataset.labels = Some(Labels::Classes(Categories::sorted(&classes)));
    if words.width() > 0 {
        dataset.node_columns.push(matrix_column(NODE_ATTRIBUTES, Features::Sparse(words)));
    }
    Ok(dataset)
}

/// Tabs part the cells, or spaces in a line without tabs.
fn cells(line: &[u8]) -> impl DoubleEndedIterator<Item = &[u8]> {
    let separator = if line.contains(&b'\t') { b'\t' } else { b' ' };
    let cells = line.split(move |&byte| byte == separator).map(bare);
    cells.filter(move |cell| separator == b'\t' || !cell.is_empty())
}
