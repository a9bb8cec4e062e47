use std::fmt;
use std::ops::Range;

/// Many short strings in one allocation.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Texts {
    text: String,
    ends: Vec<usize>,
}

impl Texts {
    /// Appends a string.
    #[inline]
    pub fn push(&mut self, text: &str) {
        self.text.push_str(text);
        self.ends.push(self.text.len());
    }

    /// Appends all of `other`'s strings.
    pub fn append(&mut self, other: &Self) {
        let start = self.text.len();
        self.text.push_str(&other.text);
        self.ends.extend(other.ends.iter().map(|end| start + end));
    }

    /// All strings run together.
    pub(crate) fn as_str(&self) -> &str {
        &self.text
    }

    /// The number of strings.
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    /// Whether there are no strings.
    pub fn is_empty(&self) -> bool {
        self.ends.is_empty()
    }

    /// The string at `index`.
    #[inline]
    pub fn get(&self, index: usize) -> &str {
        &self.text[self.range(index)]
    }

    /// Like [`Texts::get`], but it does not load the text to check for character boundaries.
    #[inline]
    pub(crate) fn bytes(&self, index: usize) -> &[u8] {
        &self.text.as_bytes()[self.range(index)]
    }

    #[inline]
    fn range(&self, index: usize) -> Range<usize> {
        index.checked_sub(1).map_or(0, |previous| self.ends[previous])..self.ends[index]
    }

    /// All strings, in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        (0..self.len()).map(|index| self.get(index))
    }
}

impl<S: AsRef<str>> FromIterator<S> for Texts {
    fn from_iter<I: IntoIterator<Item = S>>(strings: I) -> Self {
        let mut texts = Self::default();
        strings.into_iter().for_each(|text| texts.push(text.as_ref()));
        texts
    }
}

/// What the user calls each graph or node.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Ids {
    /// Consecutive numbers that start here.
    From(u32),
    /// A number each.
    Numbers(Vec<u32>),
    /// The user's own text.
    Texts(Texts),
}

impl Ids {
    /// The id of the item at `index`.
    pub fn get(&self, index: usize) -> Id<'_> {
        match self {
            Self::From(first) => Id::Number(u64::from(*first) + index as u64),
            Self::Numbers(numbers) => Id::Number(numbers[index].into()),
            Self::Texts(texts) => Id::Text(texts.get(index)),
        }
    }
}

/// One id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Id<'a> {
    /// A position, or a number from a benchmark's files.
    Number(u64),
    /// The user's own text.
    Text(&'a str),
}

impl fmt::Display for Id<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) => number.fmt(formatter),
            Self::Text(text) => text.fmt(formatter),
        }
    }
}
