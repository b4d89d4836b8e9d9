//! The language server: diagnostics, quick fixes, completion, hover and definitions.
//!
//! It knows no engine. Whoever starts it says how to check a text.

mod completion;
mod diagnostics;
mod document;
mod names;
pub mod uri;

use std::collections::BTreeMap;
use std::error::Error;
use std::sync::Arc;

use lsp_server::{Connection, ErrorCode, Message, Notification, Request, Response};
use serde_json::{Value, json};
use shadeloom_lang::Checked;
use shadeloom_source::Source;

use self::document::Document;

pub type Check<'a> = &'a dyn Fn(&Arc<Source>) -> Vec<Checked>;

/// Serves one editor on standard input and output, until it shuts the server down.
pub fn serve(check: Check) -> Result<(), Box<dyn Error>> {
    let (connection, threads) = Connection::stdio();
    let (id, _) = connection.initialize_start()?;
    let capabilities = json!({
        "textDocumentSync": { "openClose": true, "change": 1, "save": true },
        "completionProvider": { "triggerCharacters": ["."] },
        "hoverProvider": true,
        "definitionProvider": true,
        "codeActionProvider": true,
    });
    let server = json!({ "name": "shadeloom", "version": env!("CARGO_PKG_VERSION") });
    connection.initialize_finish(id, json!({ "capabilities": capabilities, "serverInfo": server }))?;
    Server { connection, check, documents: BTreeMap::new() }.run()?;
    Ok(threads.join()?)
}

struct Server<'a> {
    connection: Connection,
    check: Check<'a>,
    /// By URI.
    documents: BTreeMap<String, Document>,
}

impl Server<'_> {
    fn run(mut self) -> Result<(), Box<dyn Error>> {
        while let Ok(message) = self.connection.receiver.recv() {
            match message {
                Message::Request(request) if self.connection.handle_shutdown(&request)? => break,
                Message::Request(request) => {
                    self.check_changed()?;
                    self.connection.sender.send(self.answer(request).into())?;
                }
                Message::Notification(notification) => self.note(&notification)?,
                Message::Response(_) => {}
            }
            // While keystrokes are waiting, only the last text is worth checking.
            if self.connection.receiver.is_empty() {
                self.check_changed()?;
            }
        }
        Ok(())
    }

    fn note(&mut self, Notification { method, params }: &Notification) -> Result<(), Box<dyn Error>> {
        let uri = params["textDocument"]["uri"].as_str().unwrap_or_default();
        let text = match method.as_str() {
            "textDocument/didOpen" => params["textDocument"]["text"].as_str(),
            "textDocument/didChange" => {
                params["contentChanges"].as_array().and_then(|changes| changes.last()?["text"].as_str())
            }
            // Any open file may include the one that was saved.
            "textDocument/didSave" | "workspace/didChangeWatchedFiles" => {
                self.documents.values_mut().for_each(|document| document.is_changed = true);
                None
            }
            "textDocument/didClose" => {
                self.documents.remove(uri);
                return self.publish(uri, &[]);
            }
            _ => None,
        };
        if let Some(text) = text {
            let source = Source::new(uri::to_path(uri), text.trim_start_matches('\u{feff}'));
            let modules = self.documents.remove(uri).map(|old| old.modules).unwrap_or_default();
            self.documents.insert(
                uri.to_owned(),
                Document { source, modules, diagnostics: Vec::new(), is_changed: true },
            );
        }
        Ok(())
    }

    fn check_changed(&mut self) -> Result<(), Box<dyn Error>> {
        let mut reports = Vec::new();
        for (uri, document) in self.documents.iter_mut().filter(|(_, document)| document.is_changed) {
            document.update((self.check)(&document.source));
            reports.push((uri.clone(), diagnostics::published(document)));
        }
        reports.iter().try_for_each(|(uri, diagnostics)| self.publish(uri, diagnostics))
    }

    fn publish(&self, uri: &str, diagnostics: &[Value]) -> Result<(), Box<dyn Error>> {
        let params = json!({ "uri": uri, "diagnostics": diagnostics });
        Ok(self
            .connection
            .sender
            .send(Notification::new("textDocument/publishDiagnostics".into(), params).into())?)
    }

    fn answer(&self, Request { id, method, params }: Request) -> Response {
        let answer: fn(&Document, &Value) -> Option<Value> = match method.as_str() {
            "textDocument/completion" => completion::complete,
            "textDocument/hover" => names::hover,
            "textDocument/definition" => names::definition,
            "textDocument/codeAction" => diagnostics::fixes,
            _ => {
                return Response::new_err(
                    id,
                    ErrorCode::MethodNotFound as i32,
                    format!("{method} is not offered"),
                );
            }
        };
        let document = params["textDocument"]["uri"].as_str().and_then(|uri| self.documents.get(uri));
        Response::new_ok(id, document.and_then(|document| answer(document, &params)))
    }
}
