use std::sync::Arc;

use shadeloom_source::{Diagnostic, Limit, Source};

use super::scanner::{Parsed, Scanner};
use super::{Code, Commands, Language, Pass, PassKind, Shader, SubShader, Tags, commands};

pub const PROPERTIES: Limit = Limit::new("properties in a Unity shader", 4096);
pub const PASSES: Limit = Limit::new("passes and include blocks in a Unity shader", 256);

/// Reads a `.shader` file up to its first fault.
pub fn parse(source: &Arc<Source>) -> Parsed<Shader> {
    if source.path().extension().is_some_and(|ending| ending.eq_ignore_ascii_case("shadergraph")) {
        return Err(super::unsupported("Shader Graph files are").in_file(source.path()));
    }
    let mut parser = Parser { scanner: Scanner::new(source), shader: Shader::default(), passes: 0 };
    parser.file().map_err(|fault| fault.in_file(source.path()))?;
    Ok(parser.shader)
}

struct Parser<'s> {
    scanner: Scanner<'s>,
    shader: Shader,
    passes: usize,
}

/// What a block hands down to those that follow inside it.
#[derive(Clone, Default)]
struct Inherited {
    tags: Tags,
    commands: Commands,
}

impl Parser<'_> {
    fn file(&mut self) -> Parsed<()> {
        if !self.scanner.eat_keyword("shader") {
            return Err(self.scanner.expected("`Shader`"));
        }
        self.scanner.string()?;
        self.block(&mut Inherited::default(), &["Properties", "SubShader", "Fallback"], Self::shader_item)?;
        if self.scanner.is_at_end() { Ok(()) } else { Err(self.scanner.expected("the end of the file")) }
    }

    /// Reads a `{ }` block. `item` gets each lower-case word that is not common to all blocks, and says
    /// whether it knows it.
    fn block(
        &mut self,
        inherited: &mut Inherited,
        own_names: &[&str],
        mut item: impl FnMut(&mut Self, &str, &Inherited) -> Parsed<bool>,
    ) -> Parsed<()> {
        self.scanner.expect('{')?;
        while !self.scanner.eat('}') {
            let written = self.scanner.word("a command or `}`")?;
            let word = written.to_lowercase();
            if !(item(self, &word, inherited)? || self.common_item(&word, inherited)?) {
                let unknown = self.scanner.error(format!("`{written}` is not a command that can stand here"));
                return Err(unknown.suggesting(written, own_names.iter().copied().chain(commands::NAMES)));
            }
        }
        Ok(())
    }

    fn common_item(&mut self, word: &str, inherited: &mut Inherited) -> Parsed<bool> {
        match word {
            "tags" => self.tags(&mut inherited.tags)?,
            "name" => drop(self.scanner.string()?),
            "lod" => drop(self.scanner.number()?),
            _ => match self.code(word, "include")? {
                Some(code) => {
                    self.count_pass()?;
                    self.shader.shared_code.push(code);
                }
                None => return self.scanner.command(word, &mut inherited.commands),
            },
        }
        Ok(true)
    }

    fn shader_item(&mut self, word: &str, inherited: &Inherited) -> Parsed<bool> {
        match word {
            "properties" => self.shader.properties.extend(self.scanner.properties()?),
            "category" => self.block(&mut inherited.clone(), &["SubShader"], Self::category_item)?,
            "fallback" if self.scanner.eat_keyword("off") => self.shader.fallback = None,
            "fallback" => {
                self.shader.fallback = Some(self.scanner.string()?.to_owned());
                // Old shaders name the first subshader to try.
                if self.scanner.eat(',') {
                    self.scanner.number()?;
                }
            }
            "customeditor" => drop(self.scanner.string()?),
            "customeditorforrenderpipeline" => drop((self.scanner.string()?, self.scanner.string()?)),
            "dependency" => drop((self.scanner.string()?, self.scanner.expect('=')?, self.scanner.string()?)),
            _ => return self.category_item(word, inherited),
        }
        Ok(true)
    }

    fn category_item(&mut self, word: &str, inherited: &Inherited) -> Parsed<bool> {
        if word != "subshader" {
            return Ok(false);
        }
        let (location, mut inherited, mut passes) = (self.scanner.location(), inherited.clone(), Vec::new());
        self.block(&mut inherited, &["Pass", "GrabPass", "CGPROGRAM"], |parser, word, inherited| {
            Ok(parser.pass(word, inherited)?.map(|pass| passes.push(pass)).is_some())
        })?;
        self.shader.subshaders.push(SubShader { tags: inherited.tags, passes, location });
        Ok(true)
    }

    fn pass(&mut self, word: &str, inherited: &Inherited) -> Parsed<Option<Pass>> {
        let (location, mut own) = (self.scanner.location(), inherited.clone());
        let kind = match word {
            "pass" => self.pass_body(&mut own)?,
            "grabpass" => self.grab_body(&mut own)?,
            "usepass" => self.scanner.string().map(|_| PassKind::UsePass)?,
            _ => match self.code(word, "program")? {
                Some(code) => PassKind::Program(code),
                None => return Ok(None),
            },
        };
        self.count_pass()?;
        Ok(Some(Pass { kind, tags: own.tags, commands: own.commands, location }))
    }

    fn count_pass(&mut self) -> Result<(), Diagnostic> {
        self.passes += 1;
        PASSES.check(self.passes).map_err(|past| past.at(self.scanner.location()))
    }

    fn pass_body(&mut self, own: &mut Inherited) -> Parsed<PassKind> {
        let mut kind = PassKind::FixedFunction;
        self.block(own, &["CGPROGRAM", "Name"], |parser, word, _| {
            Ok(parser.code(word, "program")?.map(|code| kind = PassKind::Program(code)).is_some())
        })?;
        Ok(kind)
    }

    fn grab_body(&mut self, own: &mut Inherited) -> Parsed<PassKind> {
        self.scanner.expect('{')?;
        let mut name = "_GrabTexture";
        while !self.scanner.eat('}') {
            if self.scanner.is_at('"') {
                name = self.scanner.string()?;
            } else {
                let word = self.scanner.word("a texture's name or `}`")?;
                if !self.common_item(&word.to_lowercase(), own)? {
                    return Err(self.scanner.error(format!("`{word}` cannot stand in a `GrabPass`")));
                }
            }
        }
        Ok(PassKind::Grab(name.to_owned()))
    }

    /// The block that `word` opens, if it is a language's name and then `ending`.
    fn code(&mut self, word: &str, ending: &str) -> Parsed<Option<Code>> {
        let (language, end) = match word.strip_suffix(ending) {
            Some("cg") => (Language::Cg, "ENDCG"),
            Some("hlsl") => (Language::Hlsl, "ENDHLSL"),
            Some("glsl") => (Language::Glsl, "ENDGLSL"),
            _ => return Ok(None),
        };
        Ok(Some(Code { language, text: self.scanner.code_until(end)? }))
    }

    fn tags(&mut self, tags: &mut Tags) -> Parsed<()> {
        self.scanner.expect('{')?;
        while !self.scanner.eat('}') {
            let name = self.scanner.string()?.to_lowercase();
            self.scanner.expect('=')?;
            tags.0.insert(name, self.scanner.string()?.to_lowercase());
        }
        Ok(())
    }
}
