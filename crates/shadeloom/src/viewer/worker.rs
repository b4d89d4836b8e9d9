//! The thread that loads, draws, probes and saves.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};

use eframe::egui::{self, ColorImage};
use shadeloom_scene::{Facts, Parameter, View};
use shadeloom_source::{Diagnostic, Result};

use super::debugger::{Findings, Question};
use super::studio::Studio;
use super::toolbar::Export;
use super::watch::Watch;
use super::wish::Wish;
use crate::commands::console;

/// One save is a burst of changes.
const SETTLING: Duration = Duration::from_millis(3);
/// How long closing the window waits for the frame in hand, so that no driver is unloaded under it.
const PARTING: Duration = Duration::from_secs(1);

pub enum Order {
    Draw(Box<Wish>),
    Ask(Question),
    Save(Export, PathBuf),
}

pub enum Answer {
    Loaded(Loaded),
    Drawn(Drawn),
    /// All that is wrong now, and whether there was a picture all the same.
    Outcome {
        errors: Vec<Diagnostic>,
        is_drawing: bool,
    },
    Found(Findings),
    Saved(Result<PathBuf>),
}

pub struct Loaded {
    pub facts: Facts,
    pub parameters: Vec<Parameter>,
}

pub struct Drawn {
    pub image: Arc<ColorImage>,
    pub view: View,
    pub took: Duration,
    pub device: String,
}

enum Event {
    Order(Order),
    Changed(Vec<PathBuf>, Instant),
    Close,
}

/// The answers to a number of orders, which arrive together so that the panels always agree.
type Batch = (Vec<Answer>, usize);

/// The interface's end of the thread.
pub struct Worker {
    events: Sender<Event>,
    batches: Receiver<Batch>,
    answers: std::vec::IntoIter<Answer>,
    unanswered: usize,
    busy_since: Instant,
}

impl Worker {
    pub fn start(studio: Studio, prints_timings: bool, context: egui::Context) -> Result<Self> {
        let ((events, inbox), (outbox, batches)) = (mpsc::channel(), mpsc::channel());
        let changes = events.clone();
        let mut watch = Watch::new(move |paths| _ = changes.send(Event::Changed(paths, Instant::now())))?;
        watch.add(studio.input())?;
        let mut thread = Thread { studio, watch, told: Vec::new(), prints_timings, outbox, context };
        std::thread::spawn(move || while thread.serve(&inbox).is_some() {});
        Ok(Self { events, batches, answers: Default::default(), unanswered: 0, busy_since: Instant::now() })
    }

    pub fn send(&mut self, order: Order) {
        if !self.is_busy() {
            self.busy_since = Instant::now();
        }
        self.unanswered += usize::from(self.events.send(Event::Order(order)).is_ok());
    }

    pub fn answer(&mut self) -> Option<Answer> {
        while self.answers.len() == 0 {
            let (answers, orders) = self.batches.try_recv().ok()?;
            (self.answers, self.busy_since) = (answers.into_iter(), Instant::now());
            self.unanswered -= orders;
        }
        self.answers.next()
    }

    pub fn is_busy(&self) -> bool {
        self.unanswered > 0
    }

    /// How long the work in hand has taken so far.
    pub fn waited(&self) -> Duration {
        if self.is_busy() { self.busy_since.elapsed() } else { Duration::ZERO }
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        _ = self.events.send(Event::Close);
        while self.batches.recv_timeout(PARTING).is_ok() {}
    }
}

/// What has been asked for since the last reply.
#[derive(Default)]
struct Pile {
    wish: Option<Wish>,
    wishes: usize,
    saved_at: Option<Instant>,
    errands: Vec<Order>,
}

struct Thread {
    studio: Studio,
    watch: Watch,
    /// The errors last written to the terminal.
    told: Vec<Diagnostic>,
    prints_timings: bool,
    /// After the studio, so that it closes last.
    outbox: Sender<Batch>,
    context: egui::Context,
}

impl Thread {
    /// Sleeps until there is something to do, then does all that has piled up. `None` once closed.
    fn serve(&mut self, inbox: &Receiver<Event>) -> Option<()> {
        let mut pile = Pile::default();
        self.gather(&mut pile, inbox.recv().into_iter().chain(inbox.try_iter()))?;
        if pile.wish.is_some() || pile.saved_at.is_some() {
            let mut answers = self.draw(pile.wish.take(), pile.saved_at.take());
            // A save outdates the picture that it came during, so the window is not kept busy showing that.
            self.gather(&mut pile, inbox.try_iter())?;
            if pile.wish.is_some() || pile.saved_at.is_some() {
                if pile.saved_at.is_none() {
                    self.reply(std::mem::take(&mut answers), 0)?;
                }
                answers.extend(self.draw(pile.wish, pile.saved_at));
            }
            self.reply(answers, pile.wishes)?;
        }
        pile.errands.into_iter().try_for_each(|errand| {
            let answer = match errand {
                Order::Ask(question) => Some(Answer::Found(self.studio.investigate(question))),
                Order::Save(export, path) => {
                    Some(Answer::Saved(self.studio.save(export, &path).map(|()| path)))
                }
                Order::Draw(_) => None,
            };
            self.reply(answer.into_iter().collect(), 1)
        })
    }

    /// `None` once closed.
    fn gather(&self, pile: &mut Pile, events: impl Iterator<Item = Event>) -> Option<()> {
        for event in events {
            match event {
                Event::Order(Order::Draw(latest)) => {
                    (pile.wish, pile.wishes) = (Some(*latest), pile.wishes + 1)
                }
                Event::Order(errand) => pile.errands.push(errand),
                Event::Changed(paths, at) if pile.saved_at.is_none() && self.is_affected(&paths) => {
                    pile.saved_at = Some(at);
                    std::thread::sleep(SETTLING.saturating_sub(at.elapsed()));
                }
                Event::Changed(..) => {}
                Event::Close => return None,
            }
        }
        Some(())
    }

    /// A load that fails does not say which files it read or missed, so then any change counts.
    fn is_affected(&self, paths: &[PathBuf]) -> bool {
        self.studio.is_broken() || paths.iter().any(|path| self.watch.concerns(path))
    }

    fn draw(&mut self, wish: Option<Wish>, saved_at: Option<Instant>) -> Vec<Answer> {
        let (drawn, mut errors) = self.studio.draw(wish, saved_at.is_some());
        let loaded = self.studio.loaded();
        let read = loaded.iter().flat_map(|loaded| &loaded.facts.files).map(PathBuf::as_path);
        let files = read.chain(errors.iter().filter_map(Diagnostic::file));
        let unwatched = files.filter_map(|file| self.watch.add(file).err()).next();
        errors.extend(unwatched);
        if errors != self.told {
            console::tell(&errors);
            self.told.clone_from(&errors);
        }
        if let Some(saved_at) = saved_at.filter(|_| self.prints_timings && errors.is_empty()) {
            console::timing("save to picture", saved_at.elapsed());
        }
        let outcome = Answer::Outcome { errors, is_drawing: drawn.is_some() };
        [loaded.map(Answer::Loaded), drawn.map(Answer::Drawn), Some(outcome)].into_iter().flatten().collect()
    }

    fn reply(&self, answers: Vec<Answer>, orders: usize) -> Option<()> {
        self.outbox.send((answers, orders)).ok()?;
        self.context.request_repaint();
        Some(())
    }
}
