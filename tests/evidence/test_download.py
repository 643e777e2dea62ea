"""Every request here goes to the test's own servers. Other addresses meet only the pure predicate."""

import asyncio
import gzip
import socket
import ssl

import pytest
import trustme

from plan_council.core.errors import UsageError
from plan_council.evidence import download as downloads
from plan_council.evidence.download import download, is_public
from tests.support.loopback import HANG, Http
from tests.support.site import Site


def get(url, allow_private=True):
    return asyncio.run(download(url, allow_private=allow_private)).data


def redirect(location):
    return Http(302, b"", {"location": location})


@pytest.fixture
def site():
    with Site({"/": b"home"}) as server:
        yield server


@pytest.fixture
def names(monkeypatch):
    """A resolver that knows only docs.test, as loopback. Holds the names that it was asked."""
    asked, real = [], socket.getaddrinfo

    def resolve(host, *rest, **options):
        host = host.decode() if isinstance(host, bytes) else host
        if host != "127.0.0.1":
            asked.append(host)
        if host not in ("127.0.0.1", "docs.test"):
            raise socket.gaierror("no such name")
        return real("127.0.0.1", *rest, **options)

    monkeypatch.setattr(socket, "getaddrinfo", resolve)
    return asked


@pytest.mark.parametrize(
    "address",
    [
        *("127.0.0.1", "10.1.2.3", "172.16.0.1", "192.168.1.1", "169.254.1.1", "100.64.0.1", "0.0.0.0", "224.0.0.1"),
        *("192.0.0.192", "255.255.255.255", "::", "::1", "fe80::1%eth0", "fd00::1", "fec0::1", "ff0e::1"),
        *("::ffff:127.0.0.1", "::127.0.0.1", "64:ff9b::10.0.0.1", "2002:a00:1::"),
    ],
)
def test_private_addresses(address):
    assert not is_public(address)


@pytest.mark.parametrize("address", ["93.184.216.34", "2606:2800:220:1::1", "64:ff9b::93.184.216.34"])
def test_public_addresses(address):
    assert is_public(address)


def test_the_user_may_name_a_private_address_and_a_member_may_not(site):
    with pytest.raises(UsageError, match="private address"):
        get(site.url, allow_private=False)
    with pytest.raises(UsageError, match="private address"):
        get(f"http://localhost:{site.server_port}", allow_private=False)
    assert site.requests == []
    assert get(site.url) == b"home"


def test_every_redirect_is_checked(site, monkeypatch):
    verdicts = iter([True, False])
    monkeypatch.setattr(downloads, "is_public", lambda _: next(verdicts))
    with Site({"/": redirect(site.url)}) as first, pytest.raises(UsageError, match="private address"):
        get(first.url, allow_private=False)
    assert (len(first.requests), site.requests) == (1, [])


def test_the_checked_address_is_pinned_and_the_certificate_still_checked(names, monkeypatch, tmp_path):
    monkeypatch.setattr(downloads, "is_public", lambda _: True)
    authority, tls = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("docs.test").configure_cert(tls)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    with Site({"/": b"home"}, tls) as site:
        url = f"https://docs.test:{site.server_port}/"
        with pytest.raises(UsageError, match=r"(?i)certificate"):
            get(url, allow_private=False)
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
        names.clear()
        assert get(url, allow_private=False) == b"home"
    assert names == ["docs.test"]
    assert site.requests[0][1]["host"] == f"docs.test:{site.server_port}"


def test_the_proxy_is_used_unless_no_proxy_says_otherwise(site, monkeypatch):
    with Site({f"{site.url}/": b"proxied"}) as proxy:
        monkeypatch.setenv("HTTP_PROXY", proxy.url)
        assert get(f"{site.url}/") == b"proxied"
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        assert get(f"{site.url}/") == b"home"


def test_a_proxy_gets_outside_names_but_no_private_ones(names, monkeypatch):
    with Site({"http://outside.test/": b"proxied"}) as proxy:
        monkeypatch.setenv("HTTP_PROXY", proxy.url)
        for url in ("http://docs.test/", "http://dotless/", proxy.url):
            with pytest.raises(UsageError):
                get(url, allow_private=False)
        assert proxy.requests == []
        assert get("http://outside.test/", allow_private=False) == b"proxied"


def test_redirects_are_followed_up_to_a_limit(site):
    site.pages |= {"/old": redirect("/"), "/loop": redirect("/loop")}
    assert get(f"{site.url}/old") == b"home"
    with pytest.raises(UsageError, match="redirects more than 5 times"):
        get(f"{site.url}/loop")


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        (Http(500, b""), "HTTP 500"),
        (Http(200, b"", {"content-length": "99000000"}), "limit of 25 MB"),
        (Http(200, gzip.compress(bytes(26_000_000), 1), {"content-encoding": "gzip"}), "limit of 25 MB"),
        (Http(200, b"half", {"content-length": "8"}), "could not be downloaded"),
        (redirect("file:///missing.txt"), "not an http or https address"),
    ],
)
def test_a_bad_reply_is_one_sentence(site, reply, message):
    site.pages["/"] = reply
    with pytest.raises(UsageError, match=message):
        get(site.url)


def test_a_silent_server_runs_out_of_time(site, monkeypatch):
    monkeypatch.setattr(downloads, "MAX_SECONDS", 0.2)
    site.pages["/"] = HANG
    with pytest.raises(UsageError, match="took more than"):
        get(site.url)


@pytest.mark.parametrize("url", ["file:///missing.txt", "words", "http://", "http://[", "http://\0"])
def test_a_malformed_url_is_refused(url):
    with pytest.raises(UsageError, match="could not be downloaded"):
        get(url)


def test_a_login_in_the_url_is_sent_but_not_shown(site):
    with pytest.raises(UsageError) as caught:
        get(site.url.replace("://", "://ann:hunter2@") + "/missing")
    assert site.requests[0][1]["authorization"].startswith("Basic ")
    assert "hunter2" not in str(caught.value)
