use std::fmt;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::str::FromStr;

use url::{Host, Position, Url};

use crate::Error;

/// An `http` URL on 127.0.0.0/8, `[::1]` or `localhost`, with no credentials.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LoopbackUrl {
    url: Url,
    addresses: Vec<IpAddr>,
}

impl LoopbackUrl {
    /// The URLs to try, in order. Each names an address, so no resolver is ever asked.
    pub(crate) fn literal_urls(&self) -> impl Iterator<Item = String> {
        let port = self.url.port().unwrap_or(80);
        let path = &self.url[Position::BeforePath..Position::AfterQuery];
        self.addresses.iter().map(move |&ip| format!("http://{}{path}", SocketAddr::new(ip, port)))
    }
}

impl FromStr for LoopbackUrl {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let url = Url::parse(text).map_err(|_| Error::InvalidEndpoint("is not a URL"))?;
        if url.scheme() != "http" {
            return Err(Error::InvalidEndpoint("must begin with http://"));
        }
        if !url.username().is_empty() || url.password().is_some() {
            return Err(Error::InvalidEndpoint("must not hold credentials"));
        }
        let addresses = match url.host() {
            Some(Host::Ipv4(ip)) if ip.is_loopback() => vec![ip.into()],
            Some(Host::Ipv6(ip)) if ip.is_loopback() => vec![ip.into()],
            Some(Host::Domain("localhost")) => {
                vec![Ipv4Addr::LOCALHOST.into(), Ipv6Addr::LOCALHOST.into()]
            }
            _ => return Err(Error::InvalidEndpoint("must be on 127.0.0.1, [::1] or localhost")),
        };
        Ok(Self { url, addresses })
    }
}

impl fmt::Display for LoopbackUrl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.url.fmt(f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn localhost_stands_for_the_two_loopback_addresses() {
        let endpoint: LoopbackUrl = "http://LocalHost:8080/v1?a=b#c".parse().unwrap();
        let urls: Vec<_> = endpoint.literal_urls().collect();
        assert_eq!(urls, ["http://127.0.0.1:8080/v1?a=b", "http://[::1]:8080/v1?a=b"]);
    }

    #[test]
    fn loopback_urls_print_as_they_were_written() {
        for text in ["http://127.0.0.1:8080/v1/embeddings", "http://127.8.9.1/", "http://[::1]:9/"]
        {
            assert_eq!(text.parse::<LoopbackUrl>().unwrap().to_string(), text);
        }
    }

    #[test]
    fn anything_else_is_refused() {
        for text in [
            "",
            "127.0.0.1:8080",
            "https://127.0.0.1/",
            "http://user@127.0.0.1/",
            "http://:secret@localhost/",
            "http://127.0.0.1@example.com/",
            "http://127.0.0.1.example.com/",
            "http://localhost.example.com/",
            "http://model.localhost/",
            "http://0.0.0.0/",
            "http://192.0.2.1/",
            "http://[::ffff:192.0.2.1]/",
        ] {
            assert_eq!(
                text.parse::<LoopbackUrl>().unwrap_err().code(),
                "invalid_endpoint",
                "{text}"
            );
        }
    }
}
