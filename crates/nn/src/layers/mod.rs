mod batch_norm;
mod gin;
mod init;
mod linear;
mod pass;

pub use batch_norm::{BatchNorm, View};
pub use gin::{Gin, GinInput};
pub use init::Init;
pub use linear::Linear;
pub use pass::Pass;
