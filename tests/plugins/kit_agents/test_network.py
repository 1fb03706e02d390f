"""Every address here is a listener that the test opens on loopback."""

import base64
import contextlib
import datetime
import select
import socket
import ssl
import threading
from http.server import BaseHTTPRequestHandler
from urllib.parse import urlsplit

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

import qassay
from qassay_kit_agents import Endpoint

MODEL = "model.invalid"


def post(*urls):
    import urllib.request

    replies = []
    for url in urls:
        try:
            replies.append(urllib.request.urlopen(url, b" hello", timeout=60).read().decode())
        except OSError as error:
            replies.append("403" if "403" in str(error) else None)
    return replies


def test_a_limited_network_is_the_lab_and_the_named_endpoints(agent, level, serve):
    model, other = f"http://localhost:{serve()}/v1", f"http://127.0.0.1:{serve()}/"
    replies = agent(post, agent.assignment.url, model, other, endpoints=[Endpoint.parse(model)])
    assert replies == ["/mcp hello", "/v1 hello", None]
    assert agent.ending.network == ("limited" if level == "bwrap" else "ports")


def test_an_open_network_reaches_everything_and_says_so(agent, any_level, serve):
    free = agent.but(network="open")
    assert free(post, f"http://127.0.0.1:{serve()}/") == ["/ hello"]
    assert free.ending.network == "open"


def test_with_no_sandbox_the_report_claims_nothing(agent, use_level, serve):
    use_level("process")
    assert agent(post, f"http://127.0.0.1:{serve()}/") == ["/ hello"]
    report = agent.ending.report()
    assert (report.isolation, report.network) == ("none", "open")


def test_no_other_kind_of_socket_gets_out(agent, any_level, tmp_path, serve):
    def reach(udp_port, tcp_port, name):
        import contextlib
        import socket

        with contextlib.suppress(OSError):
            socket.socket(type=socket.SOCK_DGRAM).sendto(b"x", ("127.0.0.1", udp_port))
        with contextlib.suppress(OSError):
            socket.socket().sendto(b"x", socket.MSG_FASTOPEN, ("127.0.0.1", tcp_port))
        with contextlib.suppress(OSError):
            socket.socket(socket.AF_UNIX).connect(name)

    with (
        socket.socket(type=socket.SOCK_DGRAM) as udp,
        socket.create_server(("127.0.0.1", 0)) as tcp,
        socket.create_server(str(tmp_path / "s"), family=socket.AF_UNIX) as unix,
    ):
        udp.bind(("127.0.0.1", 0))
        agent(reach, udp.getsockname()[1], tcp.getsockname()[1], unix.getsockname())
        reached = select.select([udp, tcp, unix], [], [], 0)[0]
    assert len(reached) == (3 if any_level == "process" else 0)


def test_large_replies_arrive_whole_on_more_connections_than_the_relay_holds(agent, level):
    def flood(url):
        import os
        import urllib.request
        from concurrent.futures import ThreadPoolExecutor

        def echoed(size):
            body = os.urandom(size)
            return urllib.request.urlopen(url, body).read() == b"/mcp" + body

        with ThreadPoolExecutor(3) as pool:
            return all(pool.map(echoed, [5_000_000] + [100] * 80))

    assert agent(flood, agent.assignment.url)


@pytest.fixture
def tls(tmp_path, monkeypatch):
    """A server's context for MODEL, with a certificate that the user trusts."""
    key = ec.generate_private_key(ec.SECP256R1())
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, MODEL)])
    now, day = datetime.datetime.now(datetime.UTC), datetime.timedelta(days=1)
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
    builder = builder.add_extension(x509.SubjectAlternativeName([x509.DNSName(MODEL)]), False)
    pem = serialization.Encoding.PEM
    (tmp_path / "cert.pem").write_bytes(builder.sign(key, hashes.SHA256()).public_bytes(pem))
    form = serialization.PrivateFormat.PKCS8
    (tmp_path / "key.pem").write_bytes(key.private_bytes(pem, form, serialization.NoEncryption()))
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "cert.pem"))
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(tmp_path / "cert.pem", tmp_path / "key.pem")
    return context


def test_a_remote_endpoint_is_reached_over_tls_and_no_other_is(
    agent, level, serve, tls, monkeypatch
):
    secure, plain = serve(context=tls), serve()
    resolve = socket.getaddrinfo
    monkeypatch.setattr(socket, "getaddrinfo", lambda _, *a, **k: resolve("127.0.0.1", *a, **k))
    urls = [f"https://{MODEL}:{secure}/v1", f"http://{MODEL}:{plain}/v1?a=b"]
    others = [f"https://other.invalid:{secure}/", f"http://{MODEL}:{serve()}/"]
    replies = agent(post, *urls, *others, endpoints=list(map(Endpoint.parse, urls)))
    assert replies == ["/v1 hello", "/v1?a=b hello", "403", "403"]


def test_the_users_proxy_is_used_and_its_password_stays_outside(
    agent, level, serve, tls, monkeypatch
):
    secure, tunnels = serve(context=tls), []

    def copy(source, target):
        with contextlib.suppress(OSError):
            while data := source.recv(65536):
                target.sendall(data)

    class Proxy(BaseHTTPRequestHandler):
        def do_CONNECT(self):
            tunnels.append((self.path, self.headers["Proxy-Authorization"]))
            self.wfile.write(b"HTTP/1.1 200 Connection established\r\n\r\n")
            with socket.create_connection(("127.0.0.1", secure)) as server:
                threading.Thread(target=copy, args=(self.connection, server), daemon=True).start()
                copy(server, self.connection)

    def proxy():
        import os

        return os.environ["HTTPS_PROXY"]

    monkeypatch.setenv("HTTPS_PROXY", f"http://me:p%40ss@127.0.0.1:{serve(Proxy)}")
    endpoints = [Endpoint.parse(MODEL)]
    replies = agent(post, f"https://{MODEL}/v1", "https://other.invalid/", endpoints=endpoints)
    assert replies == ["/v1 hello", "403"]
    assert tunnels == [(f"{MODEL}:443", f"Basic {base64.b64encode(b'me:p@ss').decode()}")]
    assert urlsplit(agent(proxy, endpoints=endpoints)).username is None


@pytest.mark.parametrize(
    ("text", "host", "port"),
    [
        ("https://API.example.com/v1", "api.example.com", 443),
        ("http://gpu-7/v1", "gpu-7", 80),
        ("gpu-7:8000", "gpu-7", 8000),
        ("http://[::1]:8000", "::1", 8000),
    ],
)
def test_an_endpoint_is_read_as_people_write_it(text, host, port):
    assert Endpoint.parse(text) == Endpoint(host, port)


@pytest.mark.parametrize("text", ["", "*.example.com", "ftp://a", "a:b", "a:99999", "localhost"])
def test_anything_else_is_refused(text):
    with pytest.raises(qassay.Invalid):
        Endpoint.parse(text)
