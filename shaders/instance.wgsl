// Places a model's vertices, for the camera and for the sun.

const SPHERE = 0u;
const CYLINDER = 1u;
const CONE = 2u;
const CAPSULE = 3u;
const TORUS = 4u;
const BOX = 5u;
const MESH = 6u;
const KIND = 7u;
const MIRRORED = 8u;
const TAKES_DROP_SHADOWS = 16u;
const INSIDE_OUT = 32u;
// It has no normals, so each face is shaded by its own.
const FLAT = 64u;
// The model is in metres, and its kind and scale only lay out its pattern and texture.
const FITTED = 128u;
// The bits above these say where its run of `deforms` starts, and are zero if it has none.
const DEFORM_SHIFT = 8u;

struct Vertex {
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) uv: vec2f,
    @location(3) offset_glow: vec4f,
    @location(4) rotation: vec4f,
    @location(5) scale_pattern: vec4f,
    @location(6) color: vec4f,
    @location(7) flags: u32,
}

struct Surface {
    @builtin(position) clip: vec4f,
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    // In metres, along the instance's own axes.
    @location(2) local: vec3f,
    @location(3) local_normal: vec3f,
    // The first coordinates, and the second.
    @location(4) uv: vec4f,
    // The alpha is the instance's opacity alone.
    @location(5) @interpolate(flat, either) color: vec4f,
    @location(6) @interpolate(flat, either) size_pattern: vec4f,
    @location(7) @interpolate(flat, either) tiles_glow: vec4f,
    @location(8) @interpolate(flat, either) flags: u32,
    @location(9) vertex_color: vec4f,
    @location(10) tangent: vec4f,
}

fn turn(rotation: vec4f, v: vec3f) -> vec3f {
    return v + 2.0 * cross(rotation.xyz, cross(rotation.xyz, v) + rotation.w * v);
}

// Capsules and tori are a core line with a thickness, so that one model serves every proportion.
fn thickness(in: Vertex) -> f32 {
    let kind = in.flags & KIND;
    return select(0.0, in.scale_pattern.x, kind == CAPSULE) + select(0.0, in.scale_pattern.y, kind == TORUS);
}

fn local_position(in: Vertex) -> vec3f {
    let sized = in.position * (in.scale_pattern.xyz - thickness(in)) + in.normal * (0.5 * thickness(in));
    return select(sized, in.position, (in.flags & FITTED) != 0u);
}

// From along the instance's own axes to along the world's.
fn outward(in: Vertex, local: vec3f) -> vec3f {
    if deform_start(in) != 0u {
        return stretch_of(in) * turn(in.rotation, local);
    }
    return turn(in.rotation, local);
}

fn surface_of(in: Vertex) -> Surface {
    let scale = in.scale_pattern.xyz;
    // This is dividing by the scale, but safe where part of it is zero.
    let stretched = in.normal * scale.yzx * scale.zxy * select(1.0, -1.0, (in.flags & MIRRORED) != 0u);
    var out: Surface;
    out.local = local_position(in);
    let is_true = thickness(in) > 0.0 || (in.flags & FITTED) != 0u;
    out.local_normal = normalize(select(stretched + in.normal * 1e-12, in.normal, is_true));
    out.position = in.offset_glow.xyz + outward(in, out.local);
    out.normal = turn(in.rotation, out.local_normal);
    if deform_start(in) != 0u {
        out.normal = normalize(cofactors(stretch_of(in)) * out.normal + out.normal * 1e-12);
    }
    out.clip = frame.to_clip * vec4f(out.position, 1.0);
    out.uv = in.uv.xyxy;
    out.color = vec4f(in.color.rgb * material.color.rgb, in.color.a);
    out.size_pattern = in.scale_pattern;
    out.tiles_glow = vec4f(tile_counts(in.flags & KIND, scale), saturate(in.offset_glow.w));
    out.flags = in.flags;
    return out;
}

@vertex
fn surface_vertex(in: Vertex) -> Surface {
    return surface_of(in);
}

@vertex
fn material_vertex(given: Vertex, detail: Detail) -> Surface {
    let moved = posed(given, detail);
    let is_flat = all(given.normal == vec3f(0.0));
    var in = given;
    in.position = moved.position;
    in.normal = select(moved.normal, vec3f(0.0, 1.0, 0.0), is_flat);
    var out = surface_of(in);
    out.flags = (in.flags ^ select(0u, MIRRORED, moved.is_mirrored)) | select(0u, FLAT, is_flat);
    out.uv = vec4f(in.uv, detail.second_uv);
    out.vertex_color = detail.color;
    let hand = detail.tangent.w * select(1.0, -1.0, (out.flags & MIRRORED) != 0u);
    out.tangent = vec4f(unit_or_zero(outward(in, moved.tangent * in.scale_pattern.xyz)), hand);
    return out;
}

fn is_outside(in: Surface, front: bool) -> bool {
    return front != ((in.flags & MIRRORED) != 0u);
}

// The normal of the side that the camera sees.
fn facing_normal(in: Surface, front: bool) -> vec3f {
    return normalize(in.normal) * select(-1.0, 1.0, is_outside(in, front));
}

@vertex
fn shadow_vertex(in: Vertex) -> @builtin(position) vec4f {
    return frame.to_clip * vec4f(in.offset_glow.xyz + outward(in, local_position(in)), 1.0);
}
