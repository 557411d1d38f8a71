// Solid and see-through surfaces.

@fragment
fn plain_fragment(in: Surface, @builtin(front_facing) front: bool) -> @location(0) vec4f {
    return vec4f(shade(in, facing_normal(in, front), patterned(in, in.color.rgb)), 1.0);
}

@fragment
fn textured_fragment(in: Surface, @builtin(front_facing) front: bool) -> @location(0) vec4f {
    let texel = textureSample(base_texture, base_sampler, in.uv);
    if texel.a < 0.5 * material.cutout {
        discard;
    }
    return vec4f(shade(in, facing_normal(in, front), in.color.rgb * texel.rgb), 1.0);
}

@fragment
fn clear_fragment(in: Surface, @builtin(front_facing) front: bool) -> @location(0) vec4f {
    let texel = textureSample(base_texture, base_sampler, in.uv);
    let color = shade(in, facing_normal(in, front), patterned(in, in.color.rgb * texel.rgb));
    let opacity = saturate(in.color.a * mix(1.0, texel.a, material.cutout));
    // A closed shape shows two walls, which together come to its opacity. A mesh may be a single sheet.
    let alpha = select(1.0 - sqrt(1.0 - opacity), opacity, (in.flags & KIND) == MESH);
    return vec4f(color * alpha, alpha);
}
