//! Which addresses a source may have. A cloud's metadata service hands out the node's credentials, so link-local
//! addresses are refused wherever they turn up: in the URL, behind a name, or after a redirect.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::sync::Arc;
use std::time::Duration;

use reqwest::dns::{Addrs, Name, Resolve, Resolving};
use reqwest::redirect::Policy;
use sonde_protocol::{Failure, Reason};
use url::{Host, Url};

const MAX_REDIRECTS: usize = 10;
/// The metadata services that are not link-local: Alibaba's, Azure's host agent, and Amazon's and Google's on IPv6.
const METADATA: [IpAddr; 4] = [
    IpAddr::V4(Ipv4Addr::new(100, 100, 100, 200)),
    IpAddr::V4(Ipv4Addr::new(168, 63, 129, 16)),
    IpAddr::V6(Ipv6Addr::new(0xfd00, 0xec2, 0, 0, 0, 0, 0, 0x254)),
    IpAddr::V6(Ipv6Addr::new(0xfd20, 0xce, 0, 0, 0, 0, 0, 0x254)),
];

/// Whether an address may be reached.
#[derive(Clone, Copy, Debug)]
pub struct Rule(pub fn(IpAddr) -> bool);

pub const NO_METADATA: Rule = Rule(|address| {
    let address = match address.to_canonical() {
        // A NAT64 gateway forwards these to the IPv4 address at their end.
        IpAddr::V6(six) if six.segments()[..2] == [0x64, 0xff9b] => Ipv4Addr::from_bits(six.to_bits() as u32).into(),
        other => other,
    };
    let is_link_local = match address {
        IpAddr::V4(four) => four.is_link_local(),
        IpAddr::V6(six) => six.is_unicast_link_local(),
    };
    !is_link_local && !METADATA.contains(&address)
});

impl Rule {
    fn check(self, address: IpAddr) -> Result<(), Failure> {
        let refusal = || {
            Failure::new(
                Reason::SourceRefused,
                format!("a source may not be at {address}, a link-local or metadata address"),
            )
        };
        self.0(address).then_some(()).ok_or_else(refusal)
    }

    /// A literal address never reaches the resolver, so it is checked here.
    pub fn check_url(self, url: &Url) -> Result<(), Failure> {
        match url.host() {
            Some(Host::Ipv4(address)) => self.check(address.into()),
            Some(Host::Ipv6(address)) => self.check(address.into()),
            _ => Ok(()),
        }
    }

    pub async fn lookup(self, host: &str) -> Result<Vec<SocketAddr>, Box<dyn std::error::Error + Send + Sync>> {
        let addresses: Vec<_> = tokio::net::lookup_host((host, 0)).await?.collect();
        addresses.iter().try_for_each(|address| self.check(address.ip()))?;
        Ok(addresses)
    }

    pub fn client(self) -> reqwest::Result<reqwest::Client> {
        let redirects = Policy::custom(move |attempt| match self.check_url(attempt.url()) {
            Err(refusal) => attempt.error(refusal),
            Ok(()) => Policy::limited(MAX_REDIRECTS).redirect(attempt),
        });
        reqwest::Client::builder()
            .user_agent(concat!("sonde/", env!("CARGO_PKG_VERSION")))
            .dns_resolver(Arc::new(self))
            .redirect(redirects)
            .referer(false)
            .connect_timeout(Duration::from_secs(15))
            .read_timeout(Duration::from_mins(2))
            .build()
    }
}

impl Resolve for Rule {
    fn resolve(&self, name: Name) -> Resolving {
        let rule = *self;
        Box::pin(async move { Ok(Box::new(rule.lookup(name.as_str()).await?.into_iter()) as Addrs) })
    }
}

#[cfg(test)]
mod tests {
    use tokio::io::{AsyncReadExt, AsyncWriteExt};
    use tokio::net::TcpListener;

    use super::*;

    #[test]
    fn link_local_and_metadata_addresses_are_refused_in_every_spelling() {
        let is_allowed = |host: &str| NO_METADATA.check_url(&Url::parse(&format!("http://{host}/")).unwrap()).is_ok();
        for host in [
            "169.254.7.7",
            "0xa9fe0707",
            "2851997447",
            "[::ffff:169.254.7.7]",
            "[64:ff9b::a9fe:707]",
            "[fe80::1]",
            "[fd00:ec2::254]",
        ] {
            assert!(!is_allowed(host), "{host}");
        }
        for host in ["10.0.0.7", "192.0.2.1", "[2001:db8::1]", "example.org"] {
            assert!(is_allowed(host), "{host}");
        }
    }

    /// Loopback stands in for the refused range, so that a broken guard could reach only this test's listener.
    #[tokio::test]
    async fn a_refused_address_is_not_reached_through_a_redirect_or_a_name() {
        crate::choose_tls_provider();
        let hidden = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
        hidden.set_nonblocking(true).unwrap();
        let port = hidden.local_addr().unwrap().port();
        let client = Rule(|address| address == Ipv4Addr::new(127, 0, 0, 2)).client().unwrap();
        for target in ["127.0.0.1", "localhost"] {
            let front = TcpListener::bind("127.0.0.2:0").await.unwrap();
            let url = format!("http://{}/", front.local_addr().unwrap());
            tokio::spawn(async move {
                let (mut stream, _) = front.accept().await.unwrap();
                assert!(stream.read(&mut [0; 4096]).await.unwrap() > 0);
                let reply =
                    format!("HTTP/1.1 302 Found\r\nlocation: http://{target}:{port}/\r\ncontent-length: 0\r\n\r\n");
                stream.write_all(reply.as_bytes()).await.unwrap();
            });
            let error = anyhow::Error::from(client.get(url).send().await.unwrap_err());
            assert!(error.chain().any(<dyn std::error::Error>::is::<Failure>), "{error:#}");
        }
        assert!(hidden.accept().is_err());
    }
}
