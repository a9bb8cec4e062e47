/// A result whose error is this crate's.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a model could not be trained, opened or used.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A setting is out of range, or the data does not suit the model.
    #[error("{0}")]
    Unsuitable(String),
    /// A model file or checkpoint is damaged, foreign or too new.
    #[error("{0}")]
    File(String),
    /// Training or inference produced a NaN or an infinity.
    #[error(
        "{0} is not finite; look for huge feature values, or lower `learning_rate` with --config"
    )]
    NotFinite(String),
}

/// Refuses a setting that is outside its range, which a NaN always is.
pub(crate) fn require<T: PartialOrd + std::fmt::Display>(
    name: &str,
    value: T,
    range: std::ops::RangeInclusive<T>,
) -> Result<()> {
    if range.contains(&value) {
        return Ok(());
    }
    let (low, high) = range.into_inner();
    Err(Error::Unsuitable(format!("`{name}` must be from {low} to {high}, not {value}")))
}
