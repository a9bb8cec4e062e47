/// A result whose error is this crate's.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Arrays or settings that cannot be analysed. The message names them and the cause.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Error(pub(crate) String);

/// Returns an [`Error`] with a formatted message unless a condition holds.
macro_rules! ensure {
    ($condition:expr, $($message:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::Error(format!($($message)+)));
        }
    };
}
pub(crate) use ensure;

/// Checks that two named arrays have the same number of rows.
pub(crate) fn same_rows((name, rows): (&str, usize), (other, wanted): (&str, usize)) -> Result<()> {
    ensure!(rows == wanted, "`{name}` has {rows} rows, but `{other}` has {wanted}");
    Ok(())
}
