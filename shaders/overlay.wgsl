// What is laid over the solid picture: halos and lines.

struct Halo {
    @builtin(position) clip: vec4f,
    @location(0) position: vec3f,
    @location(1) @interpolate(flat, either) centre_radius: vec4f,
    // The share of the radius that the body itself fills.
    @location(2) @interpolate(flat, either) color_solid: vec4f,
}

@vertex
fn halo_vertex(in: Vertex) -> Halo {
    let centre = in.offset_glow.xyz;
    // The coarse ball is grown until its flat sides clear the true one.
    let position = centre + in.position * (1.08 * in.scale_pattern.x);
    let radius = 0.5 * in.scale_pattern.x;
    // A glow fades before the camera can cut through it.
    let fade = select(saturate(length(centre) / radius - 1.1), 1.0, in.scale_pattern.w > 0.0);
    let clip = frame.to_clip * vec4f(position, 1.0);
    return Halo(clip, position, vec4f(centre, radius), vec4f(in.color.rgb * fade, in.scale_pattern.w));
}

// Adds light by how near to the centre the line of sight passes.
@fragment
fn halo_fragment(in: Halo) -> @location(0) vec4f {
    let ray = normalize(in.position);
    let centre = in.centre_radius.xyz;
    let miss = length(centre - ray * max(dot(centre, ray), 0.0)) / in.centre_radius.w;
    let near = saturate((1.0 - miss) / (1.0 - in.color_solid.w));
    // A glow is held back over its own body, which would wash out.
    let strength = select(min(near * near * near, 0.3 - 0.2 * near), near * near * near, in.color_solid.w > 0.0);
    return vec4f(in.color_solid.rgb * strength, 0.0);
}

struct Segment {
    @location(0) start: vec3f,
    @location(1) end: vec3f,
    @location(2) color: vec4f,
    @location(3) width: f32,
}

struct Stroke {
    @builtin(position) clip: vec4f,
    // Pixels from the middle of the line, times clip w and then w alone, which undoes the perspective.
    @location(0) across: vec2f,
    @location(1) @interpolate(flat, either) color: vec4f,
    @location(2) @interpolate(flat, either) width: f32,
}

// Slides an end that is behind the camera along its line until it is in front.
fn in_front(end: vec4f, other: vec4f) -> vec4f {
    let near = 1.1 * frame.near;
    return select(end, mix(end, other, saturate((near - end.w) / (other.w - end.w))), end.w < near && other.w > near);
}

@vertex
fn line_vertex(in: Segment, @builtin(vertex_index) index: u32) -> Stroke {
    let a = frame.to_clip * vec4f(in.start, 1.0);
    let b = frame.to_clip * vec4f(in.end, 1.0);
    let start = in_front(a, b);
    let end = in_front(b, a);
    let along = normalize((end.xy / end.w - start.xy / start.w) * frame.size + vec2f(1e-6, 0.0));
    let across = (0.5 * in.width + 1.0) * select(-1.0, 1.0, index % 2u == 1u);
    var clip = select(start, end, index == 2u || index >= 4u);
    // The depth is drawn a little nearer, so that a line lying on a surface shows.
    clip = vec4f(clip.xy + vec2f(-along.y, along.x) * (2.0 * across * clip.w) / frame.size, clip.z * 1.01, clip.w);
    return Stroke(clip, vec2f(across, 1.0) * clip.w, in.color, in.width);
}

@fragment
fn line_fragment(in: Stroke) -> @location(0) vec4f {
    let cover = min(saturate(0.5 * in.width + 0.5 - abs(in.across.x / in.across.y)), in.width);
    return vec4f(saturate(in.color.rgb), 1.0) * (in.color.a * cover);
}
