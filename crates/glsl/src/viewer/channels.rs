//! What feeds each sampler: a pass of its name, an image in order, or a file named in a comment.

use shadeloom_assets::Bitmap;
use shadeloom_frame::Wrap;
use shadeloom_scene::Options;
use shadeloom_source::{Diagnostic, Location};

use super::SCENE;
use crate::channel::{Channel, Feed};
use crate::is_image;
use crate::plan::{Plan, Size};

/// The samplers that need a part of glslViewer that is not here, by how their names start.
const UNSUPPORTED: [(&str, &str); 4] = [
    ("u_pyramid", "a PYRAMID pass"),
    ("u_flood", "a FLOOD pass"),
    ("u_sceneBuffer", "a SCENE_BUFFER pass"),
    ("u_lightShadowMap", "glslViewer's shadow map"),
];

pub fn bind(plan: &mut Plan, options: &Options) -> Result<(), Diagnostic> {
    let last = plan.passes.len() - 1;
    let buffers: Vec<_> = plan.passes[..last].iter().map(|pass| pass.name.clone()).collect();
    let (mut sizes, mut lacking) = (Vec::new(), Vec::new());
    for shader in plan.passes.iter_mut().flat_map(|pass| &mut pass.shaders) {
        let mut channels = Vec::new();
        for (entry, leaf) in shader.leaves().filter(|(_, leaf)| leaf.dimension().is_some()) {
            let (name, declaration) = (leaf.name.as_str(), entry.location(leaf));
            let buffer = |name: &str| buffers.iter().position(|buffer| buffer == name);
            let channel = match (buffer(name), buffer(SCENE)) {
                (Some(pass), _) => {
                    sizes.extend(
                        commented_size(comment(&declaration))
                            .filter(|_| name != SCENE)
                            .map(|size| (pass, size)),
                    );
                    Channel::new(Feed::Pass(pass))
                }
                (_, Some(scene)) if name == "u_sceneDepth" => Channel::new(Feed::Depth(scene)),
                _ => commented_image(&declaration)?.unwrap_or(Channel::new(Feed::Nothing)),
            };
            let unsupported = UNSUPPORTED.iter().find(|(start, _)| leaf.is_read && name.starts_with(start));
            lacking.extend(unsupported.map(|&(_, what)| (what, declaration)));
            channels.push((name.to_owned(), channel));
        }
        shader.channels.extend(channels);
        for (number, image) in options.images.iter().enumerate() {
            // The glsl-canvas editor extension has its own names, and so has code from Shadertoy.
            let names = ["u_tex", "u_texture_", "iChannel"].map(|start| format!("{start}{number}"));
            let name =
                names.iter().find(|name| shader.channels.contains_key(*name)).unwrap_or(&names[0]).clone();
            shader.channels.insert(name, Channel::new(Feed::File(image.clone())));
        }
    }
    sizes.into_iter().for_each(|(pass, size)| plan.passes[pass].size = size);
    lacking.into_iter().try_for_each(|(what, declaration)| plan.leave_out(what, declaration, options))
}

/// What follows `//` on a declaration's line.
fn comment(declaration: &Location) -> &str {
    let source = declaration.source();
    let rest = &source.text()[declaration.range().start..source.line_range(declaration.line()).end];
    rest.split_once("//").map_or("", |(_, comment)| comment.trim())
}

/// `256x128`, or a scale such as `0.5`.
fn commented_size(comment: &str) -> Option<Size> {
    let word = comment.split_whitespace().next()?;
    match word.split_once('x') {
        Some((width, height)) => Some(Size::Fixed([width.parse().ok()?, height.parse().ok()?])),
        None => word.parse().ok().filter(|&scale: &f32| scale > 0.0).map(Size::Scaled),
    }
}

/// As in WebGL 1, only an image whose sides are powers of two repeats.
fn commented_image(declaration: &Location) -> Result<Option<Channel>, Diagnostic> {
    let name = comment(declaration);
    if !is_image(name.as_ref()) {
        return Ok(None);
    }
    let mut channel = Channel::new(Feed::beside(declaration.path(), name));
    if let Feed::File(path) = &channel.feed {
        let size = Bitmap::read(path).map_err(|fault| fault.at(declaration.clone()))?.size();
        if !size.into_iter().all(u32::is_power_of_two) {
            channel.sampler.wrap = Wrap::Clamp;
        }
    }
    Ok(Some(channel))
}
