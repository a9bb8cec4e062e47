//! Numbers distinct strings in order of first appearance, fast enough for millions of node ids.
//!
//! A large table's look-ups are all cache misses. They are made in groups, a step at a time, so
//! that the misses overlap; a general hash map would wait for each in turn.

use std::hash::BuildHasher;
use std::hint::black_box;
use std::ops::Range;

use foldhash::fast::RandomState;
use rayon::prelude::*;

use crate::Texts;

/// The code of a blank or unknown string.
pub(crate) const ABSENT: u32 = u32::MAX;

const GROUP: usize = 64;
const ROWS_PER_TASK: usize = 64 * GROUP;
/// Strings that are new in a round are added by one thread, after the others were looked up.
const ROWS_PER_ROUND: usize = 32 * ROWS_PER_TASK;
/// A string this short is its own key, so a match needs no look at the text.
const INLINE_BYTES: usize = 11;
const SMALL_DIGITS: usize = 7;

#[derive(Clone, Copy, Default, PartialEq)]
struct Slot {
    head: u64,
    /// Its low byte is the length, up to `INLINE_BYTES + 1`; so it is 0 only in a free slot.
    tail: u32,
    code: u32,
}

impl Slot {
    fn code(self) -> u32 {
        if self.tail == 0 { ABSENT } else { self.code }
    }
}

pub(crate) struct Dictionary {
    pub(crate) names: Texts,
    /// Linear probing; a power of two, and at most two thirds full.
    slots: Vec<Slot>,
    hashed: usize,
    hasher: RandomState,
    /// For each plain number below its length, its code plus 1, or 0. They need no hashing, and
    /// zeroed memory costs nothing until it is used.
    numbered: Vec<u32>,
}

impl Default for Dictionary {
    fn default() -> Self {
        Self {
            names: Texts::default(),
            slots: vec![Slot::default(); 16],
            hashed: 0,
            hasher: RandomState::default(),
            numbered: Vec::new(),
        }
    }
}

impl Dictionary {
    /// For a table of this many rows or more, whose cells may well be plain numbers.
    pub(crate) fn for_rows(rows: usize) -> Self {
        let numbers = if rows < ROWS_PER_TASK { 0 } else { 10_usize.pow(SMALL_DIGITS as u32) };
        Self { numbered: vec![0; numbers], ..Self::default() }
    }

    pub(crate) fn len(&self) -> usize {
        self.names.len()
    }

    /// Appends the codes of each row's cells, adding new strings. A row with a blank cell adds
    /// none, and is all [`ABSENT`]. Stops early once there are over `limit` strings.
    pub(crate) fn add_rows<const N: usize>(
        &mut self,
        columns: [&Texts; N],
        codes: &mut Vec<[u32; N]>,
        limit: usize,
    ) {
        for start in (0..columns[0].len()).step_by(ROWS_PER_ROUND) {
            let first = codes.len();
            codes.resize(first + ROWS_PER_ROUND.min(columns[0].len() - start), [ABSENT; N]);
            self.look_up(columns, start, &mut codes[first..]);
            for (row, found) in (start..).zip(&mut codes[first..]) {
                if found.contains(&ABSENT) {
                    let cells = columns.map(|column| column.get(row));
                    *found = if cells.contains(&"") {
                        [ABSENT; N]
                    } else {
                        cells.map(|cell| self.add(cell))
                    };
                }
            }
            if self.len() > limit {
                return;
            }
        }
    }

    /// The code of each cell, or [`ABSENT`].
    pub(crate) fn find_all(&self, column: &Texts) -> Vec<u32> {
        let mut codes = vec![[ABSENT]; column.len()];
        self.look_up([column], 0, &mut codes);
        codes.into_flattened()
    }

    /// The code of a string that is not blank, which is added if it is new.
    pub(crate) fn add(&mut self, text: &str) -> u32 {
        let small = small_number(text.as_bytes()).filter(|&number| number < self.numbered.len());
        if let Some(code) = small.map(|number| &mut self.numbered[number]) {
            if *code == 0 {
                self.names.push(text);
                *code = self.names.len() as u32;
            }
            return *code - 1;
        }
        let key = self.key(text.as_bytes());
        let at = self.probe(key, self.home(key), |code| self.names.get(code as usize) == text);
        if self.slots[at].tail != 0 {
            return self.slots[at].code;
        }
        let code = self.len() as u32;
        self.slots[at] = Slot { code, ..key };
        self.names.push(text);
        self.hashed += 1;
        if self.hashed * 3 > self.slots.len() * 2 {
            let larger = vec![Slot::default(); self.slots.len() * 2];
            for slot in
                std::mem::replace(&mut self.slots, larger).into_iter().filter(|slot| slot.tail != 0)
            {
                let at = self.probe(Slot::default(), self.home(slot), |_| false);
                self.slots[at] = slot;
            }
        }
        code
    }

    fn look_up<const N: usize>(&self, columns: [&Texts; N], start: usize, codes: &mut [[u32; N]]) {
        codes.par_chunks_mut(ROWS_PER_TASK).enumerate().for_each(|(task, codes)| {
            for (group, codes) in codes.chunks_mut(GROUP).enumerate() {
                let first = start + task * ROWS_PER_TASK + group * GROUP;
                for (at, column) in columns.iter().enumerate() {
                    let found = self.look_up_group(column, first..first + codes.len());
                    codes.iter_mut().zip(found).for_each(|(codes, code)| codes[at] = code);
                }
            }
        });
    }

    fn look_up_group(&self, column: &Texts, rows: Range<usize>) -> [u32; GROUP] {
        let (mut codes, mut numbers) = ([ABSENT; GROUP], [usize::MAX; GROUP]);
        // Each hashed cell's place in the group, its key and its home.
        let (mut hashed, mut count) = ([(0, Slot::default(), 0); GROUP], 0);
        for (at, row) in rows.clone().enumerate() {
            if let Some(number) =
                small_number(column.bytes(row)).filter(|&number| number < self.numbered.len())
            {
                numbers[at] = number;
            } else {
                let key = self.key(column.bytes(row));
                hashed[count] = (at, key, self.home(key));
                count += 1;
            }
        }
        for (code, number) in codes.iter_mut().zip(numbers) {
            *code = self.numbered.get(number).map_or(ABSENT, |code| code.wrapping_sub(1));
        }

        let hashed = &hashed[..count];
        black_box(hashed.iter().fold(0, |all, &(_, _, home)| all | self.slots[home].tail));
        for &(at, key, home) in hashed {
            codes[at] = self.slots[self.probe(key, home, |_| true)].code();
        }
        if hashed.iter().any(|&(_, key, _)| is_long(key)) {
            let name = |code| if code == ABSENT { &[] } else { self.names.bytes(code as usize) };
            let names = codes.map(name);
            black_box(
                names.iter().fold(0, |all, name| {
                    all | name.first().unwrap_or(&0) | name.last().unwrap_or(&0)
                }),
            );
            for &(at, key, home) in hashed {
                let text = column.bytes(rows.start + at);
                if codes[at] != ABSENT && names[at] != text {
                    // Two long strings have one hash.
                    codes[at] = self.slots[self.probe(key, home, |code| name(code) == text)].code();
                }
            }
        }
        codes
    }

    #[inline]
    fn key(&self, bytes: &[u8]) -> Slot {
        let length = bytes.len();
        let four = |at: usize| {
            u32::from_le_bytes([bytes[at], bytes[at + 1], bytes[at + 2], bytes[at + 3]])
        };
        let join = |low: u32, high: u32| u64::from(low) | u64::from(high) << 32;
        // Overlapping reads cover every byte without a loop.
        let (head, last) = match length {
            0 => (0, 0),
            1..4 => {
                (u32::from_le_bytes([bytes[0], bytes[length / 2], bytes[length - 1], 0]).into(), 0)
            }
            4..8 => (join(four(0), four(length - 4)), 0),
            8..=INLINE_BYTES => (join(four(0), four(4)), four(length - 4) & !0xff),
            _ => (self.hasher.hash_one(bytes), 0),
        };
        Slot { head, tail: last | length.min(INLINE_BYTES + 1) as u32, code: 0 }
    }

    /// The hash's top bits, so that growing the table moves through both copies in order.
    #[inline]
    fn home(&self, key: Slot) -> usize {
        let hash = self.hasher.hash_one((key.head, key.tail)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        (hash >> (64 - self.slots.len().trailing_zeros())) as usize
    }

    /// The slot that holds the key, or the free one that would.
    #[inline]
    fn probe(&self, key: Slot, mut at: usize, same_text: impl Fn(u32) -> bool) -> usize {
        loop {
            let slot = self.slots[at];
            let same_key = (slot.head, slot.tail) == (key.head, key.tail);
            if slot.tail == 0 || same_key && (!is_long(key) || same_text(slot.code)) {
                return at;
            }
            at = (at + 1) & (self.slots.len() - 1);
        }
    }
}

fn is_long(key: Slot) -> bool {
    usize::from(key.tail as u8) > INLINE_BYTES
}

/// The value of a number written in the one plain way, so that `007` is not `7`.
#[inline]
fn small_number(text: &[u8]) -> Option<usize> {
    if !(1..=SMALL_DIGITS).contains(&text.len()) || text[0] == b'0' && text.len() > 1 {
        return None;
    }
    text.iter().try_fold(0, |number, byte| {
        byte.is_ascii_digit().then(|| number * 10 + usize::from(byte - b'0'))
    })
}
