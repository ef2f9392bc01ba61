use std::net::{IpAddr, SocketAddr};

use hyper::{HeaderMap, Request, Version, header, http::uri::Authority};
use subtle::ConstantTimeEq;
use ziggurat_canon::Sha256;
use ziggurat_cmdline::{Advice, Diagnostic, Setting};

const MIN_TOKEN_CHARS: usize = 16;

/// Who may talk to the server.
#[derive(Clone, Debug)]
pub struct Access {
    /// Hashed, so that a comparison takes the same time whatever the lengths.
    token: Option<Sha256>,
    hosts: Vec<String>,
    pub(super) address: IpAddr,
}

/// Why the server would be open to anyone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message states its case")]
pub enum AccessError {
    #[error("any address but loopback needs a bearer token")]
    TokenRequired,
    #[error("a bearer token is one line of at least 16 visible ASCII characters")]
    TokenWeak,
}

impl Access {
    /// Access to a server at `address`, which needs a token unless it is loopback.
    ///
    /// # Errors
    ///
    /// Fails if a token is needed and there is none, or if the token is easy to guess.
    pub fn new(address: SocketAddr, token: Option<&str>) -> Result<Self, AccessError> {
        let token = token.map(str::trim);
        let usable = |token: &str| {
            token.len() >= MIN_TOKEN_CHARS && token.bytes().all(|it| it.is_ascii_graphic())
        };
        match token {
            None if !address.ip().to_canonical().is_loopback() => Err(AccessError::TokenRequired),
            Some(token) if !usable(token) => Err(AccessError::TokenWeak),
            _ => Ok(Self {
                token: token.map(Sha256::of),
                hosts: vec!["localhost".into()],
                address: address.ip(),
            }),
        }
    }

    /// Also accepts these names in `Host`, with any port or with the one given.
    pub fn allowing_hosts(mut self, hosts: impl IntoIterator<Item = String>) -> Self {
        self.hosts.extend(hosts);
        self
    }

    /// Whether the request is addressed to this server, and from no other site's page.
    /// This is what stops a browser that was led here by DNS rebinding.
    pub(super) fn is_ours<B>(&self, request: &Request<B>, reached_at: IpAddr) -> bool {
        let headers = request.headers();
        let mut given = headers.get_all(header::HOST).iter();
        let host = match (given.next(), given.next()) {
            (Some(only), None) => Authority::try_from(only.as_bytes()).ok(),
            // HTTP/2 has no such header.
            (None, _) if request.version() >= Version::HTTP_2 => request.uri().authority().cloned(),
            _ => None,
        };
        let Some(host) = host else { return false };
        let address = host.host().trim_matches(['[', ']']).parse::<IpAddr>();
        let named = |name: &String| {
            [host.host(), host.as_str()].iter().any(|it| it.eq_ignore_ascii_case(name))
        };
        let same_origin = |origin: &header::HeaderValue| {
            let site = origin.to_str().ok().and_then(|origin| origin.split_once("://"));
            site.is_some_and(|(_, site)| site.eq_ignore_ascii_case(host.as_str()))
        };
        let known = address.is_ok_and(|it| it.is_loopback() || it == reached_at.to_canonical());
        (known || self.hosts.iter().any(named))
            && !host.as_str().contains('@')
            && headers.get_all(header::ORIGIN).iter().all(same_origin)
    }

    pub(super) fn is_authorized(&self, headers: &HeaderMap) -> bool {
        let Some(expected) = self.token else { return true };
        let given = headers
            .get(header::AUTHORIZATION)
            .and_then(|value| value.to_str().ok()?.split_once(' '));
        given.is_some_and(|(scheme, token)| {
            let matches = Sha256::of(token.trim()).as_bytes().ct_eq(expected.as_bytes());
            scheme.eq_ignore_ascii_case("bearer") && bool::from(matches)
        })
    }
}

impl Diagnostic for AccessError {
    fn advice(&self) -> Advice {
        let code = match self {
            Self::TokenRequired => "http.token-required",
            Self::TokenWeak => "http.token-weak",
        };
        Advice::new(code, "make one with `openssl rand -hex 32 > FILE`, and name that file")
            .retry(Setting::TokenFile)
    }
}
