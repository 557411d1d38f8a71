// Moves vertices by a pose: morph targets, then bones.
//
// An instance's run of `deforms` is the three columns of its stretch, its morph weights four to a texel, and three rows
// for each bone. The first texel's last part is the number of texels of weights.

// What only the meshes of artists' files have.
struct Detail {
    @location(8) color: vec4f,
    @location(9) second_uv: vec2f,
    @location(10) tangent: vec4f,
    @location(11) bones: vec4u,
    @location(12) weights: vec4f,
    @location(13) morphs: vec2u,
}

// Reads a texture as one long list.
fn listed(list: texture_2d<f32>, index: u32) -> vec4f {
    let width = textureDimensions(list).x;
    return textureLoad(list, vec2u(index % width, index / width), 0);
}

fn deform_start(in: Vertex) -> u32 {
    return in.flags >> DEFORM_SHIFT;
}

fn stretch_of(in: Vertex) -> mat3x3f {
    let start = deform_start(in);
    return mat3x3f(listed(deforms, start).xyz, listed(deforms, start + 1u).xyz, listed(deforms, start + 2u).xyz);
}

// Turns normals as the inverse transpose does, but for a factor, and survives a scale of zero.
fn cofactors(m: mat3x3f) -> mat3x3f {
    return mat3x3f(cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1]));
}

struct Posed {
    position: vec3f,
    normal: vec3f,
    tangent: vec3f,
    is_mirrored: bool,
}

fn posed(in: Vertex, detail: Detail) -> Posed {
    var out = Posed(in.position, in.normal, detail.tangent.xyz, false);
    let start = deform_start(in);
    if !has(RIGGED) || start == 0u {
        return out;
    }
    for (var morph = detail.morphs.x; morph < detail.morphs.y; morph++) {
        let offset = listed(morphs, 2u * morph);
        let weight = listed(deforms, start + 3u + u32(offset.w) / 4u)[u32(offset.w) % 4u];
        out.position += offset.xyz * weight;
        out.normal += listed(morphs, 2u * morph + 1u).xyz * weight;
    }
    let bones = start + 3u + u32(listed(deforms, start).w) + 3u * detail.bones;
    let weights = detail.weights / dot(detail.weights, vec4f(1.0));
    var rows = mat3x4f();
    for (var i = 0; i < 4; i++) {
        let at = bones[i];
        rows += mat3x4f(listed(deforms, at), listed(deforms, at + 1u), listed(deforms, at + 2u)) * weights[i];
    }
    let turning = transpose(mat3x3f(rows[0].xyz, rows[1].xyz, rows[2].xyz));
    let is_mirrored = determinant(turning) < 0.0;
    let normal = unit_or_zero(cofactors(turning) * out.normal) * select(1.0, -1.0, is_mirrored);
    return Posed(vec4f(out.position, 1.0) * rows, normal, turning * out.tangent, is_mirrored);
}
