import datetime
import ipaddress
import ssl

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

import ranker
from tests.sources.site import Site
from tests.sources.test_urls import blocks


def own_certificate(path):
    key, name = ec.generate_private_key(ec.SECP256R1()), x509.Name.from_rfc4514_string("CN=Inn")
    now, day = datetime.datetime.now(datetime.UTC), datetime.timedelta(days=1)
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
    hosts = x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address("127.0.0.1"))])
    pem = serialization.Encoding.PEM
    secret = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    path.write_bytes(builder.add_extension(hosts, False).sign(key, hashes.SHA256()).public_bytes(pem) + secret)
    return str(path)


def test_a_url_is_trusted_once_the_system_trusts_its_certificate(tmp_path, monkeypatch):
    for name in ("SSL_CERT_FILE", "SSL_CERT_DIR"):
        monkeypatch.delenv(name, raising=False)
    serving, own = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER), own_certificate(tmp_path / "inn.pem")
    serving.load_cert_chain(own)
    with Site() as site:
        site.socket = serving.wrap_socket(site.socket, server_side=True)
        url = site.put("/a", "Tea.").replace("http:", "https:")
        with pytest.raises(ranker.InputError, match="CERTIFICATE_VERIFY_FAILED"):
            blocks(url)
        # In place of installing it for the whole machine.
        monkeypatch.setattr(ssl, "get_default_verify_paths", lambda: ssl.DefaultVerifyPaths(own, *[None] * 5))
        monkeypatch.setattr(ssl.SSLContext, "set_default_verify_paths", lambda self: self.load_verify_locations(own))
        assert blocks(url)[0].text == "Tea."
