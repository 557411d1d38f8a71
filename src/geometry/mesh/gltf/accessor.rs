//! glTF's buffers, and typed views of them.

use super::compression::{MAX_EXPANDED_BYTES, unpack_meshopt};
use super::schema::{self, Root, Whole};
use crate::diagnostic::Problem;
use crate::geometry::mesh::files::{Files, damaged};
use crate::media::Bytes;
use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use std::collections::BTreeMap;

const BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent),
);

pub fn item<'a, T>(list: &'a [T], Whole(index): Whole, kind: &str) -> Result<&'a T, Problem> {
    list.get(index).ok_or_else(|| damaged(format!("it uses {kind} {index}, which does not exist")))
}

/// What a `uri` holds, if it is embedded, or else the path that it names.
pub fn resolve(kind: &str, uri: &str) -> Result<Result<Bytes, String>, Problem> {
    let decoded = |text| percent_encoding::percent_decode_str(text);
    let Some(data) = uri.strip_prefix("data:") else { return Ok(Err(decoded(uri).decode_utf8_lossy().into())) };
    let bytes = data.split_once(',').and_then(|(header, body)| match header.ends_with(";base64") {
        true => BASE64.decode(std::borrow::Cow::from(decoded(body))).ok(),
        false => Some(decoded(body).collect()),
    });
    bytes.map(|bytes| Ok(bytes.into())).ok_or_else(|| damaged(format!("an embedded {kind} is not valid base64")))
}

/// A file that is being read. Buffers load as they are needed, so one that holds only animations may be absent.
pub struct Document<'a, 'f> {
    pub root: &'a Root,
    pub files: &'a mut Files<'f>,
    glb_chunk: Option<Bytes>,
    buffers: BTreeMap<Whole, Result<Bytes, Problem>>,
    unpacked: BTreeMap<Whole, Bytes>,
    expanded: usize,
}

impl<'a, 'f> Document<'a, 'f> {
    pub fn new(root: &'a Root, glb_chunk: Option<Bytes>, files: &'a mut Files<'f>) -> Self {
        Self { root, files, glb_chunk, buffers: BTreeMap::new(), unpacked: BTreeMap::new(), expanded: 0 }
    }

    /// Call before making, or going through, `count` things of that many bytes.
    pub fn allow(&mut self, count: usize, bytes: usize) -> Result<(), Problem> {
        let expanded = self.expanded.saturating_add(count.saturating_mul(bytes));
        if expanded > MAX_EXPANDED_BYTES {
            return Err(Problem::new(
                format!("packed data, morph targets and keyframes come to more than {} MB", MAX_EXPANDED_BYTES >> 20),
                "export fewer of them, or split the file",
            ));
        }
        self.expanded = expanded;
        Ok(())
    }

    fn buffer(&mut self, index: Whole) -> Result<Bytes, Problem> {
        let Some(uri) = &item(&self.root.buffers, index, "buffer")?.uri else {
            return self.glb_chunk.clone().ok_or_else(|| damaged("its binary data is missing"));
        };
        let read = || resolve("buffer", uri)?.or_else(|path| self.files.read("buffer", &path));
        self.buffers.entry(index).or_insert_with(read).clone()
    }

    pub fn view(&mut self, index: Whole) -> Result<Bytes, Problem> {
        let view = item(&self.root.buffer_views, index, "buffer view")?;
        let Some(packing) = view.extensions.meshopt.as_ref().or(view.extensions.newer_meshopt.as_ref()) else {
            return slice(&self.buffer(view.buffer)?, view.byte_offset, view.byte_length.0);
        };
        if !self.unpacked.contains_key(&index) {
            let packed = slice(&self.buffer(packing.buffer)?, packing.byte_offset, packing.byte_length.0)?;
            self.allow(packing.count.0, packing.byte_stride.0)?;
            self.unpacked.insert(index, unpack_meshopt(packing, &packed)?.into());
        }
        Ok(self.unpacked[&index].clone())
    }

    /// Opens an accessor whose elements have one of those numbers of components.
    pub fn accessor(&mut self, index: Whole, widths: &[usize]) -> Result<Accessor, Problem> {
        let source = item(&self.root.accessors, index, "accessor")?;
        let mut accessor = Accessor::of_zeros(index, source, widths)?;
        let size = accessor.component.size() * accessor.width;
        if let Some(view) = source.buffer_view {
            let bytes = self.view(view)?;
            let stride = self.root.buffer_views[view.0].byte_stride.0.max(size);
            let last = accessor.count.checked_sub(1);
            let length = last.map_or(0, |last| last.saturating_mul(stride).saturating_add(size));
            accessor.base = Some((slice(&bytes, source.byte_offset, length)?, stride));
        }
        if let Some(schema::Sparse { count: Whole(count), indices, values }) = &source.sparse {
            let kind = Component::of(indices.component_type).ok_or_else(|| wrong_type(index))?;
            let places = self.view(indices.buffer_view)?;
            let places = slice(&places, indices.byte_offset, count.saturating_mul(kind.size()))?;
            let values = slice(&self.view(values.buffer_view)?, values.byte_offset, count.saturating_mul(size))?;
            self.allow(*count, size_of::<(u32, u32)>())?;
            let places = places.chunks_exact(kind.size()).map(|bytes| kind.number(bytes) as u32);
            let mut places: Vec<_> = places.zip(0..).collect();
            places.sort_unstable();
            accessor.sparse = Some((places, values));
        }
        Ok(accessor)
    }
}

fn wrong_type(Whole(index): Whole) -> Problem {
    damaged(format!("accessor {index} has the wrong type"))
}

fn slice(bytes: &Bytes, Whole(offset): Whole, length: usize) -> Result<Bytes, Problem> {
    bytes.slice(offset, length).ok_or_else(|| damaged("its binary data is cut short"))
}

/// Elements read one at a time: many primitives may each use a little of one big accessor.
pub struct Accessor {
    pub count: usize,
    pub width: usize,
    component: Component,
    /// What a component is divided by.
    full: f64,
    /// Bytes and stride. Without them, every element that is not sparse is zero.
    base: Option<(Bytes, usize)>,
    /// Which elements are replaced, in order, and by which of the values.
    sparse: Option<(Vec<(u32, u32)>, Bytes)>,
}

impl Accessor {
    pub fn of_zeros(index: Whole, source: &schema::Accessor, widths: &[usize]) -> Result<Self, Problem> {
        let shapes = [("SCALAR", 1), ("VEC2", 2), ("VEC3", 3), ("VEC4", 4), ("MAT4", 16)];
        let shape = shapes.into_iter().find(|(name, width)| *name == source.shape && widths.contains(width));
        let ((_, width), component) = shape.zip(Component::of(source.component_type)).ok_or(wrong_type(index))?;
        let full = match component {
            Component::I8 if source.normalized => 127.0,
            Component::U8 if source.normalized => 255.0,
            Component::I16 if source.normalized => 32767.0,
            Component::U16 if source.normalized => 65535.0,
            _ => 1.0,
        };
        Ok(Self { count: source.count.0, width, component, full, base: None, sparse: None })
    }

    /// The same type of element, with these as its components.
    pub fn holding(self, components: Vec<f32>) -> Self {
        let bytes: Vec<u8> = components.iter().flat_map(|value| value.to_le_bytes()).collect();
        let base = Some((bytes.into(), 4 * self.width));
        Self { count: components.len() / self.width, component: Component::F32, base, ..self }
    }

    pub fn index(&self, at: usize) -> u32 {
        self.element(at).map_or(0, |bytes| self.component.number(bytes) as u32)
    }

    /// `at` is less than `count`. Components past its width are 1.
    pub fn floats<const N: usize>(&self, at: usize) -> [f32; N] {
        let element = self.element(at);
        std::array::from_fn(|part| match element {
            _ if part >= self.width => 1.0,
            Some(bytes) => (self.component.number(&bytes[part * self.component.size()..]) / self.full) as f32,
            None => 0.0,
        })
    }

    fn element(&self, at: usize) -> Option<&[u8]> {
        if let Some((places, values)) = &self.sparse
            && let Ok(found) = places.binary_search_by_key(&at, |(place, _)| *place as usize)
        {
            return Some(&values[places[found].1 as usize * self.component.size() * self.width..]);
        }
        self.base.as_ref().map(|(bytes, stride)| &bytes[at * stride..])
    }
}

#[derive(Clone, Copy)]
enum Component {
    I8,
    U8,
    I16,
    U16,
    U32,
    F32,
}

impl Component {
    fn of(Whole(code): Whole) -> Option<Self> {
        Some(match code {
            5120 => Self::I8,
            5121 => Self::U8,
            5122 => Self::I16,
            5123 => Self::U16,
            5125 => Self::U32,
            5126 => Self::F32,
            _ => return None,
        })
    }

    fn size(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::U32 | Self::F32 => 4,
        }
    }

    fn number(self, bytes: &[u8]) -> f64 {
        match self {
            Self::I8 => (bytes[0] as i8).into(),
            Self::U8 => bytes[0].into(),
            Self::I16 => i16::from_le_bytes([bytes[0], bytes[1]]).into(),
            Self::U16 => u16::from_le_bytes([bytes[0], bytes[1]]).into(),
            Self::U32 => u32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]).into(),
            Self::F32 => f32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]).into(),
        }
    }
}
