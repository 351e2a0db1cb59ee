//! Target HTTPS proxies: which maps they hold, and the ports on which they serve them.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use rustls::server::ClientHello;
use rustls::sign::CertifiedKey;
use serde_json::{Value, json};

use crate::error::{ApiError, Result, require_explained};
use crate::names::{Collection, Name};
use crate::selection::select;
use crate::tls::Listener;
use crate::wire::{Read, set};
use crate::{Emulator, State};

/// The id of a proxy that nobody named. Each map has its own, so it never moves.
pub(crate) const DEFAULT_PROXY: &str = "proxy";

/// The proxies that serve TLS. Each keeps its port until the emulator is reset.
#[derive(Default)]
pub(crate) struct Proxies(HashMap<ProxyId, Proxy>);

#[derive(Clone, Eq, Hash, PartialEq)]
struct ProxyId {
    /// The full name, as in `gclbTargets`.
    name: String,
    /// For the default proxy, the key of the map that it belongs to.
    owner: Option<String>,
}

struct Proxy {
    listener: Listener,
    /// The map that it was last attached to.
    map: Name,
}

impl Emulator {
    /// Attaches a map to the target HTTPS proxy with the id `proxy`. Gives the map.
    ///
    /// A proxy that [serves](Self::serve_map) goes on serving, and moves to this map.
    pub fn attach(&self, map: &str, proxy: &str) -> Result<Value> {
        let mut state = self.state();
        let map = state.find_map(map)?;
        state.attach(&map, &ProxyId::new(&map, proxy))
    }

    /// Attaches a map to a proxy that serves it over TLS on 127.0.0.1. Gives the port.
    ///
    /// The proxy leaves any other map and keeps its port, unless its id is `proxy`, of which each
    /// map has its own. It runs as a task of the current tokio runtime.
    ///
    /// # Panics
    ///
    /// Like any of tokio's sockets, if that runtime was built without I/O.
    pub fn serve_map(&self, map: &str, proxy: &str) -> Result<u16> {
        let mut state = self.state();
        let map = state.find_map(map)?;
        let id = ProxyId::new(&map, proxy);
        let port = match state.proxies.0.get(&id) {
            Some(proxy) => proxy.listener.port,
            None => {
                let listener = self.listen(id.clone())?;
                let port = listener.port;
                state.proxies.0.insert(id.clone(), Proxy { listener, map: map.clone() });
                port
            }
        };
        state.attach(&map, &id).map(|_| port)
    }

    /// Detaches a map from all proxies. Gives the map.
    pub fn detach(&self, map: &str) -> Result<Value> {
        let mut state = self.state();
        let map = state.find_map(map)?;
        state.edit_targets(&map, Vec::clear)
    }

    /// Detaches a map from all proxies once `delay` has passed, unless it is attached again first.
    /// Gives the map as it is now.
    pub fn detach_after(&self, map: &str, delay: Duration) -> Result<Value> {
        let mut state = self.state();
        let map = state.find_map(map)?;
        let at = state.clock.now().saturating_add(delay);
        state.store.detach_times.insert(map.key(), at);
        Ok(state.render(state.store.get(&map)?, &map.parent.project))
    }

    fn listen(&self, id: ProxyId) -> Result<Listener> {
        // The state owns the listener, so a strong reference would keep both alive for ever.
        let state = Arc::downgrade(&self.0);
        Listener::open(move |hello| Self(state.upgrade()?).state().certificate_for(&id, hello))
            .map_err(|error| ApiError::new(500, format!("cannot serve TLS: {error}")))
    }
}

impl State {
    pub(crate) fn detach_due_maps(&mut self) {
        let now = self.clock.now();
        let due: Vec<_> = self.store.detach_times.extract_if(.., |_, at| *at <= now).collect();
        for (key, _) in due {
            if let Some(mut map) = self.store.find(&key).cloned() {
                map.fields.remove("gclbTargets");
                self.store.put(map);
            }
        }
    }

    fn find_map(&self, map: &str) -> Result<Name> {
        let name = Name::parse(map).ok_or_else(|| ApiError::not_found(&map))?;
        self.store.get(&name)?;
        require_explained(
            name.parent.collection == Collection::Maps,
            "name",
            "not a certificate map",
        )?;
        Ok(name)
    }

    fn attach(&mut self, map: &Name, id: &ProxyId) -> Result<Value> {
        self.store.detach_times.remove(&map.key());
        let mut address = json!({"ipAddress": "203.0.113.1", "ports": [443]});
        if let Some(proxy) = self.proxies.0.get_mut(id) {
            proxy.map = map.clone();
            address = json!({"ipAddress": "127.0.0.1", "ports": [proxy.listener.port]});
            if id.owner.is_none() {
                self.detach_everywhere(map, id)?;
            }
        }
        self.edit_targets(map, |targets| {
            targets.retain(|target| !id.is(target));
            targets.push(json!({"targetHttpsProxy": id.name, "ipConfigs": [address]}));
        })
    }

    /// Takes the proxy off every map in the project of `map`.
    fn detach_everywhere(&mut self, map: &Name, id: &ProxyId) -> Result<()> {
        let maps: Vec<Name> = self.store.under(&map.parent).map(|map| map.name.clone()).collect();
        for map in maps {
            self.edit_targets(&map, |targets| targets.retain(|target| !id.is(target)))?;
        }
        Ok(())
    }

    fn edit_targets(&mut self, map: &Name, edit: impl FnOnce(&mut Vec<Value>)) -> Result<Value> {
        let mut object = self.store.get(map)?.clone();
        let mut targets = object.fields.list("gclbTargets").to_vec();
        edit(&mut targets);
        set(&mut object.fields, "gclbTargets", targets);
        let rendered = self.render(&object, &map.parent.project);
        self.store.put(object);
        Ok(rendered)
    }

    /// What the proxy serves to this client now. A proxy that has been detached serves nothing.
    fn certificate_for(&self, id: &ProxyId, hello: &ClientHello<'_>) -> Option<CertifiedKey> {
        let map = self.store.get(&self.proxies.0.get(id)?.map).ok()?;
        map.fields.list("gclbTargets").iter().find(|target| id.is(target))?;
        select(&self.store, map, hello.server_name(), hello.signature_schemes())
    }
}

impl ProxyId {
    fn new(map: &Name, proxy: &str) -> Self {
        let project = map.parent.number;
        let name = format!(
            "//compute.googleapis.com/projects/{project}/global/targetHttpsProxies/{proxy}"
        );
        Self { name, owner: (proxy == DEFAULT_PROXY).then(|| map.key()) }
    }

    /// Whether this item of a map's `gclbTargets` is the proxy.
    fn is(&self, target: &Value) -> bool {
        target.text("targetHttpsProxy") == self.name
    }
}
