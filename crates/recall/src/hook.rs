//! Recall as a client's hook: what a conversation has been given, from one event to the next.

use std::collections::BTreeSet;

use ziggurat_canon::{PagePath, Sha256, Timestamp, json, project::Scope};
use ziggurat_checkout::{Workplace, projects_of};
use ziggurat_clients::{
    Client, ConversationStore,
    hook::{Answer, EarlierText, Event, Moment},
};
use ziggurat_cmdline::{CommandLine, Step};
use ziggurat_index::{Error as IndexError, GoldReader};
use ziggurat_state::{Counts, Site};

use crate::{
    Conversation, Given, Notice, Recall, Request, Why, catch_up, files,
    notice::STALE,
    occasion::{self, ASK_FOR_A_NOTE},
    saved::Saved,
};

/// How many of the pages that are out a conversation's file names.
const MOST_PAGES_NOTED: usize = 32;

/// Clients keep a conversation for resuming for about this long.
const CONVERSATION_DAYS: u64 = 30;

/// Answers a client's events from one vault.
#[expect(missing_debug_implementations, reason = "it holds closures")]
pub struct RecallHook<'a> {
    /// What reads the vault.
    pub reader: &'a GoldReader,
    /// The vault, with this machine's folders.
    pub site: &'a Site,
    /// Builds the indexes, and says whether that worked.
    pub build: &'a dyn Fn() -> bool,
    /// How commands are written for the person.
    pub commands: &'a dyn Fn() -> CommandLine,
    /// A line for the person if the model is unusable. It may read the model's files only if told so.
    pub model_notice: &'a dyn Fn(bool) -> Option<String>,
    /// The time.
    pub now: Timestamp,
}

/// What a tool call that has ended gives recall to go on.
#[derive(Default)]
struct ToolClues {
    /// The files that it touched, if a page covers any.
    files: Vec<String>,
    error: Option<String>,
}

impl RecallHook<'_> {
    /// What the agent should be given for this event, and what the person should be told.
    ///
    /// # Errors
    ///
    /// Fails if the vault cannot be served. [`answer_failure`] makes an answer of that.
    pub fn answer(&self, event: &Event, project: Option<&str>) -> Result<Answer, IndexError> {
        let moment = event.moment();
        (moment != Moment::Start).then(|| self.reader.hurry());
        let tool = match moment {
            Moment::ToolCall | Moment::End => return Ok(Answer::default()),
            Moment::ToolResult | Moment::ToolFailure => match self.clues_in(event)? {
                ToolClues { files, error: None } if files.is_empty() => {
                    return Ok(Answer::default());
                }
                clues => clues,
            },
            _ => ToolClues::default(),
        };
        // If it cannot be saved, the only loss is that a passage may be given twice.
        let store = event.conversation().and_then(|_| store_of(self.site));
        // Tool calls and subagents run side by side.
        let is_parallel = !moment.is_guarded() || event.subagent().is_some();
        let _lock = store.as_ref().filter(|_| is_parallel).map(ConversationStore::lock);
        let parse = |bytes: &[u8]| serde_json::from_slice::<Saved>(bytes).ok();
        let before = store.as_ref().and_then(|it| parse(&it.read(event).ok()??));

        let mut saved = before
            .clone()
            .filter(|_| event.earlier_text() != EarlierText::None)
            .unwrap_or_default();
        if let (None, Some(store)) = (&before, &store) {
            // A damaged parent counts as one that was given nothing.
            let started_here = |it: &[u8]| parse(it).is_some_and(|it| it.folder == event.folder());
            let parents = store.parents(event, self.now, |it| Ok(parse(it)), started_here);
            parents
                .into_iter()
                .flatten()
                .flatten()
                .for_each(|it| saved.conversation.inherit(it.conversation));
        }
        match event.earlier_text() {
            EarlierText::Kept => {}
            EarlierText::KeptButOpening => saved.conversation.lose_opening(),
            _ => saved.conversation.start_over(),
        }
        if moment == Moment::Start {
            saved.folder = event.folder();
        }
        if moment == Moment::Prompt && event.subagent().is_none() {
            saved.unconfirmed = saved.conversation.frame_tags().map(Into::into).collect();
        }
        let answer = self.recall_in(&mut saved, event, &tool, project);
        if let Some(store) = store.filter(|_| saved != before.unwrap_or_default()) {
            (moment == Moment::Start).then(|| store.remove_old(CONVERSATION_DAYS, None, self.now));
            let _ = store.save(event, json::compact(&saved).as_bytes());
        }
        answer
    }

    /// Most tool calls bring nothing, so this reads as little as it can.
    fn clues_in(&self, event: &Event) -> Result<ToolClues, IndexError> {
        let mut files = occasion::files_of(event);
        if !files.is_empty()
            && files::covering(self.reader.filed_pages(self.now)?, &files).is_empty()
        {
            files.clear();
        }
        Ok(ToolClues { files, error: occasion::error_of(event) })
    }

    /// A page that was given before is given again if the transcript shows that the model lost it.
    fn gather(
        &self,
        request: &Request<'_>,
        conversation: &mut Conversation,
        unconfirmed: &mut Vec<String>,
        event: &Event,
    ) -> Result<Recall, IndexError> {
        let mut before = conversation.clone();
        let recall = Recall::gather(self.reader, request, conversation, self.now)?;
        if !recall.has_repeats || unconfirmed.is_empty() || event.subagent().is_some() {
            return Ok(recall);
        }
        let lost = event.lost(std::mem::take(unconfirmed));
        if lost.is_empty() {
            return Ok(recall);
        }
        lost.iter().for_each(|tag| before.lose_frame(tag));
        *conversation = before;
        Recall::gather(self.reader, request, conversation, self.now)
    }

    fn recall_in(
        &self,
        saved: &mut Saved,
        event: &Event,
        tool: &ToolClues,
        project: Option<&str>,
    ) -> Result<Answer, IndexError> {
        let (moment, mut answer) = (event.moment(), Answer::default());
        let room = event.client().room_for_text(moment);
        if room == 0 {
            return Ok(answer);
        }
        if moment == Moment::Start {
            catch_up(self.reader, self.site, self.build, self.now);
        }
        let folder = event.folder().unwrap_or(".".into());
        let workplace = Workplace::around(&folder);
        let folder_projects =
            workplace.as_ref().map_or_else(|| projects_of(&folder), |it| it.projects.clone());
        let base = Request {
            project,
            folder_projects: &folder_projects,
            workplace: workplace.as_ref(),
            defers_withdrawals: !event.keeps_added_text(),
            ..Request::default()
        };
        let mut conversation = saved.take_conversation(event);
        let previous = occasion::context_of(event);

        // An opening is also due after a compaction that the client follows with no new start, and
        // when the vault could not be served at the start.
        let is_opening =
            matches!(moment, Moment::Start | Moment::Subagent) || conversation.awaits_opening();
        let has_task = moment == Moment::Subagent && !event.prompt().is_empty();
        let prompt = (moment == Moment::Prompt || has_task)
            .then(|| if event.is_notification() { "" } else { event.prompt() });
        let previous_prompt = previous.as_deref();
        let requests = [
            is_opening.then(|| (Why::Always, base.clone())),
            prompt.map(|_| (Why::Prompt, Request { prompt, previous_prompt, ..base.clone() })),
            tool.error
                .as_deref()
                .map(|error| (Why::Error, Request { prompt: Some(error), ..base.clone() })),
            tool.files.first().map(|_| (Why::File, Request { files: &tool.files, ..base.clone() })),
        ];
        let gathered = requests.into_iter().flatten().try_for_each(|(why, mut request)| {
            request.max_bytes = Some(room.saturating_sub(answer.for_agent.len()));
            let recall = self.gather(&request, &mut conversation, &mut saved.unconfirmed, event)?;
            answer.for_agent += &recall.text;
            saved.given.add(&recall.pages, why, self.now);
            Counts::add(self.site, recall.pages_with_text(), self.now);
            // The person has heard the same when their own conversation started.
            let notices = recall.notices.iter().filter(|_| event.subagent().is_none());
            answer.for_person.extend(notices.map(|it| line(&it.describe(&(self.commands)()))));
            Ok::<_, IndexError>(())
        });
        saved.put_conversation(event, conversation);
        gathered?;
        let has_room = answer.for_agent.len() + ASK_FOR_A_NOTE.len() <= room;
        if has_room && event.subagent().is_none() && prompt.is_some_and(occasion::is_teaching) {
            answer.for_agent += ASK_FOR_A_NOTE;
        }
        let scope = Scope::for_agent(project, &folder_projects);
        answer.for_person.extend(self.news_of_pages_out(scope, &mut saved.told_of_pages));
        // Only a start loads the model just to check it. That also prepares it for the prompts.
        if !saved.told_of_model {
            let notice = (self.model_notice)(moment == Moment::Start);
            saved.told_of_model = notice.is_some();
            answer.for_person.extend(notice.as_deref().map(line));
        }
        Ok(answer)
    }

    /// A line for the person if a signed page is out that they have not been `told` of. It names no
    /// page, since a file's name is unsigned text.
    fn news_of_pages_out(&self, scope: Scope<'_>, told: &mut BTreeSet<PagePath>) -> Option<String> {
        let out = self.reader.pages_out(scope, self.now).ok()?;
        let known = told.len();
        told.extend(out.iter().take(MOST_PAGES_NOTED).cloned());
        let news = match out.len() {
            1 => "1 signed page is left out until it verifies again. See why".into(),
            pages => format!("{pages} signed pages are left out until they verify again. See why"),
        };
        (told.len() > known).then(|| line(&(self.commands)().hint(&news, Some(&Step::Status))))
    }
}

/// What the hook gave in the conversation that it saved last.
pub fn last_conversation(site: &Site) -> Option<Given> {
    let Saved { given, folder, .. } = serde_json::from_slice(&store_of(site)?.newest()?).ok()?;
    Some(Given { folder, ..given })
}

fn store_of(site: &Site) -> Option<ConversationStore> {
    let file_name = |_: &Event, id: &str| format!("recall-{:.32}", Sha256::of(id));
    ConversationStore::open(site.conversations_folder().ok()?.as_ref(), file_name).ok()
}

/// The answer when there is no memory to give. It lets the person's work go on, and quotes
/// nothing from the vault, whose file names are unsigned text.
pub fn answer_failure(code: &'static str, client: Client, commands: &CommandLine) -> Answer {
    let notice = Notice::Unavailable { code };
    let connect = Step::Connect { client: client.as_str() };
    let (advice, step) = match code {
        "trust.pin-mismatch" => {
            ("; its trust policy is not the pinned one. See what changed", Some(Step::ShowPolicy))
        }
        "vault.not-found" => {
            ("; if it has moved, connect again from its new folder", Some(connect))
        }
        STALE => (
            "; this machine has not synced for too long, so pages are withheld until it does",
            Some(Step::Sync),
        ),
        "index.missing" | "index.corrupt" => ("", Some(Step::Build)),
        _ => ("", notice.next_step()),
    };
    let for_person = vec![line(&commands.hint(&format!("{notice}{advice}"), step.as_ref()))];
    Answer { for_agent: Recall::of_notice(notice).text, for_person, stop: None }
}

fn line(text: &str) -> String {
    format!("Ziggurat: {text}")
}
