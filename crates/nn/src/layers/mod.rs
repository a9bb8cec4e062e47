mod alike;
mod batch_norm;
mod gin;
mod init;
mod kinks;
mod linear;
mod pass;

pub use batch_norm::{BatchNorm, View};
pub use gin::{Gin, GinInput};
pub use init::Init;
pub use kinks::Kinks;
pub use linear::Linear;
pub use pass::Pass;
