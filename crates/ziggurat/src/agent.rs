//! Memory for an agent that runs in your own process. It does what the hooks and the two servers
//! do for a client: it syncs, builds, keeps to one project, and counts what was given.
//!
//! ```no_run
//! use ziggurat::{Trust, Vault, serve::IntakeOptions};
//!
//! let vault = Vault::open("memory", Trust::remembered())?;
//! let memory = vault.for_agents(IntakeOptions::default(), Some("/usr/bin/ziggurat".into()))?;
//! let system_prompt = memory.context(&["When may we deploy?"]).text;
//! # Ok::<(), ziggurat::Error>(())
//! ```

use std::sync::{Arc, Mutex};

use camino::Utf8PathBuf;
pub use ziggurat_mcp::ToolDefinition;
use ziggurat_mcp::{Options, Toolbox, intake::Intake};
use ziggurat_memory_tool::{Command, MemoryFiles, Surroundings};
use ziggurat_state::Counts;

use crate::{
    Diagnostic, Error, GoldText, Hit, InboxPath, Result, Timestamp, Vault,
    recall::{Conversation, Notice, Recall, Request, Scope, Workplace, projects_of},
    search::{Listing, Search},
    serve::{IntakeOptions, SubmittedNote, refused},
    sync::{Background, Occasion, Period},
};

/// How soon a vault that cannot be served is built again.
const RETRY_AFTER: Period = Period(10);

/// A vault as agents use it. It keeps nothing of any conversation, so all may share one.
#[derive(Debug)]
pub struct AgentMemory {
    vault: Vault,
    options: Options,
    intake: Intake,
    toolbox: Toolbox,
    background: Option<Background>,
    caught_up_at: Mutex<Option<Timestamp>>,
}

/// Anthropic's memory tool for one conversation. Dropping it sends its notes to the reviewers, so
/// that they get one for each file, and not one for each edit.
#[derive(Debug)]
pub struct MemoryTool {
    memory: Arc<AgentMemory>,
    files: MemoryFiles,
}

impl Vault {
    /// This vault for agents that work as `options` says. `program` is the `ziggurat` binary,
    /// which does the syncs.
    ///
    /// # Errors
    ///
    /// Fails with `sync.no-program` if the vault syncs by itself and there is no `program`, since
    /// no revocation would arrive.
    pub fn for_agents(
        &self,
        options: IntakeOptions,
        program: Option<Utf8PathBuf>,
    ) -> Result<AgentMemory> {
        if program.is_none() && self.link().is_some_and(|link| link.in_background) {
            let message = "this vault syncs, and the program that does so was not found";
            return Err(Error::new("sync.no-program", message, "install Ziggurat's command too"));
        }
        let mut reading = Options::default();
        (reading.compact, reading.project) = (true, options.project.clone());
        reading.folder_projects = projects_of(&options.folder);
        reading.workplace = Workplace::around(&options.folder);

        let (vault, background) = (self.clone(), program.map(|it| self.background(it)));
        let memory = self.mcp_server(move |event| {
            if let ziggurat_mcp::ServerEvent::Given { paths } = event {
                vault.count_given(paths);
            }
        });
        let (clock, sender) = (self.clock.clone(), background.clone());
        let send = move || sender.iter().for_each(|it| it.sync(Occasion::Note, clock.now()));
        let intake = self.observed_intake_server(&options, send)?;
        Ok(AgentMemory {
            vault: self.clone(),
            intake: self.agents_intake(&options)?,
            toolbox: Toolbox { memory: memory.with_options(reading.clone()), intake },
            options: reading,
            background,
            caught_up_at: Mutex::default(),
        })
    }
}

impl AgentMemory {
    /// The vault.
    pub fn vault(&self) -> &Vault {
        &self.vault
    }

    /// The best signed pages of the project for a query.
    ///
    /// # Errors
    ///
    /// As for [`Vault::search`].
    pub fn search(&self, query: &str, limit: usize) -> Result<Vec<Hit>> {
        let hits =
            self.current().find(&Search::new(query).limit(limit).project(self.scope()))?.hits;
        self.count(hits.iter().map(|hit| hit.path.as_str()));
        Ok(hits)
    }

    /// The signed page with this path or, in the project, with this title.
    ///
    /// # Errors
    ///
    /// As for [`Vault::read_named`].
    pub fn read(&self, name: &str) -> Result<GoldText> {
        let page = self.current().gold_reader().read_named(name, self.scope(), self.vault.now())?;
        self.count([page.gold().page().path().as_str()]);
        Ok(page)
    }

    /// Every signed page of the project, by path.
    ///
    /// # Errors
    ///
    /// As for [`Vault::list`].
    pub fn list(&self) -> Result<Vec<GoldText>> {
        Ok(self.current().list(&Listing::new(usize::MAX).project(self.scope()))?.pages)
    }

    /// The passages for a prompt or, with none, what a conversation starts with.
    ///
    /// # Errors
    ///
    /// As for [`Vault::recall`].
    pub fn recall(&self, prompt: Option<&str>) -> Result<Recall> {
        let recall = self.current().recall(&self.request(prompt), &mut Conversation::default())?;
        self.count(recall.pages_with_text());
        Ok(recall)
    }

    /// All that one call to a model should be given, after these prompts of a person's. If the
    /// vault cannot be served, the text says only that, and the notices say why.
    pub fn context(&self, prompts: &[&str]) -> Recall {
        let mut newest_first = prompts.iter().rev().copied();
        let mut request = self.request(newest_first.next());
        request.previous_prompt = newest_first.next();
        let recall =
            Recall::for_model_call(self.current().gold_reader(), &request, self.vault.now());
        let recall =
            recall.unwrap_or_else(|it| Recall::of_notice(Notice::Unavailable { code: it.code() }));
        self.count(recall.pages_with_text());
        recall
    }

    /// Puts a note into the inbox, and sends it to the reviewers.
    ///
    /// # Errors
    ///
    /// As for [`Vault::note`].
    pub fn submit(&self, note: &SubmittedNote) -> Result<InboxPath> {
        let file = self.intake.add(note, self.vault.now()).map_err(refused)?;
        self.sync(Occasion::Note);
        Ok(file)
    }

    /// The tools to offer a model.
    pub fn tools(&self) -> Vec<ToolDefinition> {
        self.toolbox.definitions()
    }

    /// Runs one of those on the model's arguments, a JSON object.
    ///
    /// # Errors
    ///
    /// Gives the refusal as JSON, for the model.
    pub fn call_tool(&self, name: &str, arguments: &str) -> Result<String, String> {
        self.current();
        self.toolbox.call(name, arguments)
    }

    /// The vault, after a sync and a build if it is time for them. Nothing runs while the program
    /// is idle, so the first request after a pause waits for up to two seconds, as a hook does.
    fn current(&self) -> &Vault {
        let (vault, now) = (&self.vault, self.vault.now());
        // The build may have failed, or the index was deleted since.
        let is_broken = || vault.gold_reader().freshness(None, now).is_err();
        let is_recent = |at: Timestamp| {
            let age = Period::since(at, now);
            !at.is_future(now)
                && age < Background::interval()
                && (age < RETRY_AFTER || !is_broken())
        };
        // Other requests wait here too, so that none is answered from before the sync.
        match self.caught_up_at.lock() {
            Ok(mut at) if !at.is_some_and(is_recent) => {
                self.sync(Occasion::Start);
                let build = || vault.build_indexes().is_ok();
                ziggurat_recall::catch_up(vault.gold_reader(), vault.site(), &build, now);
                *at = Some(now);
            }
            _ => self.sync(Occasion::Routine),
        }
        vault
    }

    fn sync(&self, occasion: Occasion) {
        self.background.iter().for_each(|it| it.sync(occasion, self.vault.now()));
    }

    fn scope(&self) -> Scope<'_> {
        Scope::for_agent(self.options.project.as_deref(), &self.options.folder_projects)
    }

    fn request<'a>(&'a self, prompt: Option<&'a str>) -> Request<'a> {
        let mut request = Request::default();
        (request.prompt, request.project) = (prompt, self.options.project.as_deref());
        request.folder_projects = &self.options.folder_projects;
        request.workplace = self.options.workplace.as_ref();
        request
    }

    fn count<'a>(&self, pages: impl IntoIterator<Item = &'a str>) {
        Counts::add(self.vault.site(), pages, self.vault.now());
    }
}

impl MemoryTool {
    /// The tool for a new conversation, which has written nothing.
    pub fn new(memory: Arc<AgentMemory>) -> Self {
        Self { memory, files: MemoryFiles::default() }
    }

    /// Carries out the model's input, a JSON object, and returns what the model should be given.
    ///
    /// # Errors
    ///
    /// The model may be given any of these too: none holds unsigned text.
    pub fn call(&mut self, input: &str) -> Result<String> {
        let (command, memory) = (Command::parse(input).map_err(refused)?, &self.memory);
        let (reader, now) = (memory.current().gold_reader(), memory.vault.now());
        let with = Surroundings { reader, scope: memory.scope(), intake: &memory.intake, now };
        let answer = self.files.run(command, with).map_err(refused)?;
        memory.count(answer.page.iter().map(|page| page.as_str()));
        Ok(answer.text)
    }
}

impl Drop for MemoryTool {
    fn drop(&mut self) {
        self.files.has_written().then(|| self.memory.sync(Occasion::Note));
    }
}
