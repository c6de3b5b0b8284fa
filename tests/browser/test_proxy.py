"""Behind a real proxy, with TLS and a path prefix."""

import ssl
import subprocess

import httpx
import pytest
from playwright.sync_api import expect

from tests.browser.actions import assert_shows, press
from tests.programs import program
from tests.servers import free_port, wait_until

NGINX = """
daemon off; master_process off; pid nginx.pid; error_log stderr; events {}
http {
  access_log off;
  client_body_temp_path .; proxy_temp_path .;
  fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
  server {
    listen 127.0.0.1:%d ssl; ssl_certificate site.pem; ssl_certificate_key site.pem;
    location /screening/ { proxy_pass %s/; proxy_set_header Host $http_host; }
  }
}
"""


@pytest.fixture(scope="module")
def proxy(server, tmp_path_factory):
    folder, port = tmp_path_factory.mktemp("proxy"), free_port()
    certify = "req -x509 -newkey rsa:2048 -nodes -keyout site.pem -out site.pem -subj /CN=proxy"
    certify += " -addext subjectAltName=IP:127.0.0.1"
    subprocess.run(
        [program("openssl"), *certify.split()], cwd=folder, check=True, capture_output=True
    )
    (folder / "nginx.conf").write_text(NGINX % (port, server.url))
    trust = ssl.create_default_context(cafile=folder / "site.pem")
    site = f"https://127.0.0.1:{port}/screening"
    with (
        subprocess.Popen([program("nginx"), "-p", folder, "-c", "nginx.conf"]) as process,
        httpx.Client(base_url=site, verify=trust, trust_env=False, follow_redirects=True) as client,
    ):
        try:
            wait_until((folder / "nginx.pid").exists)
            yield site, client
        finally:
            process.terminate()


def test_a_trailing_slash_keeps_the_scheme_the_prefix_and_the_query(proxy, example):
    site, client = proxy
    response = client.post("/v1/screen/?explain=none", json=example)
    assert (response.status_code, response.url) == (200, f"{site}/v1/screen?explain=none")
    assert client.get("/docs/").url == f"{site}/docs"


def test_the_page_and_swaggers_execute_work_under_the_prefix(proxy, browser, example):
    site, client = proxy
    with browser.new_context(ignore_https_errors=True) as context:
        page = context.new_page()
        page.goto(f"{site}/")
        press(page, "Patient-like")
        assert_shows(page, client.post("/v1/screen", json=example).json())
        page.get_by_role("link", name="API").click()
        page.locator('[data-path="/v1/screen"]').click()
        press(page, "Execute")
        expect(page.locator(".live-responses-table .response .response-col_status")).to_have_text(
            "200"
        )
        expect(page.locator(".request-url pre")).to_contain_text(f"{site}/v1/screen")
