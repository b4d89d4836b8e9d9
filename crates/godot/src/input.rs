//! Turns any input into a tree of nodes: a scene as it is, and a shader or material on a stand-in.

use std::path::Path;
use std::sync::Arc;

use shadeloom_assets::{Bitmap, named_mesh, read_mesh};
use shadeloom_frame::{Dimension, Mesh};
use shadeloom_godot_files::{Family, MeshData, Node, Properties, Resource, TextureData, ending, unsupported};
use shadeloom_scene::{MeshChoice, Options, Setting};
use shadeloom_source::{Diagnostic, Result};

use crate::context::Context;
use crate::material::{MaterialId, SlotImage};

pub struct Input {
    pub root: Node,
    /// The size of picture that it asks for.
    pub size: Option<[u32; 2]>,
    /// The material of a shader file, to which no file gives any textures.
    pub bare: Option<MaterialId>,
}

pub fn read(path: &Path, context: &mut Context) -> Result<Input> {
    refuse("a vertex shader file", context.options.vertex_shader.is_some(), "a Godot shader")?;
    let resource = match ending(path).as_str() {
        "tscn" => return scene(path, context),
        "res" | "scn" | "material" => {
            let fault =
                unsupported("a binary resource").with_help("save it from Godot as `.tres` or `.tscn`");
            return Err(fault.in_file(path).into());
        }
        "tres" => {
            let document = context.files.document(path)?;
            let Some(resource) = document.resource() else { return scene(path, context) };
            resource.clone()
        }
        _ => Arc::new(Resource::of_file("Shader", path.to_owned())),
    };
    refuse("--node", context.options.node.is_some(), "a shader or material")?;
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    stand_in(&name, resource, context)
}

fn refuse(option: &str, is_given: bool, input: &str) -> Result<(), Diagnostic> {
    if is_given {
        Err(Diagnostic::error("unused-option", format!("{option} cannot be used with {input}")))
    } else {
        Ok(())
    }
}

fn scene(path: &Path, context: &mut Context) -> Result<Input> {
    let options = &context.options;
    refuse("an image argument", !options.images.is_empty(), "a scene; give a texture with --set NAME=FILE")?;
    let mut root = context.files.scene(path)?;
    if let Some(wanted) = &options.node {
        root = select(root, wanted)?;
    }
    if options.mesh.is_some() || options.subdivide.is_some() {
        let count = replace_meshes(&mut root, context)?;
        refuse(
            "--mesh or --subdivide",
            count == 0,
            "a scene that has no primitive mesh with a ShaderMaterial",
        )?;
    }
    let project = context.files.project();
    let side = |name: &str, default| {
        project.settings.count(&format!("display/window/size/viewport_{name}"), default)
    };
    let size = project.file.is_some().then_some([side("width", 1152)?.max(1), side("height", 648)?.max(1)]);
    Ok(Input { root, size, bare: None })
}

/// A node inside a sub-viewport is drawn as that viewport shows it.
fn select(mut root: Node, wanted: &str) -> Result<Node, Diagnostic> {
    root.select(wanted)?;
    let holds_selection =
        |node: &&Node| node.family() == Family::Viewport && node.walk().any(|node| node.is_selected);
    let path = &root.find(wanted)?.path;
    let innermost =
        root.walk().filter(|node| node.path == *path || !node.is_selected).filter(holds_selection).last();
    Ok(innermost.map(|viewport| Node { class: "Node".into(), ..viewport.clone() }).unwrap_or(root))
}

/// Applies `--mesh` and `--subdivide` to the selected nodes that draw a user's shader, and counts them.
fn replace_meshes(node: &mut Node, context: &Context) -> Result<usize> {
    let mut count =
        node.children.iter_mut().map(|child| replace_meshes(child, context)).sum::<Result<usize>>()?;
    let (files, options) = (&context.files, &context.options);
    let is_candidate = node.is_selected && &*node.class == "MeshInstance3D";
    let Some(mesh) = is_candidate.then(|| files.resource(node, "mesh")).transpose()?.flatten() else {
        return Ok(count);
    };
    let slots =
        [node.get("material_override"), node.get("surface_material_override/0"), mesh.get("material")];
    let material = slots.into_iter().flatten().next().map(|slot| files.resolve(slot)).transpose()?.flatten();
    let Some(material) = material.filter(|material| &*material.class == "ShaderMaterial") else {
        return Ok(count);
    };
    let replacement = match (&options.mesh, options.subdivide) {
        (None, Some(cuts)) if &*mesh.class != "ArrayMesh" => {
            let keys = [
                "subdivide_width",
                "subdivide_height",
                "subdivide_depth",
                "rings",
                "radial_segments",
                "ring_segments",
            ];
            Resource::new(
                &mesh.class,
                keys.iter().fold(mesh.properties.clone(), |it, key| it.with(key, i64::from(cuts))),
            )
        }
        (Some(_), _) => mesh_resource(context)?,
        _ => return Ok(count),
    };
    node.properties.set("mesh", replacement);
    node.properties.set("material_override", material);
    count += 1;
    Ok(count)
}

fn chosen_mesh(options: &Options) -> Result<Mesh, Diagnostic> {
    match &options.mesh {
        Some(MeshChoice::File(path)) => {
            refuse("--subdivide", options.subdivide.is_some(), "a mesh file")?;
            read_mesh(path)
        }
        Some(MeshChoice::Named(name)) => named_mesh(name, options.subdivide),
        None => named_mesh("sphere", options.subdivide),
    }
}

fn mesh_resource(context: &Context) -> Result<Resource> {
    if let Some(MeshChoice::File(path)) = &context.options.mesh {
        context.files.mark_read(path);
    }
    Ok(Resource::of_mesh(Arc::new(MeshData::single(&chosen_mesh(&context.options)?))))
}

fn holding(class: &str, key: &str, held: impl Into<Arc<Resource>>) -> Resource {
    Resource::new(class, Properties::default().with(key, held.into()))
}

fn stand_in(name: &str, resource: Arc<Resource>, context: &mut Context) -> Result<Input> {
    let is_bare = matches!(&*resource.class, "Shader" | "VisualShader");
    let resource = if is_bare { Arc::new(holding("ShaderMaterial", "shader", resource)) } else { resource };
    let material = match &*resource.class {
        "ShaderMaterial" => Some(
            context
                .shader_material(&resource)?
                .ok_or_else(|| resource.error("this material has no shader"))?,
        ),
        _ => None,
    };
    let kind = material.map_or(&*resource.class, |id| context[id].shader().kind()).to_owned();
    let mut images = context.options.images.clone().into_iter();
    let mut input = Input {
        root: Node::new(name, "Node", Properties::default()),
        size: None,
        bare: material.filter(|_| is_bare),
    };
    let node = |class, properties| Node {
        location: resource.location.clone(),
        ..Node::new(name, class, properties)
    };
    let holding_it = |key: &str| Properties::default().with(key, resource.clone());
    let under_sky = |sky: Arc<Resource>| {
        let environment =
            Resource::new("Environment", Properties::default().with("background_mode", 2).with("sky", sky));
        node("WorldEnvironment", Properties::default().with("environment", environment))
    };
    let shown = match kind.as_str() {
        "spatial" | "StandardMaterial3D" | "ORMMaterial3D" => {
            node("MeshInstance3D", holding_it("material_override").with("mesh", mesh_resource(context)?))
        }
        "sky" | "ProceduralSkyMaterial" | "PanoramaSkyMaterial" | "PhysicalSkyMaterial" => {
            under_sky(holding("Sky", "sky_material", resource.clone()).into())
        }
        "Sky" => under_sky(resource.clone()),
        "Environment" => node("WorldEnvironment", holding_it("environment")),
        "canvas_item" | "CanvasItemMaterial" => {
            let image =
                images.next().map(|path| context.files.image_file(&path, Dimension::D2)).transpose()?;
            input.size = image.as_ref().map(|image| [image.texture.size()[0], image.texture.size()[1]]);
            let (backdrop, texture) = flat_textures(image, material, context);
            input.root.children.extend(
                backdrop.map(|backdrop| full_frame("Backdrop", Some(backdrop), Properties::default())),
            );
            Node { location: resource.location.clone(), ..full_frame(name, texture, holding_it("material")) }
        }
        class if class.ends_with("Mesh") => node("MeshInstance3D", holding_it("mesh")),
        class
            if class.ends_with("Texture2D") || class.ends_with("Texture1D") || class.ends_with("Texture") =>
        {
            full_frame(name, context.files.texture_data(&resource)?, Properties::default())
        }
        kind => {
            let what = if material.is_some() { format!("a {kind} shader") } else { format!("a {kind}") };
            let source = material
                .and_then(|id| context[id].module().sources.first().map(|source| source.location(0..0)));
            return Err(unsupported(&what).at(resource.location.clone().or(source)).into());
        }
    };
    let is_mesh_chosen = context.options.mesh.is_some() || context.options.subdivide.is_some();
    if is_mesh_chosen && shown.get("material_override").is_none() {
        refuse("--mesh or --subdivide", &*shown.class != "WorldEnvironment", "this input")?;
        input.root.children.push(Node::new(
            "Mesh",
            "MeshInstance3D",
            Properties::default().with("mesh", mesh_resource(context)?),
        ));
    }
    input.root.children.push(shown);
    give_images(images, material, context)?;
    Ok(input)
}

/// What lies behind a 2D shader, for one that reads the screen, and its `TEXTURE`.
fn flat_textures(
    image: Option<TextureData>,
    material: Option<MaterialId>,
    context: &Context,
) -> (Option<TextureData>, Option<TextureData>) {
    let material = material.map(|id| &context[id]);
    let reads_screen =
        material.is_some_and(|it| it.textures().iter().any(|slot| matches!(slot.image, SlotImage::Screen)));
    let reads_texture =
        material.is_none_or(|it| it.shader().uses("TEXTURE") || it.shader().uses("TEXTURE_PIXEL_SIZE"));
    let given_or = |make: fn() -> Bitmap| image.clone().unwrap_or_else(|| make().into_texture(false).into());
    (
        reads_screen.then(|| given_or(Bitmap::test_picture)),
        (reads_texture || image.is_some()).then(|| given_or(Bitmap::test_sprite)),
    )
}

fn full_frame(name: &str, texture: Option<TextureData>, properties: Properties) -> Node {
    let stretched = properties.with("anchor_right", 1.0).with("anchor_bottom", 1.0);
    match texture {
        Some(texture) => Node::new(
            name,
            "TextureRect",
            stretched.with("expand_mode", 1).with("texture", Resource::of_texture(texture)),
        ),
        None => Node::new(name, "ColorRect", stretched),
    }
}

/// Images go to the samplers that have none, in order.
fn give_images(
    images: impl Iterator<Item = std::path::PathBuf>,
    material: Option<MaterialId>,
    context: &mut Context,
) -> Result<()> {
    for image in images {
        let taker = material.and_then(|id| Some((id, context[id].unbound_samplers().next()?.to_owned())));
        let (id, name) = taker.ok_or_else(|| {
            Diagnostic::error(
                "unused-option",
                format!("the shader has no free sampler for {}", image.display()),
            )
        })?;
        context.materials[id.0].set(&name, &Setting::Image(image), &context.files)?;
    }
    Ok(())
}
