import re
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from tests.servers import serving
from tests.synthetic import oxford_like


def test_python_returns_what_http_does(client, model, example):
    for explain in ("all", "shap", "lime", "none"):
        options = {"explain": explain, "prevalence": 0.2}
        served = client.post("/v1/screen", json=example | {"id": "visit-17"}, params=options).json()
        assert served == model.screen(example | {"id": "visit-17"}, **options).model_dump(
            mode="json"
        )
        assert (served["shap"] is not None) == (explain in ("all", "shap"))
        assert (served["lime"] is not None) == (explain in ("all", "lime"))


def test_the_same_request_gets_the_same_bytes_across_restarts_workers_and_company(client):
    rows = oxford_like(40).to_dicts()
    rows[7]["PPE"] = 0
    alone = [client.post("/v1/screen", json=row).content for row in rows]
    library = [client.post("/v1/screen?engine=library", json=rows[n]).content for n in (0, 1, 0)]
    assert library[0] == library[2] != library[1]
    with serving("--workers", 2) as other, ThreadPoolExecutor(20) as pool:
        together = pool.map(lambda row: other.client.post("/v1/screen", json=row).content, rows * 5)
        assert list(together) == alone * 5
        assert other.client.post("/v1/screen?engine=library", json=rows[0]).content == library[0]


def test_each_model_describes_itself_and_its_examples_get_their_calls(client):
    described = client.get("/v1/models").json()
    lowest = dict.fromkeys(["oxford", "oxford-pitch", "reading"], "clear")
    lowest |= dict.fromkeys(["reading-en", "vowel"], "inconclusive")
    assert [each["name"] for each in described] == [*lowest]
    assert client.get("/health").json()["models"] == {e["name"]: e["version"] for e in described}
    for each in described:
        route = f"/v1/models/{each['name']}"
        assert client.get(route).json() == each
        assert all(item["meaning"] and item["unit"] for item in each["inputs"])
        assert len(each["importance"]) == sum(item["required"] for item in each["inputs"])
        examples = [one | {"language": each["language"]} for one in each["examples"].values()]
        calls = [client.post(f"{route}/screen", json=one).json()["call"] for one in examples]
        assert calls == [lowest[each["name"]], "refer" if each["makes_calls"] else "inconclusive"]
        study = client.post(f"{route}/screen/batch", json=examples).json()
        assert [each["call"] for each in study["recordings"]] == calls


def test_swagger_needs_no_outside_file_and_shows_units_and_examples(client):
    page = client.get("/docs").text
    assert "//" not in "".join(links := re.findall(r'(?:src|href)="([^"]+)"', page))
    assert [client.get(f"/{link}").status_code for link in links] == [200] * 3
    document = client.get("/openapi.json").json()
    schema = document["components"]["schemas"]["Measures-oxford"]
    assert len(schema["required"]) == 16
    assert "Unit: seconds" in schema["properties"]["MDVP:Jitter(Abs)"]["description"]
    body = document["paths"]["/v1/screen"]["post"]["requestBody"]["content"]["application/json"]
    assert list(body["examples"]) == ["healthy-like", "patient-like"]


def test_the_card_is_one_page_that_says_what_the_call_rests_on(client):
    card = client.get("/v1/models/oxford/card").text
    assert "about half of healthy speakers" in card
    assert "8 of them" in card
    assert card.count('src="data:image/png') == card.count("<img") == 4


@pytest.mark.parametrize(
    ("method", "path", "body", "status", "location"),
    [
        ("POST", "/v1/screen", "{", 422, ["body"]),
        ("POST", "/v1/screen", "[]", 422, ["body"]),
        ("POST", "/v1/screen", b'{"id": "\xff"}', 422, ["body"]),
        ("POST", "/v1/screen", '{"id": "\\ud800"}', 422, ["body"]),
        ("POST", "/v1/screen", '{"a":' * 5000, 422, ["body"]),
        ("POST", "/v1/screen?prevalence=1", "{}", 422, ["query", "prevalence"]),
        ("POST", "/v1/screen?prevalence=nan", "{}", 422, ["query", "prevalence"]),
        ("POST", "/v1/screen?prevalance=0.3", "{}", 422, ["query", "prevalance"]),
        ("POST", "/v1/screen?threshold=0.99", "{}", 422, ["query", "threshold"]),
        ("POST", "/v1/screen/batch?threshold=0.99", "{}", 422, ["query", "threshold"]),
        ("POST", "/v1/screen/audio?speaker=x", "{}", 422, ["query", "speaker"]),
        ("POST", "/v1/screen?threshold=", "{}", 422, ["query", "threshold"]),
        ("POST", "/v1/models/oxford/read?threshold=1", "{}", 422, ["query", "threshold"]),
        ("POST", "/v1/models/oxford/read?version=0", "{}", 409, ["query"]),
        ("POST", "/v1/screen?version=0", "{}", 409, ["query"]),
        ("POST", "/v1/screen?version=", "{}", 409, ["query"]),
        ("POST", "/v1/screen?version=0&engine=library", "{}", 409, ["query"]),
        ("POST", "/v1/screen/batch?version=0", "{}", 409, ["query"]),
        ("POST", "/v1/screen/audio?version=0", "{}", 409, ["query"]),
        ("POST", "/v1/screen/batch?engine=fast", "{}", 422, ["query", "engine"]),
        ("POST", "/v1/models/absent/screen", "{}", 404, ["path"]),
        ("GET", "/v1/models/absent/card", None, 404, ["path"]),
        ("GET", "/v1/screen", None, 405, ["path"]),
    ],
    ids=lambda value: str(value)[:24],
)
def test_every_error_has_one_shape(client, method, path, body, status, location):
    response = client.request(method, path, content=body)
    assert response.status_code == status
    [fault] = response.json()["detail"]
    assert (set(fault), fault["loc"]) == ({"type", "loc", "msg"}, location)


@pytest.mark.parametrize(
    "request_parts",
    [
        {"files": {"table": b"a,b"}},
        {"files": {"file": b"a,b"}, "data": {"speaker": "who"}},
        {"content": b"junk", "headers": {"Content-Type": "multipart/form-data; boundary=x"}},
        {"content": b"junk", "headers": {"Content-Type": "multipart/form-data"}},
    ],
)
def test_a_wrong_form_says_how_to_upload(server, request_parts):
    response = httpx.post(f"{server.url}/v1/screen/batch", trust_env=False, **request_parts)
    assert (response.status_code, "`file`" in response.text) == (422, True)


@pytest.mark.parametrize(
    "route", ["/v1/screen?engine=", "/v1/screen?engine=library", "/v1/screen/batch?level=&id="]
)
def test_an_empty_option_has_its_default(client, example, route):
    response = client.post(f"{route}&prevalence=&explain=", json=example)
    assert (response.status_code, '"prevalence":0.01,' in response.text) == (200, True)
