use std::{env, path::PathBuf, sync::Arc};

use parking_lot::Mutex;
use pyo3::{prelude::*, types::PyString};
use ziggurat::{
    Builder, CommandLine, Trust,
    agent::{AgentMemory, MemoryTool},
    serve::{IntakeOptions, SubmittedNote},
};

use crate::{
    error::raise,
    results,
    threads::{before_any_fork, request},
};

type Object<'py> = Bound<'py, PyAny>;

/// A vault, for the agents of this program. Threads and conversations may share one.
#[pyclass(frozen, module = "ziggurat")]
pub(crate) struct Vault {
    memory: Arc<AgentMemory>,
    commands: CommandLine,
}

/// One conversation's files, behind `ziggurat.anthropic.MemoryTool`.
#[pyclass(frozen, module = "ziggurat._native")]
pub(crate) struct MemoryFiles(Mutex<MemoryTool>);

#[pymethods]
impl Vault {
    #[staticmethod]
    #[pyo3(signature = (path=None, *, project=None, label="python", trust_pin=None, history_floor=None, state_dir=None))]
    fn open(
        py: Python<'_>,
        path: Option<PathBuf>,
        project: Option<String>,
        label: &str,
        trust_pin: Option<String>,
        history_floor: Option<String>,
        state_dir: Option<PathBuf>,
    ) -> PyResult<Self> {
        let program: Option<String> =
            py.import("ziggurat._command")?.call_method0("find")?.extract()?;
        // These are read with the GIL held, since another thread may be setting a variable.
        let variable = |name| env::var_os(name).map(|it| it.to_string_lossy().into_owned());
        let path = path.or_else(|| env::var_os("ZIGGURAT_ROOT").map(Into::into));
        let pins = trust_pin.or_else(|| variable("ZIGGURAT_TRUST_PIN"));
        let floors = history_floor.or_else(|| variable("ZIGGURAT_HISTORY_FLOOR"));
        let mut options = IntakeOptions::default();
        options.project =
            project.or_else(|| variable("ZIGGURAT_PROJECT")).filter(|it| !it.is_empty());
        // A service's working folder says nothing of its subject, and differs from host to host.
        (options.label, options.folder) = (label.into(), "/".into());

        let opened = before_any_fork(py, || {
            let trust = Trust::from_lists(pins.as_deref(), floors.as_deref())?;
            let builder =
                state_dir.into_iter().fold(ziggurat::Vault::builder(trust), Builder::state_folder);
            let vault = match path {
                Some(path) => builder.consult_clients().open(path)?,
                None => builder.consult_clients().discover_or_connected(".")?,
            };
            let memory = Arc::new(vault.for_agents(options, program.map(Into::into))?);
            Ok(Self { memory, commands: vault.command_line() })
        })?;
        opened.map_err(|error| raise(py, &error, &CommandLine::default()))
    }

    #[pyo3(signature = (query, limit=10))]
    fn search<'py>(
        &self,
        query: &Bound<'py, PyString>,
        limit: usize,
    ) -> PyResult<Vec<Object<'py>>> {
        let (py, query) = (query.py(), query.to_string_lossy());
        let hits = self.run(py, |memory| memory.search(&query, limit))?;
        hits.into_iter().map(|hit| results::hit(py, hit)).collect()
    }

    fn read<'py>(&self, py: Python<'py>, path: &str) -> PyResult<Object<'py>> {
        results::page(py, self.run(py, |memory| memory.read(path))?)
    }

    fn list<'py>(&self, py: Python<'py>) -> PyResult<Vec<Object<'py>>> {
        self.run(py, AgentMemory::list)?.into_iter().map(|page| results::page(py, page)).collect()
    }

    #[pyo3(signature = (prompt=None))]
    fn recall<'py>(
        &self,
        py: Python<'py>,
        prompt: Option<&Bound<'_, PyString>>,
    ) -> PyResult<Object<'py>> {
        let prompt = prompt.map(|it| it.to_string_lossy());
        results::recall(py, &self.run(py, |it| it.recall(prompt.as_deref()))?, &self.commands)
    }

    fn context<'py>(
        &self,
        py: Python<'py>,
        prompts: Vec<Bound<'_, PyString>>,
    ) -> PyResult<Object<'py>> {
        let prompts = Vec::from_iter(prompts.iter().map(|it| it.to_string_lossy()));
        let prompts = Vec::from_iter(prompts.iter().map(|it| &**it));
        results::recall(py, &request(py, || self.memory.context(&prompts))?, &self.commands)
    }

    #[pyo3(signature = (text, *, title=None, about=None, when=None))]
    fn submit(
        &self,
        py: Python<'_>,
        text: &str,
        title: Option<String>,
        about: Option<&str>,
        when: Option<Vec<String>>,
    ) -> PyResult<String> {
        self.run(py, |memory| {
            let mut note = SubmittedNote::titled_by_its_text(text);
            (note.title, note.when) = (title.unwrap_or(note.title), when.unwrap_or_default());
            note.about = about.map(|page| memory.vault().parse_path(page)).transpose()?;
            Ok(memory.submit(&note)?.to_string())
        })
    }

    fn notes<'py>(&self, py: Python<'py>) -> PyResult<Vec<Object<'py>>> {
        let notes = self.run(py, |memory| memory.vault().notes())?;
        notes.into_iter().map(|note| results::note(py, note)).collect()
    }

    fn _tools(&self) -> Vec<(String, String, String)> {
        self.memory.tools().into_iter().map(|it| (it.name, it.description, it.schema)).collect()
    }

    fn _call_tool(&self, name: &str, arguments: &Bound<'_, PyString>) -> PyResult<(bool, String)> {
        let text = arguments.to_string_lossy();
        let result = request(arguments.py(), || self.memory.call_tool(name, &text))?;
        Ok((result.is_ok(), result.unwrap_or_else(|refusal| refusal)))
    }

    /// Frameworks copy their agents' settings. A vault keeps nothing that a copy would separate.
    #[pyo3(signature = (_memo, /))]
    fn __deepcopy__<'py>(this: Bound<'py, Self>, _memo: &Bound<'_, PyAny>) -> Bound<'py, Self> {
        this
    }

    fn __repr__(&self) -> String {
        format!("Vault({:?})", self.memory.vault().path())
    }
}

impl Vault {
    fn run<T: Send>(
        &self,
        py: Python<'_>,
        job: impl FnOnce(&AgentMemory) -> ziggurat::Result<T> + Send,
    ) -> PyResult<T> {
        request(py, || job(&self.memory))?.map_err(|error| raise(py, &error, &self.commands))
    }
}

#[pymethods]
impl MemoryFiles {
    #[new]
    fn new(vault: &Vault) -> Self {
        Self(Mutex::new(MemoryTool::new(vault.memory.clone())))
    }

    fn call(&self, py: Python<'_>, input: &str) -> PyResult<String> {
        let answer = request(py, || self.0.lock().call(input))?;
        answer.map_err(|error| raise(py, &error, &CommandLine::default()))
    }
}
