use super::{Glsl, Stage};
use crate::check::{Checker, Dialect, Parsed, Qualifiers};
use crate::lex::sym;
use crate::tree::Storage;

impl Checker<Glsl> {
    pub(super) fn global_declaration(&mut self) -> Parsed<()> {
        if self.eat(sym::SEMICOLON) {
            return Ok(());
        }
        let is_precision = self.eat_word("precision");
        let qualifiers = self.qualifiers()?;
        let ty = Glsl::type_specifier(self)?;
        if is_precision || self.at(sym::SEMICOLON) {
            return self.semicolon();
        }
        if self.peek_at(1).symbol == sym::LEFT_PAREN {
            let name = self.name()?;
            return self.function(ty, name);
        }
        let storage = self.storage(&qualifiers);
        self.declarators(&ty, |checker, mut declarator| {
            checker.require_new(declarator.name);
            let value = checker.optional_initialiser(&mut declarator, qualifiers.has(sym::CONST));
            let outcome = if value.is_ok() { Ok(()) } else { Err(crate::check::Stop) };
            checker.add_global(declarator.name, declarator.ty, storage.clone(), value.unwrap_or(None));
            outcome
        })
    }

    fn storage(&self, qualifiers: &Qualifiers) -> Storage {
        let flat = qualifiers.has(sym::FLAT);
        let is_attribute = self.symbols.find("attribute").is_some_and(|word| qualifiers.has(word));
        let varying_in = |stage| qualifiers.has(sym::VARYING) && self.dialect.stage == stage;
        if qualifiers.has(sym::CONST) {
            Storage::Constant
        } else if qualifiers.has(sym::UNIFORM) {
            Storage::Uniform(Box::default())
        } else if qualifiers.has(sym::IN) || is_attribute || varying_in(Stage::Fragment) {
            Storage::Input { flat }
        } else if qualifiers.has(sym::OUT) || varying_in(Stage::Vertex) {
            Storage::Output { flat }
        } else {
            Storage::Private
        }
    }

    pub(super) fn layout_item(&mut self) -> Parsed<()> {
        self.name()?;
        if self.eat(sym::ASSIGN) {
            self.value()?;
        }
        Ok(())
    }
}
