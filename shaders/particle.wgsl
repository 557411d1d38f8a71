// Particles: squares that face the camera, showing a soft dot or an image.

struct Particle {
    @location(0) offset_size: vec4f,
    @location(1) color: vec4f,
    @location(2) glow_angle: vec2f,
}

struct Speck {
    @builtin(position) clip: vec4f,
    // From -1 to 1, rightward and upward.
    @location(0) corner: vec2f,
    @location(1) @interpolate(flat, either) color: vec4f,
    @location(2) @interpolate(flat, either) glow_distance: vec2f,
}

@vertex
fn particle_vertex(in: Particle, @builtin(vertex_index) index: u32) -> Speck {
    let corner = vec2f(select(-1.0, 1.0, index == 2u || index >= 4u), select(-1.0, 1.0, index % 2u == 1u));
    let turn = vec2f(cos(in.glow_angle.y), sin(in.glow_angle.y));
    let distance = length(in.offset_size.xyz);
    // A far one is kept two pixels wide and dimmed instead, so that it does not flicker.
    let size = max(in.offset_size.w, 2.0 * frame.pixel * distance);
    let cover = in.offset_size.w * in.offset_size.w / (size * size);
    let across = (turn * corner.x + vec2f(-turn.y, turn.x) * corner.y) * (0.5 * size);
    let clip = frame.to_clip * vec4f(in.offset_size.xyz + frame.right * across.x + frame.up * across.y, 1.0);
    // One that drifts into the camera fades before it fills the picture.
    let opacity = in.color.a * cover * saturate(distance / size - 0.5);
    return Speck(clip, corner, vec4f(in.color.rgb, opacity), vec2f(in.glow_angle.x, distance));
}

@fragment
fn particle_fragment(in: Speck) -> @location(0) vec4f {
    var color = in.color;
    if has(COLOR_MAP) {
        color *= textureSample(color_map, color_sampler, 0.5 + in.corner * vec2f(0.5, -0.5));
    } else {
        color.a *= 1.0 - smoothstep(0.45, 1.0, length(in.corner));
    }
    // What glows adds its light, and hides nothing.
    return vec4f(finish(color.rgb, in.glow_distance.y), 1.0 - in.glow_distance.x) * color.a;
}
