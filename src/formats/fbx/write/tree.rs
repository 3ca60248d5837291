//! The node tree of a binary FBX, version 7400.

use crate::error::{Error, ErrorKind, Result};

pub(super) const VERSION: i32 = 7400;
/// Autodesk's SDK reads a file as empty unless its id and its footer's go with its time. These three do.
pub(super) const CREATION_TIME: &str = "1970-01-01 10:00:00:000";
pub(super) const FILE_ID: [u8; 16] = 0x28b3_2aeb_b624_ccc2_bfc8_b02a_a92b_fcf1_u128.to_be_bytes();
const FOOTER_ID: [u8; 16] = 0xfabc_ab09_d0c8_d466_b176_fb83_1cf7_267e_u128.to_be_bytes();
const END_MARK: [u8; 16] = 0xf85a_8c6a_def5_d97e_ece9_0ce3_758f_290b_u128.to_be_bytes();
/// It ends a list of nodes.
const NULL_NODE: [u8; 13] = [0; 13];

/// One value of a node.
pub(super) trait Field {
    fn write(&self, out: &mut Vec<u8>);
}

macro_rules! numbers {
    ($($kind:ty: $code:literal),*) => {$(
        impl Field for $kind {
            fn write(&self, out: &mut Vec<u8>) {
                out.push($code);
                out.extend(self.to_le_bytes());
            }
        }

        impl Field for Vec<$kind> {
            fn write(&self, out: &mut Vec<u8>) {
                out.push($code.to_ascii_lowercase());
                // Its length, that it is not compressed, and its bytes.
                out.extend([self.len(), 0, size_of_val(&self[..])].iter().flat_map(|&count| (count as u32).to_le_bytes()));
                out.extend(self.iter().flat_map(|number| number.to_le_bytes()));
            }
        }
    )*};
}
numbers!(i32: b'I', i64: b'L', f32: b'F', f64: b'D');

fn write_bytes(code: u8, bytes: &[u8], out: &mut Vec<u8>) {
    out.push(code);
    out.extend((bytes.len() as u32).to_le_bytes().iter().chain(bytes));
}

impl Field for &[u8] {
    fn write(&self, out: &mut Vec<u8>) {
        write_bytes(b'R', self, out);
    }
}

impl Field for &str {
    fn write(&self, out: &mut Vec<u8>) {
        write_bytes(b'S', self.as_bytes(), out);
    }
}

#[derive(Default)]
pub(super) struct Node {
    name: &'static str,
    count: usize,
    fields: Vec<u8>,
    pub children: Vec<Node>,
}

pub(super) fn node(name: &'static str, fields: &[&dyn Field]) -> Node {
    let mut node = Node { name, count: fields.len(), ..Node::default() };
    fields.iter().for_each(|field| field.write(&mut node.fields));
    node
}

/// A row of a `Properties70`. Its flags are "A" if it can be animated.
pub(super) fn property(name: &str, kind: &str, flags: &str, values: &[&dyn Field]) -> Node {
    // The format gives some kinds a second name, and Blender insists on it.
    let labels = [("double", "Number"), ("int", "Integer"), ("Vector3D", "Vector"), ("KTime", "Time")];
    let label = labels.into_iter().find(|own| own.0 == kind).map_or("", |own| own.1);
    node("P", &[&[&name as &dyn Field, &kind, &label, &flags], values].concat())
}

pub(super) fn vector_property(name: &str, kind: &str, flags: &str, value: glam::Vec3) -> Node {
    let [x, y, z] = value.as_dvec3().to_array();
    property(name, kind, flags, &[&x, &y, &z])
}

pub(super) fn properties(rows: impl IntoIterator<Item = Node>) -> Node {
    node("Properties70", &[]).with(rows)
}

impl Node {
    pub fn with(mut self, children: impl IntoIterator<Item = Node>) -> Self {
        self.children.extend(children);
        self
    }

    fn write(&self, out: &mut Vec<u8>) {
        let start = out.len();
        out.extend([0, self.count, self.fields.len()].iter().flat_map(|&count| (count as u32).to_le_bytes()));
        out.push(self.name.len() as u8);
        out.extend(self.name.as_bytes().iter().chain(&self.fields));
        self.children.iter().for_each(|child| child.write(out));
        // The SDK drops a layer of animation that has no list of children, though it has nothing to put in one.
        if !self.children.is_empty() || self.count == 0 || self.name == "AnimationLayer" {
            out.extend(NULL_NODE);
        }
        let end = out.len() as u32;
        out[start..start + 4].copy_from_slice(&end.to_le_bytes());
    }
}

pub(super) fn file(nodes: &[Node]) -> Result<Vec<u8>> {
    let mut out = [&b"Kaydara FBX Binary  \0\x1a\0"[..], &VERSION.to_le_bytes()].concat();
    nodes.iter().for_each(|node| node.write(&mut out));
    out.extend(NULL_NODE.iter().chain(&FOOTER_ID).chain(&[0; 4]));
    out.resize((out.len() + 1).next_multiple_of(16), 0);
    out.extend(VERSION.to_le_bytes().iter().chain(&[0; 120]).chain(&END_MARK));
    let too_large = |_| Error::of(ErrorKind::LimitExceeded, "the model is larger than the 4 GiB that this FBX holds");
    u32::try_from(out.len()).map(|_| out).map_err(too_large)
}
