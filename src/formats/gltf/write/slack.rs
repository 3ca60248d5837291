//! Cutting the bytes of dropped accessors and views out of the buffer. Exporters often pack many accessors into one
//! view, and may compress it, so a view can lose a part of itself.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use meshoptimizer_rs::Workspace;
use meshoptimizer_rs::codec::{self, VertexEncoding};
use serde_json::{Value, json};

use crate::formats::gltf::references::visit_mut;
use crate::formats::gltf::{DRACO, Written, index, list, meshopt};

/// Every offset stays a multiple of this many bytes, if it was one.
const ALIGNMENT: usize = 4;

fn number(value: &Value) -> usize {
    index(value).unwrap_or(0).min(u32::MAX as usize)
}

/// The bytes of a view, or of its meshopt data, in their buffer.
fn span(owner: &Value) -> Range<usize> {
    number(&owner["byteOffset"])..number(&owner["byteOffset"]) + number(&owner["byteLength"])
}

/// Each view that an accessor uses, with the bytes that it uses in it.
fn spans(json: &Value, accessor: &Value) -> Vec<(usize, Range<usize>)> {
    let size =
        |owner: &Value| [1, 1, 2, 2, 4, 4, 4].get(number(&owner["componentType"]).wrapping_sub(5120)).map_or(4, |s| *s);
    let kind = accessor["type"].as_str().unwrap_or_default();
    let side = kind.get(3..).and_then(|side| side.parse::<usize>().ok()).unwrap_or(1).min(4);
    let row = if kind.starts_with("MAT") {
        side * (side * size(accessor)).next_multiple_of(4)
    } else {
        side * size(accessor)
    };
    let (sparse, count) = (&accessor["sparse"], number(&accessor["sparse"]["count"]));
    let uses = [
        (accessor, number(&accessor["count"]), row),
        (&sparse["indices"], count, size(&sparse["indices"])),
        (&sparse["values"], count, row),
    ];
    let span = |(user, count, row): (&Value, usize, usize)| {
        let (view, start) = (index(&user["bufferView"])?, number(&user["byteOffset"]));
        let stride = number(&json["bufferViews"][view]["byteStride"]).clamp(row, 1 << 16);
        Some((view, start..start + count.checked_sub(1)? * stride + row))
    };
    uses.into_iter().filter_map(span).collect()
}

/// Sorted ranges that do not touch, each with the total length of those before it.
#[derive(Default)]
struct Cuts(Vec<(Range<usize>, usize)>);

impl Cuts {
    /// What is in `dead` and not in `live`, in whole multiples of `unit`. The odd bytes of `bytes` beside that are zeroed.
    fn new(dead: Vec<Range<usize>>, live: Vec<Range<usize>>, unit: usize, bytes: &mut [u8]) -> Self {
        let mut edges = BTreeMap::<usize, [isize; 2]>::new();
        for (kind, range) in dead.into_iter().map(|range| (0, range)).chain(live.into_iter().map(|range| (1, range))) {
            edges.entry(range.start.min(bytes.len())).or_default()[kind] += 1;
            edges.entry(range.end.min(bytes.len())).or_default()[kind] -= 1;
        }
        let (mut cuts, mut depths, mut start, mut total) = (Vec::new(), [0, 0], None, 0);
        for (at, change) in edges {
            depths = [depths[0] + change[0], depths[1] + change[1]];
            match (start, depths[0] > 0 && depths[1] == 0) {
                (None, true) => start = Some(at),
                (Some(from), false) => {
                    bytes[from..at].fill(0);
                    let length = (at - from) / unit * unit;
                    cuts.push((from..from + length, total));
                    (start, total) = (None, total + length);
                }
                _ => {}
            }
        }
        Self(cuts)
    }

    /// Where the byte at `offset` is afterward.
    fn shift(&self, offset: usize) -> usize {
        let before = self.0[..self.0.partition_point(|cut| cut.0.start < offset)].last();
        offset - before.map_or(0, |(cut, total)| total + cut.end.min(offset) - cut.start)
    }

    fn apply(&self, bytes: &mut Vec<u8>) {
        let ends = self.0.iter().skip(1).map(|cut| cut.0.start).chain([bytes.len()]);
        for ((cut, total), end) in self.0.iter().zip(ends) {
            bytes.copy_within(cut.end..end, cut.start - total);
        }
        bytes.truncate(self.shift(bytes.len()));
    }

    fn move_span(&self, owner: &mut Value) {
        let range = span(owner);
        set(owner, "byteOffset", self.shift(range.start));
        set(owner, "byteLength", self.shift(range.end) - self.shift(range.start));
    }
}

fn set(owner: &mut Value, key: &str, value: usize) {
    if number(&owner[key]) != value {
        owner[key] = json!(value);
    }
}

/// Gives `change` the view and the offset of every accessor and of its sparse parts, and sets what it returns.
fn move_accessors(json: &mut Value, change: impl Fn(usize, usize) -> usize) {
    for path in ["accessors/*", "accessors/*/sparse/indices", "accessors/*/sparse/values"] {
        visit_mut(json, path, &mut |user| {
            let offset = index(&user["bufferView"]).map(|view| change(view, number(&user["byteOffset"])));
            offset.into_iter().for_each(|offset| set(user, "byteOffset", offset));
        });
    }
}

/// Cuts out what only the `dropped` accessors and the `dead` views used. A `pinned` view stays whole.
pub(super) fn cut(out: &mut Written, dropped: &[Value], dead: &BTreeSet<usize>, pinned: &BTreeSet<usize>) {
    // For each view that stays and held a dropped accessor: the dead and the live bytes in it.
    let mut shared = BTreeMap::<usize, [Vec<Range<usize>>; 2]>::new();
    let images = list(&out.json["images"]).iter().map(|image| &image["bufferView"]);
    let primitives = list(&out.json["meshes"]).iter().flat_map(|mesh| list(&mesh["primitives"]));
    let whole: BTreeSet<_> =
        images.chain(primitives.map(|own| &own["extensions"][DRACO]["bufferView"])).filter_map(index).collect();
    for (view, range) in dropped.iter().flat_map(|accessor| spans(&out.json, accessor)) {
        if ![dead, pinned, &whole].iter().any(|set| set.contains(&view)) {
            shared.entry(view).or_default()[0].push(range);
        }
    }
    for (view, range) in list(&out.json["accessors"]).iter().flat_map(|accessor| spans(&out.json, accessor)) {
        shared.entry(view).and_modify(|ranges| ranges[1].push(range));
    }
    let (mut gone, mut kept, mut repacked) = (Vec::new(), Vec::new(), BTreeMap::new());
    for at in 0..list(&out.json["bufferViews"]).len() {
        let view = &out.json["bufferViews"][at];
        let packed = meshopt(&view["extensions"]);
        let stored = [Some(view), packed].into_iter().flatten().filter(|owner| index(&owner["buffer"]) == Some(0));
        let stored: Vec<_> = stored.map(span).collect();
        match (shared.remove(&at), &stored[..]) {
            _ if dead.contains(&at) => gone.extend(stored),
            (Some([dead, live]), [own]) if packed.is_none() => {
                let placed = |range: Range<usize>| own.start + range.start..(own.start + range.end).min(own.end);
                gone.extend(dead.into_iter().map(placed));
                kept.extend(live.into_iter().map(placed));
            }
            (Some(ranges), [_]) if let Some((cuts, new)) = repack(out, at, &ranges) => {
                gone.extend(stored);
                kept.push(new);
                repacked.insert(at, cuts);
            }
            _ => kept.extend(stored),
        }
    }
    let cuts = Cuts::new(gone, kept, ALIGNMENT, &mut out.binary);
    cuts.apply(&mut out.binary);
    let start = |view: &Value| (index(&view["buffer"]) == Some(0)).then(|| number(&view["byteOffset"]));
    let starts: Vec<_> = list(&out.json["bufferViews"]).iter().map(start).collect();
    move_accessors(&mut out.json, |view, offset| match (repacked.get(&view), starts.get(view)) {
        (Some(own), _) => own.shift(offset),
        (None, Some(&Some(start))) => cuts.shift(start + offset) - cuts.shift(start),
        _ => offset,
    });
    for path in ["bufferViews/*", "bufferViews/*/extensions/*"] {
        visit_mut(&mut out.json, path, &mut |owner| {
            if index(&owner["buffer"]) == Some(0) {
                cuts.move_span(owner);
            }
        });
    }
}

/// Packs a meshopt view of attributes again without its dead rows, at the end of the buffer. Its filter works row by
/// row, so the others do not change. Returns what was cut from the unpacked view, and where the new data is.
fn repack(out: &mut Written, view: usize, [dead, live]: &[Vec<Range<usize>>; 2]) -> Option<(Cuts, Range<usize>)> {
    let packed = meshopt(&out.json["bufferViews"][view]["extensions"]).filter(|own| own["mode"] == "ATTRIBUTES")?;
    let (source, stride, mut workspace) =
        (out.binary.get(span(packed))?, number(&packed["byteStride"]), Workspace::default());
    let mut rows = codec::decode_vertex_buffer(number(&packed["count"]), stride, source, &mut workspace).ok()?;
    let encoding = VertexEncoding::new(codec::decode_vertex_version(source).ok()?, 2).ok()?;
    let whole_rows = |ranges: &[Range<usize>]| {
        ranges.iter().map(|range| range.start / stride * stride..range.end.next_multiple_of(stride)).collect()
    };
    let cuts = Cuts::new(whole_rows(dead), whole_rows(live), stride, &mut rows);
    cuts.apply(&mut rows);
    let bytes = codec::encode_vertex_buffer(&rows, rows.len() / stride, stride, encoding, &mut workspace).ok()?;
    let start = out.binary.len().next_multiple_of(ALIGNMENT);
    out.binary.resize(start, 0);
    out.binary.extend(&bytes);
    let view = &mut out.json["bufferViews"][view];
    set(view, "byteLength", rows.len());
    visit_mut(view, "extensions/*", &mut |packed| {
        if packed["mode"] == "ATTRIBUTES" {
            let fields = [("byteOffset", start), ("byteLength", bytes.len()), ("count", rows.len() / stride)];
            fields.into_iter().for_each(|(key, value)| set(packed, key, value));
        }
    });
    Some((cuts, start..out.binary.len()))
}
