//! The JSON, for reading. A file with many clips is nearly all accessors, views and channels, so
//! those go straight into small structs, and only the rest becomes a tree of values.

use std::borrow::Cow;
use std::fmt::{self, Formatter};

use serde::de::{DeserializeSeed, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use crate::clip::{Interpolation, Property};
use crate::error::{Error, bail, ensure};
use crate::formats::gltf::{pointer_target, property};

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
    extensions: Option<Box<Value>>,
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
        self.target.node.zip(property(&self.target.path)).or_else(|| pointer_target(self.extensions()?))
    }

    /// Those of its target.
    pub fn extensions(&self) -> Option<&Value> {
        self.target.extensions.as_deref()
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

/// Reads the whole file in one pass, and knows what it was in when that failed.
#[derive(Default)]
struct Reader<'a> {
    tables: Tables<'a>,
    json: Value,
    key: String,
    /// Of the table's item, if `key` is a table's.
    index: Option<usize>,
}

impl<'a> Visitor<'a> for &mut Reader<'a> {
    type Value = ();

    fn expecting(&self, out: &mut Formatter) -> fmt::Result {
        out.write_str("an object")
    }

    fn visit_map<M: MapAccess<'a>>(self, mut map: M) -> Result<(), M::Error> {
        while let Some(key) = map.next_key()? {
            self.key = key;
            match self.key.as_str() {
                "accessors" => map.next_value_seed(Table(&mut self.tables.accessors, &mut self.index))?,
                "bufferViews" => map.next_value_seed(Table(&mut self.tables.views, &mut self.index))?,
                "animations" => map.next_value_seed(Table(&mut self.tables.animations, &mut self.index))?,
                key => self.json[key] = map.next_value()?,
            }
            (self.key, self.index) = Default::default();
        }
        Ok(())
    }
}

/// The items of an array or a null, and the index of the one being read.
struct Table<'t, T>(&'t mut Vec<T>, &'t mut Option<usize>);

impl<'a, T: Deserialize<'a>> DeserializeSeed<'a> for Table<'_, T> {
    type Value = ();

    fn deserialize<D: Deserializer<'a>>(self, from: D) -> Result<(), D::Error> {
        from.deserialize_any(self)
    }
}

impl<'a, T: Deserialize<'a>> Visitor<'a> for Table<'_, T> {
    type Value = ();

    fn expecting(&self, out: &mut Formatter) -> fmt::Result {
        out.write_str("an array")
    }

    fn visit_unit<E>(self) -> Result<(), E> {
        Ok(())
    }

    fn visit_seq<S: SeqAccess<'a>>(self, mut items: S) -> Result<(), S::Error> {
        self.0.clear();
        *self.1 = Some(0);
        while let Some(item) = items.next_element()? {
            self.0.push(item);
            *self.1 = Some(self.0.len());
        }
        self.0.shrink_to_fit();
        Ok(())
    }
}

/// Makes every number with no fraction an integer: to glTF, `3.0` and `3e0` are the integer 3.
pub(super) fn make_whole(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(make_whole),
        Value::Object(items) => items.values_mut().for_each(make_whole),
        Value::Number(number) if number.is_f64() => {
            let whole = number.as_f64().filter(|number| number.fract() == 0.0 && (0.0..1e15).contains(number));
            whole.into_iter().for_each(|whole| *number = (whole as u64).into());
        }
        _ => {}
    }
}

/// `text` with its whole numbers written as integers, if that is any different. The tables cannot read them otherwise.
pub(super) fn respelled(text: &str) -> Option<String> {
    let original: Value = serde_json::from_str(text).ok()?;
    let mut json = original.clone();
    make_whole(&mut json);
    (json != original).then(|| json.to_string())
}

/// The tables, and all the rest.
pub(super) fn parse(text: &str) -> crate::error::Result<(Tables<'_>, Value)> {
    let (mut reader, mut from) = (Reader::default(), serde_json::Deserializer::from_str(text));
    let Err(error) = from.deserialize_map(&mut reader).and_then(|()| from.end()) else {
        make_whole(&mut reader.json);
        return ensure_version(&reader.json["asset"]).map(|()| (reader.tables, reader.json));
    };
    ensure!(!error.is_eof(), "the file is truncated: its JSON ends early");
    ensure!(error.is_data() && !reader.key.is_empty(), "this is not a glTF: {error}");
    // An old version's tables have another shape, and its number says more than that does.
    if let Ok(whole) = serde_json::from_str::<Value>(text) {
        ensure_version(&whole["asset"])?;
    }
    let (cause, key) = (error.to_string(), reader.key);
    let cause = Error::new(cause.rsplit_once(" at line").map_or(&*cause, |parts| parts.0));
    Err(cause.at(reader.index.map_or(key.clone(), |at| format!("{key}[{at}]"))))
}

fn ensure_version(asset: &Value) -> crate::error::Result<()> {
    match asset["version"].as_str() {
        Some(version) if version.starts_with('2') => Ok(()),
        Some(version) => bail!("this is glTF {version}; only version 2 is read"),
        None => bail!("this is not a glTF: it has no asset version"),
    }
}
