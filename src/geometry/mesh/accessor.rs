//! glTF's buffers and typed views of them. The `gltf` crate's own readers panic on bad offsets, so these check first.

use super::MeshProblem;
use super::files::Files;
use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use gltf::json::accessor::{ComponentType, GenericComponentType, IndexComponentType};
use gltf::json::validation::Checked::Valid;
use gltf::json::{self, Index, Root};
use std::cell::OnceCell;
use std::sync::Arc;

const BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent),
);

pub fn item<'a, T>(list: &'a [T], index: Index<T>, kind: &str) -> Result<&'a T, MeshProblem> {
    let index = index.value();
    list.get(index).ok_or_else(|| MeshProblem::damaged(format!("it uses {kind} {index}, which does not exist")))
}

/// The bytes behind a `uri`: embedded, or in a file beside the mesh.
pub fn read_uri(kind: &str, uri: &str, files: &mut Files) -> Result<Arc<[u8]>, MeshProblem> {
    let Some(data) = uri.strip_prefix("data:") else {
        return files.read(kind, &percent_encoding::percent_decode_str(uri).decode_utf8_lossy());
    };
    let bytes = data.split_once(";base64,").and_then(|(_, encoded)| BASE64.decode(encoded).ok());
    bytes.map(Arc::from).ok_or_else(|| MeshProblem::damaged(format!("an embedded {kind} is not valid base64")))
}

/// Loads buffers as they are needed, so that one holding only animations may be absent.
pub struct Buffers<'a> {
    root: &'a Root,
    glb_chunk: Option<&'a [u8]>,
    loaded: Vec<OnceCell<Arc<[u8]>>>,
}

impl<'a> Buffers<'a> {
    pub fn new(root: &'a Root, glb_chunk: Option<&'a [u8]>) -> Self {
        Self { root, glb_chunk, loaded: vec![OnceCell::new(); root.buffers.len()] }
    }

    pub fn view(&self, index: Index<json::buffer::View>, files: &mut Files) -> Result<&[u8], MeshProblem> {
        let view = item(&self.root.buffer_views, index, "buffer view")?;
        let bytes = match &item(&self.root.buffers, view.buffer, "buffer")?.uri {
            None => self.glb_chunk.ok_or_else(|| MeshProblem::damaged("its binary data is missing"))?,
            Some(uri) => match self.loaded[view.buffer.value()].get() {
                Some(bytes) => bytes,
                None => {
                    let bytes = read_uri("buffer", uri, files)?;
                    self.loaded[view.buffer.value()].get_or_init(|| bytes)
                }
            },
        };
        slice(bytes, view.byte_offset.map_or(0, |offset| offset.0), view.byte_length.0)
    }

    /// Opens an accessor whose elements have `width` components.
    pub fn accessor(
        &self,
        index: Index<json::Accessor>,
        width: usize,
        files: &mut Files,
    ) -> Result<Accessor<'_>, MeshProblem> {
        let wrong_type = || MeshProblem::damaged(format!("accessor {index} has the wrong type"));
        let source = item(&self.root.accessors, index, "accessor")?;
        let (Valid(GenericComponentType(component)), Valid(shape)) = (&source.component_type, &source.type_) else {
            return Err(wrong_type());
        };
        if shape.multiplicity() != width {
            return Err(wrong_type());
        }
        let size = component.size() * width;
        let count = source.count.0;
        let mut accessor =
            Accessor { count, component: *component, normalized: source.normalized, base: None, sparse: Vec::new() };
        if let Some(view) = source.buffer_view {
            let bytes = self.view(view, files)?;
            let stride = self.root.buffer_views[view.value()].byte_stride.map_or(0, |stride| stride.0).max(size);
            let length =
                count.checked_sub(1).map_or(0, |last| last.saturating_mul(stride as u64).saturating_add(size as u64));
            accessor.base = Some((slice(bytes, source.byte_offset.map_or(0, |offset| offset.0), length)?, stride));
        }
        if let Some(json::accessor::sparse::Sparse { count, indices, values, .. }) = &source.sparse {
            let Valid(IndexComponentType(kind)) = indices.component_type else { return Err(wrong_type()) };
            let length = |size: usize| count.0.saturating_mul(size as u64);
            let indices = slice(self.view(indices.buffer_view, files)?, indices.byte_offset.0, length(kind.size()))?;
            let values = slice(self.view(values.buffer_view, files)?, values.byte_offset.0, length(size))?;
            let indices = indices.chunks_exact(kind.size()).map(|bytes| number(kind, bytes) as u32);
            accessor.sparse = indices.zip(values.chunks_exact(size)).collect();
            accessor.sparse.sort_by_key(|(index, _)| *index);
        }
        Ok(accessor)
    }
}

/// Elements read one at a time: many primitives may each use a little of one big accessor.
pub struct Accessor<'a> {
    count: u64,
    component: ComponentType,
    normalized: bool,
    /// Bytes and stride. Without them, every element that is not sparse is zero.
    base: Option<(&'a [u8], usize)>,
    sparse: Vec<(u32, &'a [u8])>,
}

impl Accessor<'_> {
    pub fn count(&self) -> u64 {
        self.count
    }

    pub fn index(&self, at: u32) -> Result<u32, MeshProblem> {
        Ok(self.element(at)?.map_or(0, |bytes| number(self.component, bytes) as u32))
    }

    /// `N` is the width that the accessor was opened with.
    pub fn floats<const N: usize>(&self, at: u32) -> Result<[f32; N], MeshProblem> {
        let Some(bytes) = self.element(at)? else { return Ok([0.0; N]) };
        let full = match self.component {
            ComponentType::I8 if self.normalized => 127.0,
            ComponentType::U8 if self.normalized => 255.0,
            ComponentType::I16 if self.normalized => 32767.0,
            ComponentType::U16 if self.normalized => 65535.0,
            _ => 1.0,
        };
        Ok(std::array::from_fn(|i| (number(self.component, &bytes[i * self.component.size()..]) / full) as f32))
    }

    fn element(&self, at: u32) -> Result<Option<&[u8]>, MeshProblem> {
        if u64::from(at) >= self.count {
            return Err(MeshProblem::damaged(format!("it uses vertex {at} of a list of {}", self.count)));
        }
        Ok(match self.sparse.binary_search_by_key(&at, |(index, _)| *index) {
            Ok(found) => Some(self.sparse[found].1),
            Err(_) => self.base.map(|(bytes, stride)| &bytes[at as usize * stride..]),
        })
    }
}

fn number(component: ComponentType, bytes: &[u8]) -> f64 {
    match component {
        ComponentType::I8 => (bytes[0] as i8).into(),
        ComponentType::U8 => bytes[0].into(),
        ComponentType::I16 => i16::from_le_bytes([bytes[0], bytes[1]]).into(),
        ComponentType::U16 => u16::from_le_bytes([bytes[0], bytes[1]]).into(),
        ComponentType::U32 => u32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]).into(),
        ComponentType::F32 => f32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]).into(),
    }
}

fn slice(bytes: &[u8], offset: u64, length: u64) -> Result<&[u8], MeshProblem> {
    match offset.checked_add(length) {
        Some(end) if end <= bytes.len() as u64 => Ok(&bytes[offset as usize..end as usize]),
        _ => Err(MeshProblem::damaged("its binary data is cut short")),
    }
}
