//! The JSON, for reading. A file with many clips is nearly all accessors, views and channels, so
//! those go straight into small structs, and only the rest becomes a tree of values.

use std::borrow::Cow;
use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;

use crate::clip::{Interpolation, Property};
use crate::error::{Error, Result, bail};
use crate::formats::gltf::PATHS;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Accessor<'a> {
    pub buffer_view: Option<usize>,
    #[serde(default)]
    pub byte_offset: usize,
    pub component_type: gltf::json::validation::Checked<gltf::json::accessor::GenericComponentType>,
    #[serde(default)]
    pub normalized: bool,
    pub count: usize,
    #[serde(rename = "type", borrow)]
    pub kind: Cow<'a, str>,
    pub sparse: Option<Box<gltf::json::accessor::sparse::Sparse>>,
}

#[derive(Deserialize, Default)]
#[serde(rename_all = "camelCase", default)]
pub(super) struct View {
    pub buffer: usize,
    pub byte_offset: usize,
    pub byte_length: usize,
    pub byte_stride: usize,
    pub extensions: Option<Box<Value>>,
}

#[derive(Deserialize, Default)]
#[serde(default)]
pub(super) struct Animation<'a> {
    pub name: Option<String>,
    #[serde(borrow)]
    pub channels: Vec<Channel<'a>>,
    #[serde(borrow)]
    pub samplers: Vec<Sampler<'a>>,
    pub extras: Value,
}

#[derive(Deserialize, Default)]
#[serde(default)]
pub(super) struct Channel<'a> {
    pub sampler: Option<usize>,
    #[serde(borrow)]
    target: Target<'a>,
}

#[derive(Deserialize, Default)]
#[serde(default)]
struct Target<'a> {
    node: Option<usize>,
    #[serde(borrow)]
    path: Cow<'a, str>,
}

#[derive(Deserialize, Default)]
#[serde(default)]
pub(super) struct Sampler<'a> {
    pub input: Option<usize>,
    pub output: Option<usize>,
    #[serde(borrow)]
    interpolation: Cow<'a, str>,
}

impl Channel<'_> {
    /// The node and property that it drives, if it is one that Sinew plays.
    pub fn target(&self) -> Option<(usize, Property)> {
        Some((self.target.node?, PATHS.iter().find(|(_, path)| self.target.path == *path)?.0))
    }
}

impl Sampler<'_> {
    pub fn interpolation(&self) -> Interpolation {
        match &*self.interpolation {
            "STEP" => Interpolation::Step,
            "CUBICSPLINE" => Interpolation::Cubic,
            _ => Interpolation::Linear,
        }
    }
}

#[derive(Default)]
pub(super) struct Tables<'a> {
    pub accessors: Vec<Accessor<'a>>,
    pub views: Vec<View>,
    pub animations: Vec<Animation<'a>>,
}

/// An array, or the place in it that is wrong.
fn table<'a, T: Deserialize<'a>>(name: &str, raw: &'a RawValue) -> Result<Vec<T>> {
    serde_json::from_str::<Option<_>>(raw.get()).map(Option::unwrap_or_default).map_err(|error| {
        let items: Vec<&RawValue> = serde_json::from_str(raw.get()).unwrap_or_default();
        let place = items.iter().position(|item| serde_json::from_str::<T>(item.get()).is_err());
        let cause = error.to_string();
        Error::new(cause.rsplit_once(" at line").map_or(&*cause, |parts| parts.0))
            .at(place.map_or(name.into(), |at| format!("{name}[{at}]")))
    })
}

/// The tables, and all the rest.
pub(super) fn parse(text: &str) -> Result<(Tables<'_>, Value)> {
    let fault = |error: serde_json::Error| match error.is_eof() {
        true => Error::new("the file is truncated: its JSON ends early"),
        false => Error::new(format!("this is not a glTF: {error}")),
    };
    let (top, mut tables, mut json): (BTreeMap<String, &RawValue>, _, _) =
        (serde_json::from_str(text).map_err(fault)?, Tables::default(), Value::Null);
    let asset: Value =
        top.get("asset").map_or(Ok(Value::Null), |raw| serde_json::from_str(raw.get())).map_err(fault)?;
    match asset["version"].as_str() {
        Some(version) if version.starts_with('2') => {}
        Some(version) => bail!("this is glTF {version}; only version 2 is read"),
        None => bail!("this is not a glTF: it has no asset version"),
    }
    for (name, raw) in top {
        match name.as_str() {
            "accessors" => tables.accessors = table(&name, raw)?,
            "bufferViews" => tables.views = table(&name, raw)?,
            "animations" => tables.animations = table(&name, raw)?,
            _ => json[&name] = serde_json::from_str(raw.get()).map_err(|error| fault(error).at(&name))?,
        }
    }
    Ok((tables, json))
}
