//! Lists of small whole numbers as text, a third the size of their JSON.

use serde::Serialize;

const BASE: usize = 30;
/// The zero of a digit that has more after it, and of a number's last. JSON escapes none of them.
const ZEROS: [u8; 2] = [b'=', b']'];

/// Each number's digits, the lowest first. `unpack` in `web/src/embedding/data.ts` reads them.
#[derive(Debug, Default, Serialize)]
pub(crate) struct Packed(String);

impl FromIterator<usize> for Packed {
    fn from_iter<I: IntoIterator<Item = usize>>(numbers: I) -> Self {
        let mut text = String::new();
        for mut number in numbers {
            while number >= BASE {
                text.push((ZEROS[0] + (number % BASE) as u8).into());
                number /= BASE;
            }
            text.push((ZEROS[1] + number as u8).into());
        }
        Self(text)
    }
}
