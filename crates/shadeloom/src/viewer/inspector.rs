//! The side panel of settings: the preview's switches, then the shader's parameters.

use eframe::egui::{Button, CollapsingHeader, DragValue, Label, RichText, TextEdit, Ui};
use shadeloom_assets::Primitive;
use shadeloom_scene::{MeshChoice, Parameter};

use super::parameters::{self, row, title};
use super::wish::mesh_text;
use super::{Model, choice};
use crate::Normals;

/// With more parameters than this there is a field to search them.
const FEW_PARAMETERS: usize = 10;
const FIRST_SUBDIVISION: u32 = 32;
const FINEST_SUBDIVISION: u32 = 1024;

#[derive(Default)]
pub struct Inspector {
    search: String,
}

impl Inspector {
    pub fn show(&mut self, ui: &mut Ui, model: &mut Model) {
        let section = |name| CollapsingHeader::new(RichText::new(name).strong()).default_open(true);
        // A mesh that the input refuses must stay within reach, to be taken back.
        if model.has_camera() || model.wish.scene.mesh.is_some() {
            section("Preview").show_unindented(ui, |ui| preview(ui, model));
            ui.separator();
        }
        section("Parameters").show_unindented(ui, |ui| self.parameters(ui, model));
    }

    fn parameters(&mut self, ui: &mut Ui, model: &mut Model) {
        let Model { loaded: Some(loaded), wish, .. } = model else { return };
        if loaded.parameters.is_empty() {
            ui.weak("Add a uniform to the shader, and it appears here.");
        }
        if loaded.parameters.len() > FEW_PARAMETERS || !self.search.is_empty() {
            ui.add(TextEdit::singleline(&mut self.search).hint_text("Search").desired_width(f32::INFINITY));
        }
        let search = title(&self.search).to_lowercase();
        let matches = |parameter: &&Parameter| title(&parameter.name).to_lowercase().contains(&search);
        let shown: Vec<_> = loaded.parameters.iter().filter(matches).collect();
        for members in shown.chunk_by(|a, b| a.group == b.group) {
            let mut rows =
                |ui: &mut Ui| members.iter().for_each(|parameter| parameters::edit(ui, parameter, wish));
            match &members[0].group {
                None => rows(ui),
                Some(group) => {
                    let name: Vec<_> = group.split(['.', '/']).map(title).collect();
                    CollapsingHeader::new(name.join(" / "))
                        .id_salt(&members[0].name)
                        .default_open(true)
                        .show(ui, rows);
                }
            }
        }
    }
}

fn preview(ui: &mut Ui, model: &mut Model) {
    let (scene, look) = (&mut model.wish.scene, &mut model.wish.look);
    let mut meshes: Vec<_> =
        Primitive::NAMES.iter().filter(|&&name| name != "cube").map(|&name| MeshChoice::from(name)).collect();
    meshes.extend(scene.mesh.clone().filter(|mesh| !meshes.contains(mesh)));
    let meshes = meshes
        .into_iter()
        .map(|mesh| (title(&mesh_text(&mesh)), mesh))
        .map(|(label, mesh)| (Some(mesh), label));
    row(ui, "Mesh", |ui| {
        _ = choice(ui, "Mesh", &mut scene.mesh, [(None, "Default".to_owned())].into_iter().chain(meshes))
    });
    row(ui, "Subdivide", |ui| {
        let mut is_on = scene.subdivide.is_some();
        ui.checkbox(&mut is_on, "").accessible_name("Subdivide");
        scene.subdivide = is_on.then(|| scene.subdivide.unwrap_or(FIRST_SUBDIVISION));
        if let Some(cuts) = &mut scene.subdivide {
            let field =
                DragValue::new(cuts).range(0..=FINEST_SUBDIVISION).clamp_existing_to_range(false).speed(0.25);
            ui.add(field.update_while_editing(false)).accessible_name("Cuts");
        }
    });
    let normals = [
        (Normals::Shader, "The shader's"),
        (Normals::Exact, "Exact"),
        (Normals::Color, "Paint as colour"),
        (Normals::Error, "Paint their error"),
    ];
    row(ui, "Normals", |ui| _ = choice(ui, "Normals", &mut look.normals, normals));
    ui.horizontal_wrapped(|ui| {
        ui.checkbox(&mut look.wireframe, "Wireframe");
        for (is_off, name) in [(&mut scene.no_sun, "Sun"), (&mut scene.no_environment, "Environment")] {
            *is_off ^= ui.checkbox(&mut !*is_off, name).clicked();
        }
    });
    ui.horizontal(|ui| {
        let reset = ui.add_enabled(scene.camera.is_some(), Button::new("Reset camera"));
        if reset.on_hover_text("F").clicked() {
            scene.camera = None;
        }
        ui.add(Label::new(RichText::new("Drag, Shift-drag and scroll move it").weak()).truncate());
    });
}
