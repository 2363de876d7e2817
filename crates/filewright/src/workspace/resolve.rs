//! From typed text to a place that policy allows.

use std::{
    path::{Component, Path, PathBuf},
    sync::Arc,
};

use super::{
    deny::DenyList,
    grants::{Grant, Grants},
    links::{self, Trace},
    near,
    place::{Place, Root},
    spelling,
};
use crate::{
    disk::{self, Dir, Kind, Stat, tree},
    error::{About, Code, Error, Result},
    settings::{Files, Policy, Settings},
};

const SHARED: &str = "shared://";
const LONGEST_PATH: usize = 4096;

/// What a path is wanted for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Intent {
    /// To read or search what it holds.
    Read,
    /// To copy or describe the entry itself, a link too.
    Inspect,
    /// To create it or replace its content unseen.
    Write,
    /// To change its content, which shows some of it.
    Edit,
    /// To make, move or delete the entry itself, a link too.
    Rearrange,
}

impl Intent {
    fn changes(self) -> bool {
        matches!(self, Self::Write | Self::Edit | Self::Rearrange)
    }

    fn follows_last(self) -> bool {
        matches!(self, Self::Read | Self::Write | Self::Edit)
    }
}

#[derive(Debug)]
pub(crate) struct Workspace {
    /// Paths are relative to the first. Where roots nest, a path belongs to the earliest that holds it.
    roots: Vec<Arc<Root>>,
    shared: Option<Arc<Root>>,
    /// Lies over the first root.
    session: Option<Arc<Root>>,
    home: Option<PathBuf>,
    grants: Grants,
    pub policy: Policy,
    pub deny: Arc<DenyList>,
}

impl Workspace {
    pub fn new(settings: &Settings) -> Result<Self> {
        let session = settings.session_dir.as_deref().map(|dir| {
            Dir::ambient_private(dir).about(dir.display())?;
            Root::open(dir, Some(""))
        });
        let session = session.transpose()?;
        let open = |(index, root): (usize, &PathBuf)| Root::open(root, (index == 0).then_some(""));
        let mut roots = settings.roots.iter().enumerate().map(open).collect::<Result<Vec<_>>>()?;
        if roots.is_empty() {
            roots.push(session.clone().ok_or_else(|| Error::argument("There is no folder to work in.", "Name one."))?);
        }
        let shared = settings.shared.as_deref().map(|dir| Root::open(dir, Some(SHARED))).transpose()?;
        roots.extend(shared.clone());
        let private = settings.private.iter().chain(&settings.state_dir).map(|path| real_path(path)).collect();
        let paths: Vec<_> = roots.iter().chain(&session).map(|root| root.path.as_path()).collect();
        let deny = DenyList::new(&settings.policy, &paths, private)?;
        let deny = Arc::new(deny.except_session(session.as_ref().map(|root| root.path.clone())));
        let (home, policy) = (settings.home.clone(), settings.policy.clone());
        Ok(Self { roots, shared, session, home, grants: Grants::default(), policy, deny })
    }

    pub fn resolve(&self, text: &str, intent: Intent) -> Result<Place> {
        self.admit(self.parse(text)?, intent)
    }

    /// Resolves a path that must exist. For reading, its one look-alike will do.
    pub fn existing(&self, text: &str, intent: Intent) -> Result<(Place, Stat)> {
        let place = self.resolve(text, intent)?;
        if let Some(stat) = place.stat()? {
            return Ok((place, stat));
        }
        if let Some(alike) = near::look_alike(&place).filter(|_| !intent.changes()) {
            let alike = self.admit(alike, intent)?;
            if let Some(stat) = alike.stat()? {
                return Ok((alike, stat));
            }
        }
        Err(self.not_found(&place))
    }

    pub fn not_found(&self, place: &Place) -> Error {
        near::not_found(place, |near| self.policy.files >= Files::Read && !self.is_hidden(near))
    }

    /// The place of an absolute path, before any policy.
    pub fn locate(&self, path: &Path) -> Option<Place> {
        let under = |root: &Arc<Root>, spelt: &Path| {
            path.strip_prefix(spelt).ok().map(|below| Place { root: root.clone(), path: below.into() })
        };
        let roots = || self.session.iter().chain(&self.roots);
        let by_alias = || roots().find_map(|root| under(root, &root.alias)).and_then(|place| self.locate_real(&place));
        // An alias inside another root is a link there; but it names this root, so it wins.
        roots()
            .any(|root| root.alias != root.path && path.starts_with(&root.alias) && !path.starts_with(&root.path))
            .then(by_alias)
            .flatten()
            .or_else(|| roots().find_map(|root| under(root, &root.path)))
    }

    fn locate_real(&self, place: &Place) -> Option<Place> {
        let path = place.absolute();
        let mut roots = self.session.iter().chain(&self.roots);
        roots.find_map(|root| {
            path.strip_prefix(&root.path).ok().map(|below| Place { root: root.clone(), path: below.into() })
        })
    }

    fn parse(&self, text: &str) -> Result<Place> {
        if text.len() > 5 * LONGEST_PATH {
            return Err(Error::argument(format!("The path is {} bytes long.", text.len()), "Give a real path."));
        }
        let outside = |why: &str, next_step: &str| {
            Error::new(Code::PathOutsideWorkspace, format!("{} {why}.", spelling::one_line(text)), next_step)
        };
        let path = if let Some(below) = text.strip_prefix(SHARED) {
            let shared = self.shared.as_ref();
            let shared = shared
                .ok_or_else(|| outside("names a shared folder, and there is none", "Start with --shared DIR."))?;
            shared.path.join(spelling::parse(below.trim_start_matches('/')))
        } else if let Some(uri) = text.strip_prefix("file://") {
            let path = uri.strip_prefix("localhost").unwrap_or(uri);
            if !path.starts_with('/') {
                return Err(outside("is on another host", "Use a path inside the workspace."));
            }
            let path = if cfg!(windows) { &path[1..] } else { path };
            spelling::from_bytes(percent_encoding::percent_decode_str(path).collect())
        } else if let Some(below) = text.strip_prefix("~/").or((text == "~").then_some("")) {
            let home = self.home.as_ref().ok_or_else(|| outside("is under an unknown home", "Use a relative path."))?;
            home.join(spelling::parse(below))
        } else {
            spelling::parse(text)
        };
        if path.as_os_str().as_encoded_bytes().contains(&0) {
            return Err(Error::argument("The path holds a NUL character.", "Remove it."));
        }
        if self.policy.relative_only
            && path.components().any(|part| !matches!(part, Component::Normal(_) | Component::CurDir))
        {
            return Err(outside("is absolute or holds `..`", "Use a path relative to the workspace, without `..`."));
        }
        let place = self.locate(&spelling::normalize(&self.roots[0].path.join(path)));
        place.ok_or_else(|| {
            outside("is outside the workspace", &format!("Use a path under {}.", self.roots[0].path.display()))
        })
    }

    /// Holds a place to the policy, by its typed and its resolved name.
    pub fn admit(&self, typed: Place, intent: Intent) -> Result<Place> {
        let typed = self.overlay(typed, intent)?;
        typed.root.refresh().about(typed.root.path.display())?;
        let traced = links::trace(&typed, intent.follows_last(), &|path| self.locate(path));
        let real = match &traced {
            Ok(Trace::Inside(real)) if self.policy.follow_links => real,
            _ => &typed,
        };
        self.check(&typed, real, intent)?;
        let link_error = |next_step| {
            Error::new(Code::SymbolicLinkNotAllowed, format!("{typed} goes through a symbolic link."), next_step)
        };
        match traced? {
            Trace::NoLinks => Ok(typed),
            Trace::Inside(real) if self.policy.follow_links => {
                self.check(&real, &real, intent)?;
                self.overlay(real, intent)
            }
            Trace::Inside(real) => Err(link_error("Use the real path.").with("real_path", real.show())),
            Trace::Outside if self.policy.follow_links => {
                let message = format!("{typed} is a link that leads outside the workspace.");
                Err(Error::new(Code::PathOutsideWorkspace, message, "Use a path inside the workspace."))
            }
            Trace::Outside => Err(link_error("It leads outside the workspace; use a path inside.")),
        }
    }

    /// Changes go to the session folder, and reads look there first.
    fn overlay(&self, place: Place, intent: Intent) -> Result<Place> {
        let Some(session) = self.session.as_ref().filter(|_| Arc::ptr_eq(&place.root, &self.roots[0])) else {
            return Ok(place);
        };
        let above = Place { root: session.clone(), path: place.path.clone() };
        Ok(if intent.changes() || !matches!(above.stat(), Ok(None)) { above } else { place })
    }

    /// What a place in the session folder lies over.
    pub fn beneath(&self, place: &Place) -> Option<Place> {
        let is_above = self.session.as_ref().is_some_and(|session| Arc::ptr_eq(session, &place.root));
        (is_above && !Arc::ptr_eq(&place.root, &self.roots[0]))
            .then(|| Place { root: self.roots[0].clone(), path: place.path.clone() })
    }

    /// The root under which a file's masks are named. A session copy keeps those of the file beneath it.
    pub fn masking_root<'a>(&'a self, place: &'a Place) -> &'a Path {
        if self.session.is_some() && self.beneath(place).is_some() { &self.roots[0].path } else { &place.root.path }
    }

    pub fn first_root(&self) -> &Path {
        &self.roots[0].path
    }

    /// Holds the name `place` to the rules, and `real`, which it leads to, to the grants.
    fn check(&self, place: &Place, real: &Place, intent: Intent) -> Result<()> {
        let granted = |grant| self.grants.has(|| real.absolute(), grant);
        let (may_read, may_write) = (granted(Grant::Read), granted(Grant::Write));
        if intent.changes() {
            self.require_writing()?;
            self.check_unprotected(place, intent)?;
        }
        let reads = !matches!(intent, Intent::Write | Intent::Rearrange);
        let denied =
            |why: String, next_step: &str| Err(Error::new(Code::PathDenied, format!("{place} {why}."), next_step));
        if intent.changes() && !may_write && self.policy.files < Files::Write {
            return denied(
                "was not granted for writing".into(),
                "Change only granted paths, or ask the user to grant it.",
            );
        }
        if reads && !may_read && self.policy.files < Files::Read {
            return denied("was not granted for reading".into(), "Ask the user to grant it.");
        }
        if (!reads || may_read) && (!intent.changes() || may_write) {
            return Ok(());
        }
        if self.is_hidden(place) {
            return denied("is hidden".into(), "Ask the user to allow hidden files with --hidden.");
        }
        self.check_not_denied(place)
    }

    fn check_not_denied(&self, place: &Place) -> Result<()> {
        // A missing path may be about to become a folder.
        let is_dir = || !matches!(place.stat(), Ok(Some(stat)) if !stat.is_dir());
        let rule = |is_dir| self.deny.rule(&place.root.path, &place.path, is_dir);
        match rule(false).or_else(|| rule(true).filter(|_| is_dir())) {
            Some(rule) => Err(denied_by(place, &rule)),
            None => Ok(()),
        }
    }

    fn is_hidden(&self, place: &Place) -> bool {
        self.deny.hidden && place.path.iter().any(|name| name.as_encoded_bytes().starts_with(b"."))
    }

    fn check_unprotected(&self, place: &Place, intent: Intent) -> Result<()> {
        let path = place.absolute();
        let why = if place.path.iter().any(|name| name.eq_ignore_ascii_case(".git")) {
            "is part of a git repository's own files"
        } else if intent == Intent::Rearrange
            && self.roots.iter().chain(&self.session).any(|root| root.path.starts_with(&path))
        {
            "is a root of the workspace, or holds one"
        } else if intent == Intent::Rearrange && self.deny.holds_private(&path) && self.check_not_denied(place).is_ok()
        {
            "holds Filewright's own state or config"
        } else {
            return Ok(());
        };
        Err(Error::new(Code::ProtectedPath, format!("{place} {why}, and cannot be changed."), "Leave it as it is."))
    }

    /// Whether the place is neither hidden nor denied.
    pub fn is_plain(&self, place: &Place) -> bool {
        !self.is_hidden(place) && self.check_not_denied(place).is_ok()
    }

    pub fn may_read(&self, place: &Place) -> bool {
        self.check(place, place, Intent::Inspect).is_ok()
    }

    pub fn may_write(&self) -> bool {
        self.policy.files == Files::Write || self.grants.has_any(Grant::Write)
    }

    pub fn require_writing(&self) -> Result<()> {
        let next_step = "Ask the user to allow changes with --files write.";
        if self.may_write() { Ok(()) } else { Err(Error::new(Code::ReadOnly, "Files may only be read.", next_step)) }
    }

    /// Refuses to copy or move the folder `from` if that would take anything in it into or out of a deny rule.
    pub fn check_relocation(&self, from: &Place, to: &Place) -> Result<()> {
        if !self.deny.is_positional {
            return Ok(());
        }
        let mut compare = |below: &Path, _: &disk::Spot, kind: Kind| {
            let (old, new) = (from.join(below), to.join(below));
            let rule = |place: &Place| self.deny.rule(&place.root.path, &place.path, kind == Kind::Directory);
            match (rule(&old), rule(&new)) {
                (Some(rule), None) => Err(denied_by(&old, &rule).into()),
                (None, Some(rule)) => Err(denied_by(&new, &rule).into()),
                _ => Ok(()),
            }
        };
        from.spot().and_then(|spot| tree::visit(&spot, &mut compare)).about(from)
    }

    pub fn is_shared(&self, place: &Place) -> bool {
        self.shared.as_ref().is_some_and(|shared| place.absolute().starts_with(&shared.path))
    }

    /// Whether any file may be both seen and changed.
    pub fn may_edit(&self) -> bool {
        self.may_write() && (self.policy.files >= Files::Read || self.grants.has_both())
    }

    /// The place that a person may grant, whatever the level of access and the deny rules say. A hidden name can be
    /// granted for writing only where hidden names are allowed, and a link cannot bring in a denied file unnamed.
    pub fn grantable(&self, text: &str, grant: Grant) -> Result<Place> {
        let typed = self.parse(text)?;
        let real = match links::trace(&typed, true, &|path| self.locate(path))? {
            Trace::NoLinks => typed.clone(),
            Trace::Inside(real) if self.policy.follow_links => self.check_not_denied(&real).map(|()| real)?,
            _ => {
                let message = format!("{typed} is a link that cannot be followed inside the workspace.");
                return Err(Error::new(Code::PathOutsideWorkspace, message, "Name a file inside the workspace."));
            }
        };
        if self.deny.is_private(&real.root.path, &real.path) {
            self.check_not_denied(&real)?;
        }
        if grant == Grant::Write {
            self.check_unprotected(&real, Intent::Write)?;
            if self.is_hidden(&typed) || self.is_hidden(&real) {
                return Err(Error::new(Code::PathDenied, format!("{typed} is hidden."), "Allow it with --hidden."));
            }
        }
        Ok(real)
    }

    pub fn grant(&self, place: &Place, grant: Grant) {
        self.grants.add(place.absolute(), grant);
    }
}

fn denied_by(place: &Place, rule: &str) -> Error {
    let message = format!("{place} is denied by the rule `{rule}`.");
    Error::new(Code::PathDenied, message, "Work without it, or ask the user to lift the rule with --allow.")
}

/// Resolves the links in as much of `path` as exists.
fn real_path(path: &Path) -> PathBuf {
    let path = spelling::normalize(&std::path::absolute(path).unwrap_or_else(|_| path.to_owned()));
    let real = |known: &Path| {
        Some(disk::ambient_canonical(known).ok()?.iter().chain(path.strip_prefix(known).ok()?).collect())
    };
    path.ancestors().find_map(real).unwrap_or_else(|| path.clone())
}
