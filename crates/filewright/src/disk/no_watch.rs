//! Stands in for inotify where no kernel can vouch for freshness. With no watcher there is no index, only scanning.

use std::{ffi::OsStr, io, time::Duration};

use super::dir::Dir;

pub(crate) enum Watcher {}

impl Watcher {
    pub fn new() -> Option<Self> {
        None
    }

    pub fn watch(&self, _: &Dir) -> Option<i32> {
        match *self {}
    }

    pub fn unwatch(&self, _: i32) {
        match *self {}
    }

    pub fn drain(&self, _: impl FnMut(i32, &OsStr)) -> io::Result<()> {
        match *self {}
    }

    pub fn wait(&self, _: Duration) {
        match *self {}
    }
}
