//! An entity's own keys, and its shape.

use super::*;
use crate::geometry::{Pose, frame};

record! {
    EntityDef, "an entity", requires [] {
        /// A name that no other entity has.
        name: Option<Text> = None, Kind::Optional(&Kind::Text), "";
        /// Labels for `level:tagged` and a field's `affects`.
        tags: Vec<Text> = Vec::new(), TEXTS, "";
        /// While `false`, it and all that is attached to it are out of the game, and stand still.
        enabled: bool = true, Kind::Bool, "";
        /// The prefab to start from. Keys given here win, one by one.
        prefab: Option<Text> = None, Kind::Optional(&Kind::Text), "";
        /// The entity in whose frame this one is placed. Bodies and characters only start there; all else moves with it.
        parent: Option<EntityName> = None, Kind::Optional(&Kind::Entity), "";
        /// Stands it on that entity's shape, at the point nearest to `position`, and attaches it as `parent` does.
        on: Option<EntityName> = None, Kind::Optional(&Kind::Entity), "";
        /// Takes its shape out of that entity's, and attaches it as `parent` does. It is itself neither drawn nor solid.
        cuts: Option<EntityName> = None, Kind::Optional(&Kind::Entity), "";
        /// With `on`, the gap between the ground and its lowest point.
        lift: f32 = 0.0, NUMBER, "m";
        /// With `on`, stands it against gravity, and not square to the ground.
        upright: bool = false, Kind::Bool, "";
        /// Makes several of it. Copies of `gem` are known as `gem/1`, `gem/2` and so on.
        copies: Option<Copies> = None, Kind::Optional(&Kind::Choice(Copies::choice)), "";
        /// More entities, placed in this one's frame. One named `lamp` under `post` is known as `post/lamp`.
        children: () = (), Kind::List(&Kind::Record(EntityDef::schema)), "";
        /// Where its centre is.
        position: Vec3 = Vec3::ZERO, TRIPLE, "m";
        /// Turns about Z first, then X, then Y.
        rotation: Vec3 = Vec3::ZERO, TRIPLE, "°";
        /// How fast it is moving, in world axes.
        velocity: Vec3 = Vec3::ZERO, TRIPLE, "m/s";
        /// What collides, and what is drawn when there is no `model`.
        shape: Option<Shape> = None, Kind::Optional(&Kind::Choice(Shape::choice)), "";
        /// Makes the shape a thin shell that things can be inside. Tubes and meshes always are.
        hollow: bool = false, Kind::Bool, "";
        /// A mesh drawn in place of the shape.
        model: Option<Box<Model>> = None, Kind::Optional(&Kind::Record(Model::schema)), "";
        /// Red, green and blue from 0 to 1, or `"#rrggbb"`. Tints a model.
        color: Option<Vec3> = None, Kind::Optional(&Kind::Color), "";
        /// Below 1, it can be seen through.
        opacity: f32 = 1.0, FRACTION, "";
        /// How brightly it shines by itself.
        glow: f32 = 0.0, Kind::Number(between(0.0, 10.0)), "";
        /// The strength of the surface pattern that makes motion readable.
        pattern: f32 = 0.5, FRACTION, "";
        /// A PNG, JPEG or WebP file to show on its shape, or in place of its model's own.
        texture: Option<FilePath> = None, Kind::Optional(&Kind::File(FileType::Image)), "";
        /// Repeats `texture` in tiles of this size. Left out, it is laid once round the shape.
        texture_size: Option<f32> = None, Kind::Optional(&POSITIVE), "m";
        /// Stretches how it and its children are drawn, and nothing else: they collide as before.
        scale: Vec3 = Vec3::ONE, Kind::Triple(between(0.0, 1000.0)), "";
        /// Makes it a lamp.
        light: Option<Light> = None, Kind::Optional(&Kind::Record(Light::schema)), "";
        /// Throws particles, which are only drawn.
        emitter: Option<Box<Emitter>> = None, Kind::Optional(&Kind::Record(Emitter::schema)), "";
        /// A sound to loop from its place.
        sound: Option<Box<SoundLoop>> = None, Kind::Optional(&Kind::Record(SoundLoop::schema)), "";
        /// Whether it is drawn.
        visible: bool = true, Kind::Bool, "";
        /// `false` makes a trigger: it blocks nothing and reports touches.
        solid: bool = true, Kind::Bool, "";
        /// Finer control of what it meets.
        collide: Collide = Collide::default(), Kind::Record(Collide::schema), "";
        /// Grip against bodies. Two surfaces use their mean.
        friction: f32 = 0.5, Kind::Number(between(0.0, 100.0)), "";
        /// The share of speed kept in a bounce. Two surfaces use the greater.
        bounce: f32 = 0.0, Kind::Number(between(0.0, 2.0)), "";
        /// Makes it a conveyor: its surface moves at this velocity, in its own axes, and it does not.
        surface_velocity: Vec3 = Vec3::ZERO, Kind::Triple(between(-1000.0, 1000.0)), "m/s";
        /// Multiplies the `acceleration` of a character on it. Ice is 0.1.
        grip: f32 = 1.0, Kind::Number(between(0.0, 100.0)), "";
        /// Multiplies the gravity and wind that it feels.
        gravity_scale: f32 = 1.0, Kind::Number(between(-1000.0, 1000.0)), "";
        /// Makes it a rigid body.
        body: Option<Body> = None, Kind::Optional(&Kind::Record(Body::schema)), "";
        /// What holds its body, by name: `{ "pivot": Hinge(axis: (0, 0, 1)) }`.
        joints: Joints = Joints::default(), Kind::Map(&Kind::Optional(&Kind::Choice(Joint::choice))), "";
        /// Makes it a capsule that walks.
        character: Option<Character> = None, Kind::Optional(&Kind::Record(Character::schema)), "";
        /// Input steers it and the camera follows it.
        player: bool = false, Kind::Bool, "";
        /// With `false`, input does not move this player. Scripts still hear it.
        controlled: bool = true, Kind::Bool, "";
        /// Gravity that it exerts on others.
        field: Option<Field> = None, Kind::Optional(&Kind::Record(Field::schema)), "";
        /// Lets a body or a character cling to what it has touched.
        magnet: Option<Magnet> = None, Kind::Optional(&Kind::Record(Magnet::schema)), "";
        /// Whether magnets can cling to it, if it is solid.
        magnetic: bool = true, Kind::Bool, "";
        /// Turns `magnetic` on and off on a schedule.
        magnetic_cycle: Option<Cycle> = None, Kind::Optional(&Kind::Record(Cycle::schema)), "";
        /// Keyframes to move along.
        path: Option<Path> = None, Kind::Optional(&Kind::Record(Path::schema)), "";
        /// Steady turning about its own axes.
        spin: Option<Vec3> = None, Kind::Optional(&TRIPLE), "°/s";
        /// Keeps it at another entity.
        follow: Option<Follow> = None, Kind::Optional(&Kind::Record(Follow::schema)), "";
        /// Fills its shape with water, which is never solid.
        water: Option<Water> = None, Kind::Optional(&Kind::Record(Water::schema)), "";
        /// How it moves. Left out, it follows from the other keys.
        mode: Option<Mode> = None, Kind::Optional(&Kind::Choice(Mode::choice)), "";
        /// Sets other properties while its condition holds.
        switch: Option<Box<Switch>> = None, Kind::Optional(&Kind::Record(Switch::schema)), "";
        /// Its Lua file, or a list of them.
        script: ScriptList = ScriptList::default(), Kind::Several(&Kind::File(FileType::Script)), "";
        /// Values for its scripts.
        params: Params = Params::default(), Kind::Map(&Kind::Any), "";
    }
}

record! {
    #[derive(Copy)]
    Collide, "`collide`", requires [] {
        /// It is stopped by scenery and movers.
        world: bool = true, Kind::Bool, "";
        /// It meets bodies and characters at all.
        actors: bool = true, Kind::Bool, "";
        /// It stops bodies and characters other than the player, or else only touches them.
        blocks_actors: bool = true, Kind::Bool, "";
        /// It stops the player, or else only touches them.
        blocks_players: bool = true, Kind::Bool, "";
    }
}

describe_choice!(Shape, "a shape" {
    /// A ball.
    Sphere "Sphere(radius: 1)" { radius: POSITIVE, "m"; }
    /// A box of that whole size.
    Box "Box(size: (1, 1, 1))" { size: Kind::Triple(SIZE), "m"; }
    /// A wedge that fills half of that box, and rises toward -Z.
    Ramp "Ramp(size: (2, 1, 4))" { size: Kind::Triple(SIZE), "m"; }
    /// Equal steps in that box, solid beneath, that rise toward -Z. The last is level with its top.
    Stairs "Stairs(size: (2, 2, 4), steps: 8)" { size: Kind::Triple(SIZE), "m"; steps: Kind::Whole(between(1.0, 1000.0)), ""; }
    /// A cylinder with round caps, which `height` includes.
    Capsule "Capsule(radius: 0.5, height: 2)" { radius: POSITIVE, "m"; height: POSITIVE, "m"; }
    /// A cylinder or a disk, about Y.
    Cylinder "Cylinder(radius: 1, height: 1)" { radius: POSITIVE, "m"; height: POSITIVE, "m"; }
    /// A cone with its tip at +Y.
    Cone "Cone(radius: 1, height: 2)" { radius: POSITIVE, "m"; height: POSITIVE, "m"; }
    /// A ring about Y. `radius` reaches the middle of the tube.
    Torus "Torus(radius: 3, tube_radius: 1)" { radius: POSITIVE, "m"; tube_radius: POSITIVE, "m"; }
    /// Everything within `radius` of a smooth curve through the points. `closed: true` joins its ends.
    Tube "Tube(points: [(0, 0, 0), (4, 0, 0)], radius: 1)" {
        points: Kind::List(&TRIPLE), "m"; radius: POSITIVE, "m"; closed: Kind::Bool, "";
    } optional [closed]
    /// The triangles of a glTF, GLB or OBJ file, or of one named `node` of it, at an optional `scale`. On a body, their convex hull.
    Mesh "Mesh(file: \"rock.glb\")" { file: Kind::File(FileType::Mesh), ""; scale: TRIPLE, ""; node: Kind::Optional(&Kind::Text), ""; } optional [scale, node]
});

impl EntityDef {
    pub fn is_solid(&self) -> bool {
        self.solid && self.water.is_none() && self.cuts.is_none()
    }

    /// The entity in whose frame it is placed, and the key that names it.
    pub fn attachment(&self) -> Option<(&'static str, &EntityName)> {
        let keys = [("on", &self.on), ("cuts", &self.cuts), ("parent", &self.parent)];
        keys.into_iter().find_map(|(key, name)| Some((key, name.as_ref()?)))
    }

    /// Its `position` and `rotation` as they are written, before any ground is stood on.
    pub fn pose(&self) -> Pose {
        Pose::from_parts(self.position, frame::from_degrees(self.rotation))
    }

    pub fn has_tag(&self, tag: &str) -> bool {
        self.tags.iter().any(|own| &**own == tag)
    }

    /// The mode that it starts in.
    pub fn first_mode(&self) -> Mode {
        match self.mode {
            Some(mode) => mode,
            None if self.character.is_some() => Mode::Walking,
            None if self.body.is_some() && self.player => Mode::Rolling,
            None if self.body.is_some() => Mode::Falling,
            None if self.follow.is_some() => Mode::Trailer,
            None if self.path.is_some() => Mode::MovingBrush,
            None if self.spin.is_some() => Mode::Rotating,
            None => Mode::Still,
        }
    }
}
