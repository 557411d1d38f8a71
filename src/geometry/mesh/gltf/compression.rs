//! Unpacks meshopt's buffer views and Draco's primitives.

use super::schema::Meshopt;
use crate::diagnostic::Problem;
use crate::geometry::mesh::files::damaged;
use crate::media::contain_panic;
use draco_core::{DecodeLimits, DecoderBuffer, MeshDecoder};
use meshopt::ffi;

/// A few bytes of a file can ask for any amount of unpacking, morphing and keyframes. This is the most, in all.
pub const MAX_EXPANDED_BYTES: usize = 1 << 29;

/// The caller has allowed for `count` times `byte_stride` bytes.
pub fn unpack_meshopt(view: &Meshopt, packed: &[u8]) -> Result<Vec<u8>, Problem> {
    let (count, stride) = (view.count.0, view.byte_stride.0);
    let invalid = || damaged("its meshopt data is not valid");
    let decode = match (view.mode.as_str(), stride) {
        ("ATTRIBUTES", 4..=256) if stride % 4 == 0 => ffi::meshopt_decodeVertexBuffer,
        ("TRIANGLES", 2 | 4) if count % 3 == 0 => ffi::meshopt_decodeIndexBuffer,
        ("INDICES", 2 | 4) => ffi::meshopt_decodeIndexSequence,
        _ => return Err(invalid()),
    };
    let filter: Option<unsafe extern "C" fn(_, _, _)> = match (view.filter.as_deref(), stride) {
        (None | Some("NONE"), _) => None,
        (Some("OCTAHEDRAL"), 4 | 8) => Some(ffi::meshopt_decodeFilterOct),
        (Some("QUATERNION"), 8) => Some(ffi::meshopt_decodeFilterQuat),
        (Some("COLOR"), 4 | 8) => Some(ffi::meshopt_decodeFilterColor),
        (Some("EXPONENTIAL"), _) if stride % 4 == 0 => Some(ffi::meshopt_decodeFilterExp),
        _ => return Err(invalid()),
    };
    let mut words = vec![0_u32; count.checked_mul(stride).ok_or_else(invalid)?.div_ceil(4)];
    // SAFETY: `words` is aligned and holds `count` elements of `stride` bytes, and each function's own rules for those
    // two are checked above. The decoders check the packed bytes themselves. The crate's safe forms need the stride to
    // be known when compiling.
    unsafe {
        if decode(words.as_mut_ptr().cast(), count, stride, packed.as_ptr(), packed.len()) != 0 {
            return Err(invalid());
        }
        if let Some(filter) = filter {
            filter(words.as_mut_ptr().cast(), count, stride);
        }
    }
    Ok(words.into_iter().flat_map(u32::to_ne_bytes).collect())
}

/// `triangles` is how many the file has declared, and so how many there is room for.
pub fn unpack_draco(packed: &[u8], triangles: usize) -> Result<draco_core::Mesh, Problem> {
    /// More than any set of attributes takes for the three corners of a triangle.
    const BYTES_PER_TRIANGLE: u64 = 1024;
    let most = triangles as u64;
    let limits = DecodeLimits::default()
        .with_max_faces(most)
        .with_max_decoded_bytes(((most + 64) * BYTES_PER_TRIANGLE).min(MAX_EXPANDED_BYTES as u64));
    let mut mesh = draco_core::Mesh::new();
    let decode = || MeshDecoder::new().decode(&mut DecoderBuffer::new(packed).with_limits(limits), &mut mesh);
    let decoded = contain_panic(decode).and_then(|decoded| decoded.map_err(|error| error.to_string()));
    decoded.map_err(|why| damaged(format!("its Draco data is not valid ({why})")))?;
    Ok(mesh)
}
