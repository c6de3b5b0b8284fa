"""The page and Swagger UI with an own model, an API key and a proxy."""

import json

from playwright.sync_api import expect

from tests.browser.actions import API_KEY, assert_shows, field, press, start_study
from tests.synthetic import oxford_like
from tests.workbooks import sheets_of
from voicescreen.http.jobs import Form


def give_key(page, key):
    page.get_by_label("API key", exact=True).fill(key)
    press(page, "Continue")


def test_an_own_model_appears_and_the_key_is_asked_for_once(visit, clinic_server):
    client = clinic_server.client
    clinic = client.get("/v1/models/clinic").json()
    page = visit(clinic_server.url)
    page.select_option("#model", "clinic")
    expect(page.locator("[data-measure]")).to_have_count(len(clinic["inputs"]))
    assert client.get(page.get_attribute("#card-link", "href")).is_success

    press(page, "Patient-like")
    expect(page.locator("#hint")).to_contain_text("Enter the API key")
    give_key(page, "not the kéy ✗")
    expect(page.locator("#key-error")).to_contain_text("was not accepted")
    give_key(page, API_KEY)
    example = clinic["examples"]["patient-like"]
    assert_shows(page, client.post("/v1/models/clinic/screen", json=example).json())

    field(page, "alpha").fill("9")
    changed = example | {"alpha": 9}
    assert_shows(page, client.post("/v1/models/clinic/screen", json=changed).json())
    assert (
        page.evaluate("localStorage.length + sessionStorage.length + document.cookie.length") == 0
    )
    assert page.evaluate("indexedDB.databases()") == []


def test_asking_for_the_key_swallows_no_digit(visit, clinic_server):
    page = visit(clinic_server.url)
    field(page, "MDVP:Fo(Hz)").press("1")
    expect(page.locator("#key-form")).to_be_visible()
    page.keyboard.type("19.992", delay=20)
    expect(field(page, "MDVP:Fo(Hz)")).to_have_value("119.992")
    assert "Bearer" not in page.text_content("body")
    give_key(page, API_KEY)
    expect(page.locator("#hint")).to_contain_text("measures to go")
    expect(page.locator("#key-form")).to_be_hidden()


def test_swagger_runs_an_example_with_the_key(visit, clinic_server, model):
    page = visit(clinic_server.url, "/docs")
    page.locator(".auth-wrapper .authorize").click()
    page.locator(".modal-ux input").fill(API_KEY)
    page.locator(".modal-ux .authorize").click()
    page.locator(".modal-ux .btn-done").click()
    page.locator('[data-path="/v1/screen"]').click()
    press(page, "Execute")

    answer = page.locator(".live-responses-table .response")
    expect(answer.locator(".response-col_status")).to_have_text("200")
    shown = json.loads(answer.locator(".highlight-code pre").text_content())
    example = {"id": shown["id"], **model.spec.examples[shown["id"]]}
    assert shown == clinic_server.client.post("/v1/screen", json=example).json()


def test_swagger_takes_a_table_and_offers_the_workbook_as_a_download(visit, server):
    page = visit(server.url, "/docs")
    page.locator('[data-path="/v1/screen/batch"]').click()
    page.get_by_label("Request content type").select_option("application/octet-stream")
    table = {"name": "a.csv", "mimeType": "text/csv", "buffer": oxford_like(3).write_csv().encode()}
    page.set_input_files(".opblock input[type=file]", table)
    page.locator(".response-control-media-type select").first.select_option(Form.WORKBOOK.value)
    press(page, "Execute")
    with page.expect_download() as started:
        page.get_by_role("link", name="Download file").click()
    assert len(sheets_of(started.value.path().read_bytes())["recordings"]) == 3


def test_it_works_under_a_prefix_but_recording_needs_https(tab, visit, client, example):
    site = "http://clinic.test/screening"  # never looked up: the route below answers for it

    def proxy(route):
        request = route.request
        answer = client.request(request.method, request.url[len(site) :], content=request.post_data)
        route.fulfill(status=answer.status_code, headers=dict(answer.headers), body=answer.content)

    tab.route("**", proxy)
    page = visit(site)
    press(page, "Patient-like")
    assert_shows(page, client.post("/v1/screen", json=example).json())
    start_study(page, people=["P1"])
    press(page, "Record")
    expect(page.locator("#microphone-error")).to_contain_text("HTTPS")


def test_the_policy_allows_only_the_services_own_files(client):
    for path in ("/", "/static/index.html"):
        policy = client.get(path).headers["content-security-policy"]
        directives = dict(each.strip().split(" ", 1) for each in policy.split(";"))
        assert directives["default-src"] == "'none'"
        assert set(directives.values()) == {"'none'", "'self'"}
