use std::fmt;
use std::str::FromStr;
use std::sync::OnceLock;

use glassgraph_nn::Gpu;

use crate::{Error, Result};

/// Where models compute: the CPU, which is the default, or a GPU that has been found to work. It is
/// no part of a model's file or of a checkpoint.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Device(Option<&'static Gpu>);

impl Device {
    /// The current [`rayon`] pool.
    pub const CPU: Self = Self(None);

    /// The machine's most powerful GPU. If there is none to use, the error says what to do.
    pub fn gpu() -> Result<Self> {
        static GPU: OnceLock<Result<Gpu, String>> = OnceLock::new();
        match GPU.get_or_init(Gpu::open) {
            Ok(gpu) => Ok(Self(Some(gpu))),
            Err(reason) => Err(Error::Unsuitable(reason.clone())),
        }
    }

    /// The name and the graphics API of the GPU, if it is one.
    pub fn adapter(self) -> Option<&'static str> {
        self.0.map(|gpu| gpu.adapter.as_str())
    }

    /// Where Burn keeps its tensors.
    pub(crate) fn tensors(self) -> burn::tensor::Device {
        self.0.map_or_else(burn::tensor::Device::flex, |gpu| gpu.device.clone())
    }
}

/// `cpu` or `gpu`.
impl FromStr for Device {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        match name {
            "cpu" => Ok(Self::CPU),
            "gpu" => Self::gpu(),
            _ => Err(Error::Unsuitable(format!("the device must be `cpu` or `gpu`, not `{name}`"))),
        }
    }
}

impl fmt::Display for Device {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(if self.0.is_some() { "gpu" } else { "cpu" })
    }
}
