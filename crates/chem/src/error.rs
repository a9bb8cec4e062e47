use crate::Element;
use crate::limits::{MAX_ATOMS, MAX_DEGREE};

pub(crate) type Result<T> = std::result::Result<T, Error>;

/// Why text is not a molecule. An `atom` is an [`Atom::position`](crate::Atom::position).
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "each message is its variant's description")]
pub enum Error {
    #[error("the molecule is empty")]
    Empty,
    #[error("not SMILES: {problem} at character {character}")]
    Smiles { character: usize, problem: String },
    #[error("{problem}, on line {line} of the record")]
    Molfile { line: usize, problem: String },
    #[error("atoms {0} and {1} are bonded twice")]
    RepeatedBond(u32, u32),
    #[error("atom {atom} is bonded to itself")]
    SelfBond { atom: u32 },
    #[error("atom {atom} ({element}, charge {charge}) cannot have a valence of {valence}")]
    Valence { atom: u32, element: Element, charge: i8, valence: i32 },
    #[error("atom {atom} is written as aromatic but is in no ring")]
    AromaticChain { atom: u32 },
    #[error(
        "the aromatic ring at atom {atom} has no Kekulé form; it may lack a charge, or a hydrogen as in [nH]"
    )]
    NoKekuleForm { atom: u32 },
    #[error("it has more than {MAX_ATOMS} atoms, the limit")]
    TooManyAtoms,
    #[error("atom {atom} has more than {MAX_DEGREE} neighbours, the limit")]
    TooManyNeighbours { atom: u32 },
    #[error("its conjugated rings are too many or too entangled to analyse")]
    TooEntangled,
}
