//! All that depends on the `gpu` feature.

use burn::tensor::Device;

/// The back end of every tensor that is not on the CPU. Without the feature there is no such tensor.
#[cfg(feature = "gpu")]
pub(crate) type Backend = burn::backend::Wgpu;
#[cfg(not(feature = "gpu"))]
pub(crate) type Backend = burn::backend::Flex;

/// A GPU that is ready for work.
#[derive(Debug, PartialEq, Eq)]
pub struct Gpu {
    /// Where its tensors live.
    pub device: Device,
    /// Its name and graphics API.
    pub adapter: String,
}

impl Gpu {
    /// Starts the machine's most powerful GPU, which can be done once, or says what to do.
    #[cfg(not(feature = "gpu"))]
    pub fn open() -> Result<Self, String> {
        Err("this build of glassgraph cannot use a GPU; choose the device `cpu`, or build it with \
             `--features gpu`"
            .into())
    }

    /// Starts the machine's most powerful GPU, which can be done once, or says what to do.
    #[cfg(feature = "gpu")]
    pub fn open() -> Result<Self, String> {
        use burn::tensor::wgpu::wgpu::DeviceType;

        /// With this, CubeCL lets a user pick among adapters.
        const CHOICE: &str = "CUBECL_WGPU_DEFAULT_DEVICE";
        const REMEDY: &str = "choose the device `cpu`, or install your GPU's Vulkan driver";
        let opened = Device::wgpu_options().init_with_setup();
        let (device, setup) =
            opened.map_err(|cause| format!("no GPU can be used; {REMEDY} ({cause})"))?;
        let found = setup.adapter.get_info();
        let is_software = found.device_type == DeviceType::Cpu;
        if is_software && std::env::var_os(CHOICE).is_none() {
            return Err(format!(
                "there is no GPU, only `{}`, which imitates one slowly on the CPU; {REMEDY}, or \
                 set {CHOICE}=Cpu to use it all the same",
                found.name
            ));
        }
        let kind = if is_software { "software " } else { "" };
        Ok(Self { device, adapter: format!("{} through {kind}{:?}", found.name, found.backend) })
    }
}
