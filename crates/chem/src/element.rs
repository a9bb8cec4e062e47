use std::fmt;

/// A chemical element, or the wildcard `*`. Elements sort by atomic number and print as symbols.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Element(u8);

const SYMBOLS: [&str; 119] = [
    "*", "H", "He", "Li", "Be", "B", "C", "N", "O", "F", "Ne", "Na", "Mg", "Al", "Si", "P", "S",
    "Cl", "Ar", "K", "Ca", "Sc", "Ti", "V", "Cr", "Mn", "Fe", "Co", "Ni", "Cu", "Zn", "Ga", "Ge",
    "As", "Se", "Br", "Kr", "Rb", "Sr", "Y", "Zr", "Nb", "Mo", "Tc", "Ru", "Rh", "Pd", "Ag", "Cd",
    "In", "Sn", "Sb", "Te", "I", "Xe", "Cs", "Ba", "La", "Ce", "Pr", "Nd", "Pm", "Sm", "Eu", "Gd",
    "Tb", "Dy", "Ho", "Er", "Tm", "Yb", "Lu", "Hf", "Ta", "W", "Re", "Os", "Ir", "Pt", "Au", "Hg",
    "Tl", "Pb", "Bi", "Po", "At", "Rn", "Fr", "Ra", "Ac", "Th", "Pa", "U", "Np", "Pu", "Am", "Cm",
    "Bk", "Cf", "Es", "Fm", "Md", "No", "Lr", "Rf", "Db", "Sg", "Bh", "Hs", "Mt", "Ds", "Rg", "Cn",
    "Nh", "Fl", "Mc", "Lv", "Ts", "Og",
];

impl Element {
    pub(crate) const WILDCARD: Self = Self(0);
    pub(crate) const H: Self = Self(1);
    pub(crate) const B: Self = Self(5);
    pub(crate) const C: Self = Self(6);
    pub(crate) const N: Self = Self(7);
    pub(crate) const O: Self = Self(8);
    pub(crate) const F: Self = Self(9);
    pub(crate) const P: Self = Self(15);
    pub(crate) const S: Self = Self(16);
    pub(crate) const CL: Self = Self(17);
    pub(crate) const AS: Self = Self(33);
    pub(crate) const SE: Self = Self(34);
    pub(crate) const BR: Self = Self(35);
    pub(crate) const TE: Self = Self(52);
    pub(crate) const I: Self = Self(53);

    /// The atomic number; 0 for the wildcard.
    pub fn number(self) -> u8 {
        self.0
    }

    /// The element with this symbol, in any letter case.
    pub(crate) fn from_symbol(symbol: &[u8]) -> Option<Self> {
        let found = SYMBOLS.iter().position(|known| known.as_bytes().eq_ignore_ascii_case(symbol));
        found.map(|number| Self(number as u8))
    }

    /// The element that has as many electrons as this one has at `charge`: C for N⁺.
    pub(crate) fn isoelectronic(self, charge: i8) -> Self {
        Self((i32::from(self.0) - i32::from(charge)).clamp(0, 118) as u8)
    }

    /// The valences up to which hydrogens are implied, ascending. Transition metals have none.
    pub(crate) fn valences(self) -> &'static [i32] {
        match self.0 {
            2 | 10 | 18 | 36 | 86 => &[0],
            1 | 3 | 9 | 11 | 17 | 19 | 35 | 37 | 55 | 87 => &[1],
            4 | 8 | 12 | 20 | 38 | 56 | 88 => &[2],
            5 | 7 | 13 | 31 | 49 => &[3],
            6 | 14 | 32 => &[4],
            15 | 33 | 51 | 83 => &[3, 5],
            16 | 34 | 52 | 84 => &[2, 4, 6],
            50 | 82 => &[2, 4],
            53 | 85 => &[1, 3, 5],
            54 => &[0, 2, 4, 6],
            _ => &[],
        }
    }

    /// Whether it may have more bonds than [`Element::valences`] lists.
    pub(crate) fn takes_any_valence(self) -> bool {
        self.valences().is_empty() || matches!(self.0, 3 | 11 | 12 | 19 | 20 | 37 | 38 | 56 | 88)
    }

    /// Valence electrons, with RDKit's counts for the d and f blocks.
    pub(crate) fn outer_electrons(self) -> i32 {
        let before = match self.0 {
            0..=2 => 0,
            3..=10 => 2,
            11..=18 => 10,
            19..=29 => 18,
            30..=36 => 28,
            37..=47 => 36,
            48..=54 => 46,
            55..=58 => 54,
            59..=71 => 56,
            72..=79 => 68,
            80..=86 => 78,
            87..=90 => 86,
            91..=103 => 88,
            _ => return 2,
        };
        i32::from(self.0) - before
    }

    pub(crate) fn is_metal(self) -> bool {
        !matches!(self.0, 0..=2 | 5..=10 | 14..=18 | 33..=36 | 52..=54 | 85 | 86)
    }

    /// Whether it stands right of `other` in the periodic table, or above it.
    pub(crate) fn is_more_electronegative_than(self, other: Self) -> bool {
        (self.outer_electrons(), other.0) > (other.outer_electrons(), self.0)
    }
}

impl fmt::Display for Element {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(SYMBOLS[usize::from(self.0)])
    }
}
