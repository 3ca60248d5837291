//! Numbers out of buffers, with every range checked first.

use gltf::json::accessor::ComponentType;
use gltf::json::validation::Checked;

use super::{File, item};
use crate::error::{Error, Result, bail, ensure};
use crate::math::are_finite;

/// The most numbers decoded from one file: 2 GB of them.
const MAX_NUMBERS: usize = 500_000_000;
/// The most rows of an accessor that has no data to back its count.
const MAX_EMPTY_ROWS: usize = 1 << 24;

const WIDTHS: [(&str, usize); 7] =
    [("SCALAR", 1), ("VEC2", 2), ("VEC3", 3), ("VEC4", 4), ("MAT2", 4), ("MAT3", 9), ("MAT4", 16)];

/// Where rows of numbers are in a buffer view.
struct Rows {
    view: usize,
    offset: usize,
    count: usize,
    width: usize,
    component: ComponentType,
}

impl File<'_> {
    /// The bytes of a buffer view, and its stride.
    pub(super) fn view(&self, index: usize) -> Result<(&[u8], Option<usize>)> {
        let view = item(&self.tables.views, "bufferViews", index)?;
        let plain = || {
            self.buffers
                .get(view.buffer)?
                .as_ref()?
                .get(view.byte_offset..view.byte_offset.checked_add(view.byte_length)?)
        };
        let Some(bytes) = self.unpacked.views.get(&index).map(Vec::as_slice).or_else(plain) else {
            bail!("bufferViews[{index}] reaches past the end of its buffer");
        };
        Ok((bytes, Some(view.byte_stride).filter(|&stride| stride > 0)))
    }

    /// An accessor's finite numbers, and how many make a row.
    pub(super) fn floats(&self, index: usize) -> Result<(Vec<f32>, usize)> {
        let (values, width) = self.raw_floats(index)?;
        if !are_finite(&values)
            && let Some(at) = values.iter().position(|value| !value.is_finite())
        {
            return Err(
                Error::new(format!("row {} is not a finite number", at / width)).at(format!("accessors[{index}]"))
            );
        }
        Ok((values, width))
    }

    /// The same, finite or not.
    pub(super) fn raw_floats(&self, index: usize) -> Result<(Vec<f32>, usize)> {
        self.decode(index, |number| number as f32)
    }

    /// An accessor whose rows must be `width` long, with `make` applied to each.
    pub(super) fn rows<T>(&self, index: usize, width: usize, make: impl Fn(&[f32]) -> T) -> Result<Vec<T>> {
        let (values, got) = self.floats(index)?;
        ensure!(got == width, "accessors[{index}] has {got} numbers in a row, where {width} are needed");
        Ok(values.chunks_exact(width).map(make).collect())
    }

    pub(super) fn integers(&self, index: usize) -> Result<Vec<u32>> {
        Ok(self.decode(index, |number| number as u32)?.0)
    }

    fn decode<T: Copy + Default>(&self, index: usize, convert: impl Fn(f64) -> T + Copy) -> Result<(Vec<T>, usize)> {
        let accessor = item(&self.tables.accessors, "accessors", index)?;
        let decode = || {
            let width = WIDTHS.iter().find(|known| known.0 == accessor.kind);
            let (Checked::Valid(component), Some(&(_, width))) = (accessor.component_type, width) else {
                bail!("its type is unknown");
            };
            let (count, component, offset) = (accessor.count, component.0, accessor.byte_offset);
            self.decoded.set(self.decoded.get().saturating_add(count.saturating_mul(width)));
            ensure!(
                self.decoded.get() <= MAX_NUMBERS,
                LimitExceeded: "its count of {count} passes the limit of {MAX_NUMBERS} numbers"
            );
            let scale = if accessor.normalized { largest(component).recip() } else { 1.0 };
            let floor = if accessor.normalized { -1.0 } else { f64::NEG_INFINITY };
            let convert = move |raw: f64| convert(if raw * scale < floor { floor } else { raw * scale });

            let mut values = match accessor.buffer_view {
                _ if let Some(unpacked) = self.unpacked.accessors.get(&index) => {
                    self.decoded.set(self.decoded.get().saturating_add(unpacked.len()));
                    unpacked[..unpacked.len() / width * width].iter().copied().map(convert).collect()
                }
                Some(view) => self.read_rows(&Rows { view, offset, count, width, component }, convert)?,
                None if count <= MAX_EMPTY_ROWS => vec![T::default(); count * width],
                None => {
                    bail!(LimitExceeded: "its count of {count} passes the limit of {MAX_EMPTY_ROWS} for an accessor with no data")
                }
            };
            if let Some(sparse) = &accessor.sparse {
                let Checked::Valid(kind) = sparse.indices.component_type else {
                    bail!("its sparse index type is unknown")
                };
                let (count, at, new) = (sparse.count.0 as usize, &sparse.indices, &sparse.values);
                let at = Rows {
                    view: at.buffer_view.value(),
                    offset: at.byte_offset.0 as usize,
                    count,
                    width: 1,
                    component: kind.0,
                };
                let new =
                    Rows { view: new.buffer_view.value(), offset: new.byte_offset.0 as usize, count, width, component };
                let (at, new) = (self.read_rows(&at, |row| row as u32 as usize)?, self.read_rows(&new, convert)?);
                for (row, new) in at.into_iter().zip(new.chunks_exact(width)) {
                    let Some(old) = values.get_mut(row * width..(row + 1) * width) else {
                        bail!("its sparse index {row} is out of range");
                    };
                    old.copy_from_slice(new);
                }
            }
            Ok((values, width))
        };
        decode().map_err(|error| error.at(format!("accessors[{index}]")))
    }

    fn read_rows<T>(&self, rows: &Rows, convert: impl Fn(f64) -> T) -> Result<Vec<T>> {
        let (bytes, stride) = self.view(rows.view)?;
        let row_bytes = rows.width * rows.component.size();
        let stride = stride.unwrap_or(row_bytes);
        ensure!(stride >= row_bytes, "its rows are longer than the stride of its buffer view");
        let Some(last) = rows.count.checked_sub(1) else { return Ok(Vec::new()) };
        let end = last.saturating_mul(stride).saturating_add(rows.offset).saturating_add(row_bytes);
        ensure!(end <= bytes.len(), "its {} rows reach past the end of its buffer view", rows.count);
        // Rows with no gap between them are read as one.
        let (stride, row_bytes) =
            if stride == row_bytes { (end - rows.offset, end - rows.offset) } else { (stride, row_bytes) };
        let all = bytes[rows.offset..end].chunks(stride).map(|row| &row[..row_bytes]);
        let mut out = Vec::with_capacity(rows.count * rows.width);
        macro_rules! read_as {
            ($kind:ty) => {
                for row in all {
                    out.extend(row.as_chunks().0.iter().map(|&raw| convert(f64::from(<$kind>::from_le_bytes(raw)))));
                }
            };
        }
        match rows.component {
            ComponentType::I8 => read_as!(i8),
            ComponentType::U8 => read_as!(u8),
            ComponentType::I16 => read_as!(i16),
            ComponentType::U16 => read_as!(u16),
            ComponentType::U32 => read_as!(u32),
            ComponentType::F32 => read_as!(f32),
        }
        Ok(out)
    }
}

/// What stands for 1 in a normalised accessor.
fn largest(component: ComponentType) -> f64 {
    match component {
        ComponentType::I8 => 127.0,
        ComponentType::U8 => 255.0,
        ComponentType::I16 => 32_767.0,
        ComponentType::U16 => 65_535.0,
        ComponentType::U32 => f64::from(u32::MAX),
        ComponentType::F32 => 1.0,
    }
}
