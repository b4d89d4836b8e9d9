//! Which samples a primitive reaches, and what it carries there.

use proptest::prelude::*;
use shadeloom_cpu::CpuRenderer;
use shadeloom_frame::*;

use crate::support::*;

const SIZE: [u32; 2] = [32, 64];
const WHITE: [f32; 4] = [1.0; 4];

/// The top-left rule, on coordinates in eighths of a pixel.
fn covers(corners: [[i64; 2]; 3], [x, y]: [i64; 2]) -> bool {
    let side = |from: [i64; 2], to: [i64; 2], [x, y]: [i64; 2]| {
        (to[0] - from[0]) * (y - from[1]) - (to[1] - from[1]) * (x - from[0])
    };
    let [a, b, c] = corners;
    let edges = if side(a, b, c) > 0 { [(a, b), (b, c), (c, a)] } else { [(a, c), (c, b), (b, a)] };
    edges.into_iter().all(|(from, to)| {
        let is_top_left = to[1] < from[1] || (to[1] == from[1] && to[0] > from[0]);
        side(from, to, [x, y]) >= i64::from(!is_top_left)
    })
}

fn corners() -> impl Strategy<Value = [[i64; 2]; 3]> {
    // Often on half pixels, so that edges run through samples.
    let coordinate = || prop_oneof![(-10..140i64).prop_map(|halves| 4 * halves), -40..560i64];
    [[coordinate(), coordinate()], [coordinate(), coordinate()], [coordinate(), coordinate()]]
}

fn awkward() -> impl Strategy<Value = f32> {
    prop_oneof![4 => -2.0..2.0f32, 1 => any::<u32>().prop_map(f32::from_bits), 1 => Just(0.0), 1 => Just(f32::NAN), 1 => Just(f32::MAX)]
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn samples_follow_the_top_left_rule(all in prop::collection::vec(corners(), 1..12), is_multisampled: bool) {
        let positions: &[[i64; 2]] = if is_multisampled { &[[3, 1], [7, 3], [1, 5], [5, 7]] } else { &[[4, 4]] };
        let vertices: Vec<_> = all.as_flattened().iter().map(|corner| (at(SIZE, corner.map(|eighths| eighths as f32 / 8.0), 0.5), WHITE)).collect();
        let resolved = Target::new(SIZE, Format::Rgba32Float);
        let drawn = Target::with_shape(TargetShape { samples: positions.len() as u32, ..*resolved.shape() });
        let copy = Step::Copy { from: (&drawn).into(), to: (&resolved).into() };
        for (index, pixel) in floats(&[pass(&drawn, vec![triangles(&vertices, adding())]), copy], &resolved).iter().enumerate() {
            let [x, y] = [index as i64 % 32 * 8, index as i64 / 32 * 8];
            let layers = |sample: &[i64; 2]| all.iter().filter(|&&corners| covers(corners, [x + sample[0], y + sample[1]])).count();
            prop_assert_eq!(pixel[0], positions.iter().map(layers).sum::<usize>() as f32 / positions.len() as f32);
        }
    }

    #[test]
    fn no_vertex_can_break_it_and_threads_change_nothing(
        positions in prop::collection::vec([awkward(), awkward(), awkward(), awkward()], 60),
        topology in prop::sample::select(&[Topology::Triangles, Topology::Lines, Topology::Points]),
        depth_clamp: bool,
    ) {
        let vertices: Vec<_> = positions.iter().zip(0..).map(|(&position, number)| (position, [number as f32 / 60.0, 0.5, 1.0, 1.0])).collect();
        let target = Target::new([37, 51], Format::Rgba8);
        let steps = [pass(&target, vec![draw(vertex_colors(), topology, &vertices, State { depth_clamp, ..nearest_wins() })])];
        let [one, three] = [1, 3].map(|threads| read(&mut CpuRenderer::new(Some(threads)).unwrap(), &steps, &target));
        prop_assert_eq!(one, three);
    }
}

#[test]
fn a_floor_that_passes_behind_the_camera_is_whole_and_in_perspective() {
    // One unit below an eye that sees 90 degrees; the colour is the place on the floor.
    let corner = |x: f32, distance: f32| ([x, -1.0, distance - 0.1, distance], [x, distance, 0.0, 1.0]);
    let [a, b, c, d] =
        [corner(-900.0, -50.0), corner(900.0, -50.0), corner(900.0, 500.0), corner(-900.0, 500.0)];
    for (index, &pixel) in picture(SIZE, vec![triangles(&[a, b, c, a, c, d], adding())]).iter().enumerate() {
        let [right, down] =
            [(index % 32) as f32 / 16.0 - 31.0 / 32.0, (index / 32) as f32 / 32.0 - 63.0 / 64.0];
        let expected = if down < 0.0 { [0.0; 4] } else { [right / down, 1.0 / down, 0.0, 1.0] };
        assert_near(pixel, expected, 0.02 / down.abs());
    }
}

#[test]
fn screen_and_flat_varyings_ignore_perspective() {
    let vertices = [
        ([-1.0, -1.0, 0.0, 1.0], [5.0; 4]),
        ([12.0, -4.0, 0.0, 4.0], [69.0; 4]),
        ([-2.0, 6.0, 0.0, 2.0], [5.0; 4]),
    ];
    let paint = |kind| {
        picture(
            SIZE,
            vec![draw(pipeline(kind, |_, color| color), Topology::Triangles, &vertices, State::default())],
        )
    };
    assert!(paint(Interpolation::Flat).iter().all(|&pixel| pixel == [5.0; 4]));
    for (index, &pixel) in paint(Interpolation::Screen).iter().enumerate() {
        assert_near(pixel, [5.5 + (index % 32) as f32; 4], 1e-4);
    }
}

#[test]
fn winding_decides_what_is_culled() {
    for (front, cull, is_drawn) in [
        (Winding::CounterClockwise, Cull::Back, true),
        (Winding::Clockwise, Cull::Back, false),
        (Winding::CounterClockwise, Cull::Front, false),
    ] {
        let pixels = picture(
            [3, 3],
            vec![triangles(&everywhere(0.5, WHITE), State { front, cull, ..State::default() })],
        );
        assert_eq!(pixels[4] == WHITE, is_drawn, "{front:?} {cull:?}");
    }
}

#[test]
fn lines_and_points_are_one_pixel_wide() {
    let lit = |topology, points: &[[f32; 2]]| -> Vec<usize> {
        let vertices: Vec<_> = points.iter().map(|&point| (at(SIZE, point, 0.5), WHITE)).collect();
        let pixels = picture(SIZE, vec![draw(vertex_colors(), topology, &vertices, State::default())]);
        (0..pixels.len()).filter(|&index| pixels[index] == WHITE).collect()
    };
    assert_eq!(lit(Topology::Points, &[[3.2, 17.9]]), [17 * 32 + 3]);
    let rows: Vec<_> =
        lit(Topology::Lines, &[[4.3, 2.0], [20.1, 50.0]]).iter().map(|index| index / 32).collect();
    assert_eq!(rows, Vec::from_iter(2..50));
    assert_eq!(lit(Topology::Lines, &[[-1e6, 1.5], [1e6, 1.5]]), Vec::from_iter(32..64));
}

#[test]
fn a_draw_keeps_to_its_viewport_and_scissor() {
    let (viewport, scissor) =
        (Rect { x: 3, y: 10, width: 9, height: 20 }, Rect { x: 6, y: 0, width: 99, height: 19 });
    let limited = Draw {
        viewport: Some(viewport),
        scissor: Some(scissor),
        ..triangles(&everywhere(0.5, WHITE), State::default())
    };
    for (index, &pixel) in picture(SIZE, vec![limited]).iter().enumerate() {
        assert_eq!(pixel == WHITE, (6..12).contains(&(index % 32)) && (10..19).contains(&(index / 32)));
    }
}

#[test]
fn every_instance_is_drawn_however_many_there_are() {
    let mut many = triangles(&everywhere(0.5, WHITE), adding());
    let Geometry::Mesh { instances, .. } = &mut many.geometry else { unreachable!() };
    instances.count = 100_000;
    assert_eq!(picture([1, 1], vec![many]), [[100_000.0; 4]]);
}
