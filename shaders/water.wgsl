// Water: clear face-on, bright edge-on, with moving ripples. The same surface serves from above and below.

// Multiplies what lies behind, which keeps it vivid where blending alone would turn it grey.
@fragment
fn water_tint_fragment(in: Surface) -> @location(0) vec4f {
    return vec4f(water_tint(in.color), 1.0);
}

@fragment
fn water_fragment(in: Surface, @builtin(front_facing) front: bool) -> @location(0) vec4f {
    // Three waves cross in space and bend three more, so any shape ripples without a seam.
    let at = in.local * 1.7;
    let swell = sin(at * mat3x3f(0.7, 0.3, 0.4, -0.35, 0.8, 0.3, 0.3, -0.4, 0.75) + frame.time * vec3f(0.7, -0.9, 0.8));
    let phase = at * mat3x3f(1.7, -0.9, 0.8, 0.9, 1.5, -1.2, -0.6, 1.1, 1.9) + 1.5 * swell.yzx;
    let ripple = sin(phase + frame.time * vec3f(1.3, 1.1, -1.5));
    let height = ripple.x + ripple.y + ripple.z;
    let blur = largest(fwidth(phase));
    let detail = saturate(1.2 - blur);

    let distance = length(in.position);
    let view = -in.position / distance;
    let still = facing_normal(in, front);
    let slope = (0.09 * ripple + 0.05 * swell) * detail;
    let normal = normalize(still + slope - still * dot(slope, still));
    let edge = 1.0 - saturate(dot(normal, view));
    let fresnel = edge * edge * edge;

    let outside = is_outside(in, front);
    let facing_sun = dot(normal, frame.sunward) * select(-1.0, 1.0, outside);
    let lamps = lamplight(in.position, normal, view, 0.3).diffuse;
    let light = AMBIENT + FILL + frame.sun_color * (0.6 * smoothstep(-0.2, 0.7, facing_sun)) + lamps;
    // Two sets of wandering lines cross in a net, like light on the bed of a pool.
    let lines = saturate(1.0 - abs(vec2f(height, ripple.x - ripple.y + 0.7 * swell.z)) / (0.45 + blur));
    let crest = dot(lines * lines, vec2f(0.6 + 0.3 * swell.x, 0.45 + 0.3 * swell.y)) * detail;
    let glint = smoothstep(0.9975, 0.9997, dot(normal, normalize(view + frame.sunward)));
    let pale = mix(in.color.rgb, vec3f(0.55, 1.0, 1.0), 0.75);

    let body = in.color.rgb * (1.1 + 0.1 * swell.z * detail);
    var color = mix(body, pale, saturate(0.08 + fresnel + 0.5 * crest)) * light;
    color += frame.sun_color * (1.5 * glint);
    var alpha = saturate(0.33 + 0.62 * fresnel + 0.15 * crest + 0.4 * glint);
    if !outside && frame.underwater.a == 0.0 {
        // The far wall, seen through the near one, only lends depth.
        color = in.color.rgb * 0.7;
        alpha = 0.6;
    }
    if (in.flags & TAKES_DROP_SHADOWS) != 0u {
        color *= drop_shadow(in.position, still);
    }
    alpha *= saturate(in.color.a);
    return vec4f(finish(color, 0.3 * distance) * alpha, alpha);
}
