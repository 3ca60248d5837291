//! Draco and meshopt. They are unpacked only to be read: a save keeps the packed bytes.

use std::collections::HashMap;

use draco_core::{DecodeLimits, DecoderBuffer, MeshDecoder};
use meshoptimizer_rs::Workspace;
use meshoptimizer_rs::codec::{self, BufferView, Filter, Mode};
use serde_json::Value;

use super::File;
use crate::error::{Error, Result, bail, ensure};
use crate::formats::gltf::{DRACO, index, list, meshopt};

/// The most bytes that are unpacked from one file.
const MAX_BYTES: usize = 2 << 30;
/// Meshopt packs no tighter than about half this, whatever the data.
const MAX_RATIO: usize = 2048;

#[derive(Default)]
pub(super) struct Unpacked {
    /// By buffer view.
    pub views: HashMap<usize, Vec<u8>>,
    /// The numbers of an accessor, not yet normalised.
    pub accessors: HashMap<usize, Vec<f64>>,
    bytes: usize,
}

impl Unpacked {
    fn make_room(&mut self, bytes: usize) -> Result<()> {
        self.bytes = self.bytes.saturating_add(bytes);
        ensure!(self.bytes <= MAX_BYTES, LimitExceeded: "unpacked, it would pass the limit of {} GiB", MAX_BYTES >> 30);
        Ok(())
    }
}

pub(super) fn unpack(file: &File) -> Result<Unpacked> {
    let mut unpacked = Unpacked::default();
    for (at, packed) in file.tables.views.iter().map(|view| meshopt(view.extensions.as_deref()?)).enumerate() {
        if let Some(packed) = packed {
            let bytes =
                unpack_view(file, packed, &mut unpacked).map_err(|error| error.at(format!("bufferViews[{at}]")))?;
            unpacked.views.insert(at, bytes);
        }
    }
    for (mesh, raw) in list(&file.json["meshes"]).iter().enumerate() {
        for (number, primitive) in
            list(&raw["primitives"]).iter().enumerate().filter(|(_, p)| p["extensions"][DRACO].is_object())
        {
            unpack_primitive(file, primitive, &mut unpacked)
                .map_err(|error| error.at(format!("meshes[{mesh}], primitive {number}")))?;
        }
    }
    Ok(unpacked)
}

fn unpack_view(file: &File, packed: &Value, unpacked: &mut Unpacked) -> Result<Vec<u8>> {
    let [buffer, start, length, count, stride] =
        ["buffer", "byteOffset", "byteLength", "count", "byteStride"].map(|key| index(&packed[key]).unwrap_or(0));
    let Some(source) =
        file.buffers.get(buffer).and_then(|buffer| buffer.as_ref()?.get(start..start.checked_add(length)?))
    else {
        bail!("its meshopt data reaches past the end of its buffer");
    };
    let size = count.saturating_mul(stride);
    ensure!(
        size / MAX_RATIO <= source.len(),
        "its {count} rows cannot come from {} bytes of meshopt data",
        source.len()
    );
    unpacked.make_room(size)?;
    let (filter, mut workspace) = (packed["filter"].as_str().unwrap_or("NONE"), Workspace::default());
    let mut decode = || {
        let mode = Mode::parse(packed["mode"].as_str().unwrap_or_default())?;
        // The crate's own check of a view knows only the older extension, with no version 1 and no colours.
        if mode != Mode::Attributes {
            return BufferView::new(mode, Filter::parse(filter)?, count, stride)?.decode(source, &mut workspace);
        }
        let mut bytes = codec::decode_vertex_buffer(count, stride, source, &mut workspace)?;
        match filter {
            "OCTAHEDRAL" => codec::decode_filter_oct(&mut bytes, count, stride, &mut workspace)?,
            "QUATERNION" => codec::decode_filter_quat(&mut bytes, count, stride, &mut workspace)?,
            "EXPONENTIAL" => codec::decode_filter_exp(&mut bytes, count, stride, &mut workspace)?,
            "COLOR" => codec::decode_filter_color(&mut bytes, count, stride, &mut workspace)?,
            other => _ = Filter::parse(other)?,
        }
        Ok(bytes)
    };
    decode().map_err(|error: meshoptimizer_rs::Error| Error::new(format!("its meshopt data is damaged: {error}")))
}

fn unpack_primitive(file: &File, primitive: &Value, unpacked: &mut Unpacked) -> Result<()> {
    let packed = &primitive["extensions"][DRACO];
    let count = |accessor: &Value| {
        index(accessor).and_then(|at| file.tables.accessors.get(at)).map_or(0, |accessor| accessor.count)
    };
    let (vertices, corners) = (count(&primitive["attributes"]["POSITION"]), count(&primitive["indices"]));
    let attributes = packed["attributes"].as_object().into_iter().flatten();
    // The glTF says how large the mesh is, so the stream may not claim much more.
    let room = vertices.saturating_mul(32 * attributes.clone().count()).saturating_add(corners.saturating_mul(8));
    unpacked.make_room(room)?;
    let limits = DecodeLimits::default()
        .with_max_faces(corners.max(vertices) as u64 + 64)
        .with_max_decoded_bytes(4 * room as u64 + 4096);
    let bytes =
        file.view(index(&packed["bufferView"]).ok_or_else(|| Error::new("its Draco data has no buffer view"))?)?.0;
    let mut mesh = draco_core::Mesh::new();
    let decoded = MeshDecoder::new().decode(&mut DecoderBuffer::new(bytes).with_limits(limits), &mut mesh);
    decoded.map_err(|error| Error::new(format!("its Draco data is damaged: {error}")))?;
    ensure!(mesh.num_points() <= 4 * vertices, "its Draco data has {} vertices, and not {vertices}", mesh.num_points());
    for (name, id) in attributes {
        let Some(accessor) = index(&primitive["attributes"][name]) else { continue };
        let attribute =
            index(id).and_then(|id| mesh.attribute_by_unique_id(id as u32)).filter(|found| found.num_components() <= 4);
        let attribute = attribute.ok_or_else(|| Error::new(format!("its Draco data lacks {name}")))?;
        let values = attribute.read_f32s(mesh.num_points(), usize::from(attribute.num_components()));
        unpacked.accessors.insert(accessor, values.into_iter().map(f64::from).collect());
    }
    let corners = mesh.faces().iter().flatten().map(|corner| f64::from(corner.0));
    unpacked.accessors.extend(index(&primitive["indices"]).map(|accessor| (accessor, corners.collect())));
    Ok(())
}
