//! Installs outside tools under the user's cache folder, once for each recipe.

use std::{
    env,
    fs::{self, File},
    hash::{DefaultHasher, Hash, Hasher},
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result, ensure};

use crate::workspace::output;

/// The interpreter of a Python environment that has the packages of a requirements file.
pub(crate) fn python(requirements: &Path) -> Result<PathBuf> {
    let interpreter = if cfg!(windows) { "Scripts/python.exe" } else { "bin/python" };
    let recipe = fs::read_to_string(requirements)
        .with_context(|| format!("{} cannot be read", requirements.display()))?;
    let folder = once("python", &recipe, |folder| {
        output(Command::new("python3").args(["-m", "venv"]).arg(folder))?;
        let install = ["-m", "pip", "install", "--quiet", "--no-compile", "--requirement"];
        output(Command::new(folder.join(interpreter)).args(install).arg(requirements))
    })?;
    Ok(folder.join(interpreter))
}

/// The folder of programs of some conda-forge packages, which are separated by spaces.
pub(crate) fn conda(name: &str, packages: &str) -> Result<PathBuf> {
    let folder = once(name, packages, |folder| {
        let _lock = lock("micromamba")?;
        let create = ["create", "--yes", "--quiet", "--channel", "conda-forge"];
        let mut micromamba = Command::new("micromamba");
        output(micromamba.args(create).args(packages.split(' ')).arg("--prefix").arg(folder))
    })?;
    Ok(folder.join("bin"))
}

/// A folder with the `node_modules` that a project's lock file names.
pub(super) fn npm(project: &Path, node: &Path) -> Result<PathBuf> {
    once("npm", &fs::read_to_string(project.join("package-lock.json"))?, |folder| {
        fs::create_dir(folder)?;
        for file in ["package.json", "package-lock.json"] {
            fs::copy(project.join(file), folder.join(file))?;
        }
        let install = ["ci", "--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error"];
        output(Command::new(node).arg(node.with_file_name("npm")).args(install).current_dir(folder))
    })
}

/// The first of `programs` that is on PATH. If none is, root installs the Debian package.
pub(super) fn debian(package: &str, programs: &[&str]) -> Result<PathBuf> {
    let find = || programs.iter().find_map(|name| on_path(name));
    let _lock = lock("apt")?;
    if find().is_none() {
        let is_root = output(Command::new("id").arg("-u"))?.trim() == "0";
        ensure!(is_root, "{package} is missing; on Debian, run `sudo apt-get install {package}`");
        println!("installing {package}");
        for arguments in [&["update"][..], &["install", "--no-install-recommends", package]] {
            let mut apt = Command::new("apt-get");
            output(apt.arg("-qq").args(arguments).env("DEBIAN_FRONTEND", "noninteractive"))?;
        }
    }
    find().with_context(|| format!("{package} is not on PATH"))
}

/// The folder that `make` filled for this recipe, now or on an earlier run.
pub(super) fn once<T>(
    name: &str,
    recipe: &str,
    make: impl FnOnce(&Path) -> Result<T>,
) -> Result<PathBuf> {
    let mut hasher = DefaultHasher::new();
    recipe.hash(&mut hasher);
    let key = format!("{name}-{:016x}", hasher.finish());
    let (_lock, folder) = (lock(&key)?, home()?.join(&key));
    let finished = folder.join(".finished");
    if !finished.exists() {
        println!("installing {name} in {}", folder.display());
        if folder.exists() {
            fs::remove_dir_all(&folder)?;
        }
        make(&folder).with_context(|| format!("{name} was not installed"))?;
        fs::write(finished, "")?;
    }
    Ok(folder)
}

pub(super) fn home() -> Result<PathBuf> {
    let cache = env::var_os("XDG_CACHE_HOME").map(PathBuf::from).filter(|it| it.is_absolute());
    let cache = cache.or_else(|| Some(env::home_dir()?.join(".cache")));
    Ok(cache.context("there is no home folder")?.join("ziggurat-xtask"))
}

/// Keeps other threads and other runs out until the file is dropped.
fn lock(name: &str) -> Result<File> {
    fs::create_dir_all(home()?)?;
    let file = File::create(home()?.join(format!("{name}.lock")))?;
    file.lock()?;
    Ok(file)
}

fn on_path(name: &str) -> Option<PathBuf> {
    let path = env::var_os("PATH").unwrap_or_default();
    // Debian keeps nginx off an ordinary user's PATH.
    let folders = env::split_paths(&path).chain(["/usr/sbin".into()]);
    folders.map(|folder| folder.join(name)).find(|file| file.is_file())
}
