"""`/v1`, through the official client."""

import base64
from concurrent.futures import ThreadPoolExecutor

import openai
import pytest

from inbox import answers, notes
from inbox.models import Reply
from settings import file
from tests.harness.inbox import question_titled
from tests.harness.waiting import until

MODEL = "shop/codex-1"


@pytest.fixture
def client(attended):
    file.put(("openai", "enabled"), True)
    with openai.OpenAI(base_url=f"{attended.url}/v1", api_key=attended.token, timeout=30) as opened:
        yield opened


@pytest.fixture
def complete(client):
    """Starts a request, and returns the future of its text."""

    def request(content, **options):
        messages = [{"role": "user", "content": content}]
        return client.chat.completions.create(model=MODEL, messages=messages, **options).choices[0].message.content

    with ThreadPoolExecutor() as pool:
        yield lambda content, **options: pool.submit(request, content, **options)


@pytest.fixture
def agent(attended, connect, store):
    """It has an open question, whose call is `agent.call`."""
    wire = connect(name="codex-mcp-client")
    wire.call = wire.ask("Ready", predefined_options=["Delete it"])
    wire.question = question_titled(store, "Ready")
    return wire


@pytest.fixture
def working_agent(agent, store):
    answers.answer(store, agent.question.id, Reply("Go on"), "terminal")
    agent.call.text()
    return agent


def test_it_is_off_until_enabled_and_needs_the_token(client):
    assert list(client.models.list()) == []
    with pytest.raises(openai.AuthenticationError):
        client.with_options(api_key="wrong").models.list()
    file.put(("openai", "enabled"), None)
    for request in (client.models.list, lambda: client.chat.completions.create(model=MODEL, messages=[])):
        with pytest.raises(openai.NotFoundError, match=r"openai\.enabled"):
            request()


def test_a_request_answers_the_open_question_as_automatic(client, agent, complete, png):
    assert [model.id for model in client.models.list()] == [client.models.retrieve(MODEL).id] == [MODEL]
    image = {"type": "image_url", "image_url": {"url": f"data:image/png;base64,{base64.b64encode(png).decode()}"}}
    reply = complete([{"type": "text", "text": "Sum it up 中文"}, image])
    status, words = agent.call.text().split("\n")
    assert status.startswith("[automatic]") and "API" in status and words == "Sum it up 中文"
    assert len(agent.call.images()) == 1
    agent.ask("Three **files** changed.")
    assert reply.result(30) == "Three **files** changed."


def test_a_working_agent_gets_a_note_and_only_its_later_message_counts(working_agent, complete, store):
    reply = complete("What is left?")
    until(lambda: notes.queued(store))
    carried = working_agent.ask("Written before the request arrived").text()
    assert carried.startswith("[automatic]") and "What is left?" in carried
    working_agent.ask("Only the docs.")
    assert reply.result(30) == "Only the docs."


def test_streaming_and_several_requests_in_order(client, agent):
    def stream(number):
        messages = [{"role": "system", "content": "Be brief"}, {"role": "user", "content": f"request {number}"}]
        chunks = client.chat.completions.create(model=MODEL, messages=messages, stream=True)
        assert next(chunks).choices[0].delta.role == "assistant"
        return chunks

    streams, call = [stream(number) for number in range(3)], agent.call
    for number in range(3):
        assert call.text().endswith(f"system: Be brief\n\nuser: request {number}")
        call = agent.ask(f"reply {number}")
    for number, chunks in enumerate(streams):
        seen = [(chunk.choices[0].delta.content, chunk.choices[0].finish_reason) for chunk in chunks]
        assert seen == [(f"reply {number}", None), (None, "stop")]


def test_a_timeout_withdraws_the_request_and_is_not_retried(client, working_agent, complete, store):
    file.put(("openai", "timeout"), 1)
    with pytest.raises(openai.APIStatusError) as raised:
        complete("Anyone?").result(30)
    assert (raised.value.status_code, raised.value.code) == (504, "timeout")
    assert not notes.queued(store) and store.db.value("SELECT seq FROM sqlite_sequence WHERE name = 'notes'") == 1
    with pytest.raises(openai.APIError, match="did not reply"):
        list(client.chat.completions.create(model=MODEL, messages=[{"role": "user", "content": "x"}], stream=True))


def test_a_script_that_hangs_up_leaves_no_note(client, working_agent, store):
    with client.chat.completions.create(model=MODEL, messages=[{"role": "user", "content": "x"}], stream=True):
        until(lambda: notes.queued(store))
    assert until(lambda: not notes.queued(store))


def test_the_request_of_an_agent_that_died_reaches_no_other(working_agent, complete, store):
    reply = complete("For you alone")
    until(lambda: notes.queued(store))
    working_agent.process.kill()
    assert reply.exception(30).code == "agent_gone" and not notes.queued(store)


def test_bad_requests_are_named_and_never_reach_the_agent(client, agent):
    fetched = [{"type": "image_url", "image_url": {"url": "https://example.com/a.png"}}]
    for changes, status, named in (
        ({"model": "gpt-4"}, 404, MODEL),
        ({"messages": []}, 400, "messages"),
        ({"messages": [{"role": "user", "content": " "}]}, 400, "empty"),
        ({"messages": [{"role": "user", "content": "x" * 2_000_001}]}, 400, "2 MB"),
        ({"messages": [{"role": "user", "content": fetched}]}, 400, "Nothing is fetched"),
        ({"n": 2}, 400, "`n`"),
        ({"response_format": {"type": "json_object"}}, 400, "response_format"),
    ):
        with pytest.raises(openai.APIStatusError, match=named) as raised:
            client.chat.completions.create(**{"model": MODEL, "messages": [{"role": "user", "content": "x"}]} | changes)
        assert (raised.value.status_code, raised.value.type) == (status, "invalid_request_error")
    assert not agent.call.done()
