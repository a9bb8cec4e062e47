//! A pickle's instructions, followed only as far as recording what they would build.
//!
//! Objects live in one list and name each other by position. So sharing copies nothing, and
//! neither cycles nor depth cause recursion.

use std::collections::HashMap;

use crate::arrays::Outcome;

/// Each instruction can cost about 50 bytes. Arrays of any size take only a few.
const MAX_INSTRUCTIONS: usize = 10_000_000;

pub(super) type Id = u32;

pub(super) enum Object<'a> {
    None,
    Integer(i64),
    Float,
    /// Bytes, or a string in UTF-8.
    Bytes(&'a [u8]),
    /// A list, tuple or set.
    List(Vec<Id>),
    /// Keys and values in turn.
    Dict(Vec<Id>),
    /// A class or function, without its module, since NumPy and SciPy keep renaming theirs.
    Name(&'a [u8]),
    Call(Box<Call>),
}

/// A call that is never made.
pub(super) struct Call {
    pub callee: Id,
    pub arguments: Id,
    pub state: Option<Id>,
    /// What was added to the result, as to a list or a dict.
    pub items: Vec<Id>,
}

/// All objects, and the one that the pickle stands for.
pub(super) fn record(bytes: &[u8]) -> Outcome<(Vec<Object<'_>>, Id)> {
    let mut machine = Machine { rest: bytes, ..Machine::default() };
    for _ in 0..MAX_INSTRUCTIONS {
        let at = bytes.len() - machine.rest.len();
        let broken =
            || format!("it is not a whole pickle of protocol 2 to 5: reading stops at byte {at}");
        if machine.rest.starts_with(b".") {
            return Ok((machine.objects, machine.stack.pop().ok_or_else(broken)?));
        }
        machine.step().ok_or_else(broken)?;
    }
    Err(format!("the pickle has over {MAX_INSTRUCTIONS} instructions, which is the limit"))
}

#[derive(Default)]
struct Machine<'a> {
    rest: &'a [u8],
    objects: Vec<Object<'a>>,
    stack: Vec<Id>,
    marks: Vec<usize>,
    memo: HashMap<u64, Id>,
}

impl<'a> Machine<'a> {
    /// Python's `pickletools` describes each instruction.
    fn step(&mut self) -> Option<()> {
        let code = self.take(1)?[0];
        let object = match code {
            b'N' => Object::None,
            0x88 | 0x89 => Object::Integer((code == 0x88).into()),
            b'K' => Object::Integer(self.unsigned(1)? as i64),
            b'M' => Object::Integer(self.unsigned(2)? as i64),
            b'J' => Object::Integer((self.unsigned(4)? as i32).into()),
            0x8a => long(self.counted(1)?),
            b'G' => self.take(8).map(|_| Object::Float)?,
            b'U' | b'C' | 0x8c => Object::Bytes(self.counted(1)?),
            b'T' | b'B' | b'X' => Object::Bytes(self.counted(4)?),
            0x8d | 0x8e | 0x96 => Object::Bytes(self.counted(8)?),
            b')' | b']' | 0x8f => Object::List(Vec::new()),
            b't' | 0x91 => Object::List(self.since_mark()?),
            0x85..=0x87 => Object::List(self.last(usize::from(code - 0x84))?),
            b'}' => Object::Dict(Vec::new()),
            b'c' => Object::Name(self.line().and_then(|_| self.line())?),
            0x93 => {
                let name = self.last(2)?[1];
                let Object::Bytes(name) = self.objects[name as usize] else { return None };
                Object::Name(name)
            }
            b'R' | 0x81 => {
                let (arguments, callee) = (self.stack.pop()?, self.stack.pop()?);
                Object::Call(Box::new(Call { callee, arguments, state: None, items: Vec::new() }))
            }
            _ => return self.arrange(code),
        };
        self.stack.push(self.objects.len() as Id);
        self.objects.push(object);
        Some(())
    }

    /// The instructions that make no new object.
    fn arrange(&mut self, code: u8) -> Option<()> {
        match code {
            0x80 => _ = self.take(1)?,
            0x95 => _ = self.take(8)?,
            0x98 => {}
            b'(' => self.marks.push(self.stack.len()),
            b'0' => _ = self.stack.pop()?,
            b'1' => _ = self.since_mark()?,
            b'q' | b'r' | 0x94 => {
                let key = match code {
                    0x94 => self.memo.len() as u64,
                    _ => self.unsigned(if code == b'q' { 1 } else { 4 })?,
                };
                self.memo.insert(key, *self.stack.last()?);
            }
            b'h' | b'j' => {
                let key = self.unsigned(if code == b'h' { 1 } else { 4 })?;
                self.stack.push(*self.memo.get(&key)?);
            }
            b'a' | b's' | b'e' | b'u' | 0x90 => {
                let added = match code {
                    b'a' => self.last(1)?,
                    b's' => self.last(2)?,
                    _ => self.since_mark()?,
                };
                match self.top()? {
                    Object::List(items) | Object::Dict(items) => items.extend(added),
                    Object::Call(call) => call.items.extend(added),
                    _ => return None,
                }
            }
            b'b' => {
                let state = self.stack.pop()?;
                let Object::Call(call) = self.top()? else { return None };
                call.state = Some(state);
            }
            _ => return None,
        }
        Some(())
    }

    fn take(&mut self, count: usize) -> Option<&'a [u8]> {
        self.rest.split_off(..count)
    }

    fn unsigned(&mut self, size: usize) -> Option<u64> {
        Some(self.take(size)?.iter().rev().fold(0, |sum, &byte| sum << 8 | u64::from(byte)))
    }

    /// Bytes after their count, which itself takes `size` bytes.
    fn counted(&mut self, size: usize) -> Option<&'a [u8]> {
        let count = self.unsigned(size)?;
        self.take(count.try_into().ok()?)
    }

    fn line(&mut self) -> Option<&'a [u8]> {
        self.take(memchr::memchr(b'\n', self.rest)? + 1).map(<[u8]>::trim_ascii_end)
    }

    fn top(&mut self) -> Option<&mut Object<'a>> {
        self.objects.get_mut(*self.stack.last()? as usize)
    }

    fn last(&mut self, count: usize) -> Option<Vec<Id>> {
        let start = self.stack.len().checked_sub(count)?;
        Some(self.stack.drain(start..).collect())
    }

    fn since_mark(&mut self) -> Option<Vec<Id>> {
        let mark = self.marks.pop()?;
        self.last(self.stack.len().checked_sub(mark)?)
    }
}

/// A two's-complement integer. One past 64 bits is of no more use than a float.
fn long<'a>(bytes: &[u8]) -> Object<'a> {
    let sign = bytes.last().map_or(0, |&byte| i64::from(byte as i8 >> 7));
    match bytes.len() {
        ..=8 => Object::Integer(bytes.iter().rev().fold(sign, |sum, &b| sum << 8 | i64::from(b))),
        _ => Object::Float,
    }
}
