//! From flags to the library's jobs.

use std::path::PathBuf;
use std::time::Duration;

use crate::data::fetch::FetchOptions;
use crate::data::generate::GenerateOptions;
use crate::data::{Level, write};
use crate::models::Architecture;
use crate::{
    EmbedJob, Error, GenerateJob, InspectJob, InspectSettings, Method, ReadOptions, Recipe, Result,
    Settings, Subject, read_config, read_settings,
};

use serde_json::json;

use super::flags;

impl flags::Demo {
    pub fn folder(&self) -> Result<PathBuf> {
        let temporary = || tempfile::Builder::new().prefix("glassgraph-demo-").tempdir();
        let folder =
            self.output.clone().map_or_else(|| temporary().map(|folder| folder.keep()), Ok);
        folder.map_err(|cause| Error::Failed(format!("cannot make a temporary folder: {cause}")))
    }
}

impl flags::Embed {
    pub fn job(self) -> Result<EmbedJob> {
        let recipe = match &self.model {
            Some(model) => Recipe::Saved(model.clone()),
            None => Recipe::Train { settings: self.settings()?, resume: self.training.resume },
        };
        Ok(EmbedJob {
            data: self.data,
            read: self.read.options(),
            recipe,
            level: self.level.map(|level| match level {
                flags::Level::Graph => Level::Graph,
                flags::Level::Node => Level::Node,
            }),
            device: self.compute.device.parse()?,
            output: self.output.output,
            format: self.format.into(),
            force: self.output.force,
            report: !self.output.no_report,
            colour_by: self.colour_by,
            memory_gb: self.training.memory,
        })
    }

    fn settings(&self) -> Result<Settings> {
        let method = self.method.map(|method| match method {
            flags::Method::Ingenious => Method::Ingenious,
            flags::Method::Gsat => Method::Gsat,
            flags::Method::Adgcl => Method::AdGcl,
            flags::Method::Mega => Method::Mega,
        });
        let gates = self.feature_gates.then_some(true);
        let mut recipe = json!({"method": method, "preset": self.preset, "feature_gates": gates});
        recipe.as_object_mut().expect("it is an object").retain(|_, value| !value.is_null());
        let mut settings = read_settings(self.training.config.as_deref(), &[recipe])?;
        settings.seed = self.training.seed.unwrap_or(settings.seed);
        settings.memory_gb = self.training.memory.unwrap_or(settings.memory_gb);
        settings.epochs = self.epochs.unwrap_or(settings.epochs);
        settings.dim = self.dim.map_or(settings.dim, usize::from);
        settings.keep.end = self.keep.unwrap_or(settings.keep.end);
        Ok(settings)
    }
}

impl flags::Inspect {
    pub fn job(self) -> Result<InspectJob> {
        let config = self.training.config.as_deref().map(read_config).transpose()?;
        let mut settings: InspectSettings = config.unwrap_or_default();
        settings.seed = self.training.seed.unwrap_or(settings.seed);
        settings.memory_gb = self.training.memory.unwrap_or(settings.memory_gb);
        settings.device = self.compute.device.parse()?;
        settings.seeds = self.seeds.unwrap_or(settings.seeds);
        settings.depths = self.depths.unwrap_or(settings.depths);
        settings.widths = self.widths.unwrap_or(settings.widths);
        settings.layers = self.layers.unwrap_or(settings.layers);
        settings.snapshots = self.snapshots.unwrap_or(settings.snapshots);
        let model = &mut settings.model;
        model.width = self.width.unwrap_or(model.width);
        model.epochs = self.epochs.unwrap_or(model.epochs);
        model.architecture = self.architecture.map_or(model.architecture, |chosen| match chosen {
            flags::Architecture::Gcn => Architecture::Gcn,
            flags::Architecture::Gin => Architecture::Gin,
            flags::Architecture::Sage => Architecture::Sage,
        });
        let (data, read) = (self.data.unwrap_or_default(), self.read.options());
        let subject = match (self.activations, self.model) {
            (Some(file), _) => Subject::Activations(file),
            (None, Some(model)) => Subject::Saved { data, read, model },
            (None, None) => Subject::Sweep { data, read, resume: self.training.resume },
        };
        let flags::Output { output, force, no_report } = self.output;
        Ok(InspectJob { subject, settings, output, force, report: !no_report })
    }
}

impl flags::Read {
    pub fn options(self) -> ReadOptions {
        let Self {
            nodes, graphs, id, smiles, label, source, target, weight, graph_id, split, ..
        } = self;
        ReadOptions {
            nodes,
            graphs,
            id,
            smiles,
            label,
            source,
            target,
            weight,
            graph_id,
            split,
            features: self.features,
            ignore: self.ignore,
            directed: (self.directed || self.undirected).then_some(self.directed),
        }
    }
}

impl flags::Generate {
    pub fn job(self) -> GenerateJob {
        let Self { name, output, size, seed, bias, published, force } = self;
        GenerateJob {
            name,
            options: GenerateOptions { size, seed, bias, published },
            output,
            force,
        }
    }
}

impl flags::Fetch {
    pub fn options(&self) -> FetchOptions {
        let timeout = Duration::from_secs(self.timeout.into());
        FetchOptions {
            cache: self.cache.clone(),
            mirror: self.mirror.clone(),
            timeout,
            ..Default::default()
        }
    }
}

impl From<flags::Format> for write::Format {
    fn from(format: flags::Format) -> Self {
        match format {
            flags::Format::Csv => Self::Csv,
            flags::Format::Parquet => Self::Parquet,
        }
    }
}
