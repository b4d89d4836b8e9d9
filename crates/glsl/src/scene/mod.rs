//! A plan, with the values set on it, as frames.

mod frames;
mod mipmaps;

use std::collections::{BTreeMap, HashSet};

use shadeloom_frame::{Dimension, Frame};
use shadeloom_scene::{Facts, Options, Parameter, Scene, Setting, View};
use shadeloom_source::{Diagnostic, Result};

use self::frames::PassState;
use crate::channel::{Channel, Feed, Textures};
use crate::inputs::{self, Inputs};
use crate::plan::{Plan, Shader};
use crate::shadertoy::tab_name;
use crate::uniforms::Leaf;

pub struct GlslScene {
    plan: Plan,
    options: Options,
    settings: BTreeMap<String, Setting>,
    /// The channels of each shader of each pass before anything was set.
    own_channels: Vec<Vec<BTreeMap<String, Channel>>>,
    textures: Textures,
    states: Vec<PassState>,
    facts: Facts,
}

impl GlslScene {
    pub fn new(plan: Plan, options: &Options) -> Result<Self> {
        let own_channels = plan
            .passes
            .iter()
            .map(|pass| pass.shaders.iter().map(|shader| shader.channels.clone()).collect())
            .collect();
        let states = plan.passes.iter().map(|_| PassState::default()).collect();
        let (settings, textures, facts) = Default::default();
        let mut scene =
            Self { plan, options: options.clone(), settings, own_channels, textures, states, facts };
        scene.facts = scene.gather_facts();
        Ok(scene)
    }

    fn shaders(&self) -> impl Iterator<Item = (usize, &Shader)> {
        self.plan
            .passes
            .iter()
            .enumerate()
            .flat_map(|(place, pass)| pass.shaders.iter().map(move |shader| (place, shader)))
    }

    fn area(&self) -> f32 {
        self.plan.model.as_ref().map_or(1.0, |model| model.area)
    }

    /// Whether the user gives this uniform its numbers, and not the host.
    fn is_settable(shader: &Shader, leaf: &Leaf) -> bool {
        let is_a_size =
            inputs::measured_sampler(&leaf.name).is_some_and(|sampler| shader.channels.contains_key(sampler));
        leaf.dimension().is_none() && !is_a_size && !Inputs::is_given(&leaf.name)
    }

    fn default_of(&self, leaf: &Leaf) -> Vec<f64> {
        let hosts =
            inputs::default_of(&leaf.name, self.area()).filter(|numbers| numbers.len() == leaf.default.len());
        hosts.unwrap_or_else(|| leaf.default.clone())
    }

    fn numbers(&self, leaf: &Leaf) -> Vec<f64> {
        match self.settings.get(&leaf.name) {
            Some(Setting::Numbers(numbers)) => numbers.clone(),
            Some(Setting::Color(color)) => color.map(f64::from).into(),
            _ => self.default_of(leaf),
        }
    }

    /// A name such as `BufferA.iChannel0` reaches one pass, and wins over the plain name.
    fn channel_setting(&self, pass: &str, name: &str) -> Option<&Setting> {
        self.settings.get(&format!("{pass}.{name}")).or(self.settings.get(name))
    }

    fn channel(&self, pass: usize, name: &str, own: &Channel) -> Channel {
        let pass = &self.plan.passes[pass].name;
        let mut channel = match self.channel_setting(pass, name) {
            Some(Setting::Image(path)) => {
                let text = path.to_string_lossy();
                let wanted = if text == "self" { pass } else { tab_name(&text).unwrap_or(&text) };
                let buffers = &self.plan.passes[..self.plan.passes.len() - 1];
                Channel::new(
                    buffers
                        .iter()
                        .position(|buffer| buffer.name == wanted)
                        .map_or(Feed::File(path.clone()), Feed::Pass),
                )
            }
            _ => own.clone(),
        };
        channel.adjust(|option| match self.channel_setting(pass, &format!("{name}.{option}"))? {
            Setting::Numbers(numbers) => numbers.first().copied(),
            _ => None,
        });
        channel
    }

    /// Gives every shader the channels that the settings make, and reads their images.
    fn rebind(&mut self) -> Result<()> {
        for (pass, shaders) in self.own_channels.iter().enumerate() {
            for (place, own) in shaders.iter().enumerate() {
                let channels: BTreeMap<_, _> =
                    own.iter().map(|(name, own)| (name.clone(), self.channel(pass, name, own))).collect();
                let shader = &mut self.plan.passes[pass].shaders[place];
                for (name, channel) in
                    channels.iter().filter(|(name, channel)| channel.feed != shader.channels[*name].feed)
                {
                    self.textures.get(channel, dimension_of(shader, name))?;
                }
                shader.channels = channels;
            }
        }
        Ok(())
    }

    fn gather_facts(&self) -> Facts {
        let mut facts =
            Facts { files: self.plan.files.clone(), notes: self.plan.notes.clone(), ..Facts::default() };
        for (place, shader) in self.shaders() {
            facts.modules.extend(
                shader
                    .entries()
                    .map(|entry| entry.module.clone())
                    .filter(|module| module.sources.iter().any(|source| !source.is_built_in())),
            );
            facts.is_animated |=
                shader.leaves().any(|(_, leaf)| leaf.is_read && inputs::changes_with_time(&leaf.name));
            for (entry, leaf, feed) in shader.read_samplers() {
                match feed {
                    Feed::File(path) => facts.files.push(path.clone()),
                    &(Feed::Pass(read) | Feed::Depth(read)) => {
                        facts.has_feedback |= read >= place;
                        let guess = shader.channels[&leaf.name].is_guess.then(|| self.guessed(leaf, read));
                        facts.notes.extend(guess.map(|note| note.at(entry.location(leaf))));
                    }
                    Feed::Nothing | Feed::Absent(_) => {
                        facts.notes.push(self.unbound(place, leaf, feed).at(entry.location(leaf)))
                    }
                }
            }
        }
        let sources = facts.modules.iter().flat_map(|module| &module.sources);
        facts.files.extend(sources.map(|source| source.path().to_owned()).filter(|path| path.is_file()));
        facts.files.sort();
        facts.files.dedup();
        let mut told = HashSet::new();
        facts.notes.retain(|note| told.insert(note.to_string()));
        Facts {
            is_animated: facts.is_animated || facts.has_feedback,
            orbit: self.plan.model.as_ref().and_then(|model| model.orbit),
            ..facts
        }
    }

    fn unbound(&self, pass: usize, leaf: &Leaf, feed: &Feed) -> Diagnostic {
        let name = &leaf.name;
        let cause =
            if let Feed::Absent(what) = feed { format!("wants {what}") } else { "has no texture".into() };
        let help = if self.has_tabs() {
            format!(
                "bind an image or a buffer with --set {}.{name}=FILE or =BufferA",
                self.plan.passes[pass].name
            )
        } else {
            format!("bind an image with --set {name}=FILE")
        };
        Diagnostic::note("unbound-texture", format!("`{name}` {cause}, so it reads as black")).with_help(help)
    }

    fn guessed(&self, leaf: &Leaf, read: usize) -> Diagnostic {
        let (name, buffer) = (&leaf.name, &self.plan.passes[read].name);
        Diagnostic::note(
            "guessed-channel",
            format!("nothing says what `{name}` reads, so it is given {buffer}"),
        )
        .with_help(format!("say so in this tab with a line such as `// {name}: {buffer}`"))
    }

    /// Whether each pass has channels of its own.
    fn has_tabs(&self) -> bool {
        self.plan.passes.len() > 1 && tab_name(&self.plan.passes[0].name).is_some()
    }
}

fn dimension_of(shader: &Shader, sampler: &str) -> Dimension {
    let named = shader.leaves().filter(|(_, leaf)| leaf.name == sampler);
    named.max_by_key(|(_, leaf)| leaf.is_read).and_then(|(_, leaf)| leaf.dimension()).unwrap_or(Dimension::D2)
}

impl Scene for GlslScene {
    fn parameters(&self) -> Vec<Parameter> {
        let mut all = Vec::new();
        for (_, shader) in self.shaders() {
            let settable = shader.leaves().filter(|(_, leaf)| Self::is_settable(shader, leaf));
            all.extend(settable.map(|(_, leaf)| leaf.numbers_parameter(self.default_of(leaf))));
        }
        for is_of_one_pass in [false, true].into_iter().take(if self.has_tabs() { 2 } else { 1 }) {
            for (pass, shader) in self.shaders() {
                let prefix =
                    if is_of_one_pass { format!("{}.", self.plan.passes[pass].name) } else { String::new() };
                let of = |(name, channel): (&String, &Channel)| {
                    channel.parameters(&format!("{prefix}{name}"), dimension_of(shader, name))
                };
                all.extend(shader.channels.iter().flat_map(of));
            }
        }
        let mut listed = HashSet::new();
        all.retain(|parameter| listed.insert(parameter.name.clone()));
        for parameter in &mut all {
            parameter.value = self.settings.get(&parameter.name).unwrap_or(&parameter.default).clone();
        }
        all
    }

    fn set(&mut self, name: &str, value: &Setting) -> Result<()> {
        let before = self.settings.clone();
        self.settings.insert(name.to_owned(), value.clone());
        if let Err(fault) = self.rebind() {
            self.settings = before;
            return self.rebind().and(Err(fault));
        }
        if !self.options.live_parameters {
            self.states.iter_mut().for_each(PassState::forget_programs);
        }
        self.facts = self.gather_facts();
        Ok(())
    }

    fn frame(&mut self, view: &View) -> Result<Frame> {
        self.draw(view)
    }

    fn facts(&self) -> Facts {
        self.facts.clone()
    }
}
