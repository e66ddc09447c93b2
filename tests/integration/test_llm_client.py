"""The LLM client, over HTTP, against each service's documented replies."""

import json

import pytest

from claimstream.errors import BadInput
from claimstream.llm import presets, prompts
from claimstream.llm.client import LlmFailed
from claimstream.memory.checking.checks import StoredCheck
from claimstream.memory.work import rate_limits
from claimstream.memory.work.events import OPERATOR, Owner
from claimstream.rules import llm_answers
from claimstream.settings import Settings, load_settings
from tests.support.llm import KEY, ScriptedLlm, completion

NONE = {"claims": []}
PER_DAY = {"violations": [{"quotaId": "GenerateRequestsPerDayPerProjectPerModel"}]}
DELAY = {"retryDelay": "17s"}


def error(**fields):
    return {"error": fields}


FAILURES = [
    ("openai", 401, error(code="invalid_api_key", message=f"Incorrect key: {KEY}"), "bad_key"),
    ("openai", 403, error(code="model_not_found"), "bad_request"),
    ("openai", 429, error(code="insufficient_quota"), "quota"),
    ("openai", 429, error(code="project_spend_limit_exceeded"), "quota"),
    ("openai", 429, error(code="rate_limit_exceeded"), "rate_limit"),
    ("openrouter", 402, error(code=402), "quota"),
    ("openrouter", 429, error(message="Rate limit exceeded: free-models-per-day"), "quota"),
    ("openrouter", 200, error(code=429), "rate_limit"),
    (
        "openrouter",
        200,
        {"choices": [error(metadata={"error_type": "rate_limit_exceeded"})]},
        "rate_limit",
    ),
    ("groq", 429, error(message="Limit reached on tokens per minute (TPM)"), "rate_limit"),
    ("groq", 429, error(message="Limit reached on tokens per day (TPD)"), "quota"),
    ("groq", 400, error(code="blocked_api_access"), "quota"),
    ("groq", 400, error(code="json_validate_failed"), "bad_output"),
    (
        "cerebras",
        429,
        {"code": "token_quota_exceeded", "message": "Tokens per minute"},
        "rate_limit",
    ),
    ("cerebras", 429, {"code": "token_quota_exceeded", "message": "Tokens per day"}, "quota"),
    ("cerebras", 200, {"error": {"message": "Pay"}, "status_code": 402}, "quota"),
    ("gemini", 429, [error(status="RESOURCE_EXHAUSTED", details=[DELAY])], "rate_limit"),
    ("gemini", 429, [error(status="RESOURCE_EXHAUSTED", details=[PER_DAY, DELAY])], "quota"),
    ("gemini", 400, [error(message="Please pass a valid API key")], "bad_key"),
    ("minimax", 200, {"base_resp": {"status_code": 1008}}, "quota"),
    ("minimax", 200, {"base_resp": {"status_code": 1004}}, "bad_key"),
    ("ollama", 404, error(message="model not found"), "bad_request"),
    ("llamacpp", 400, error(code=400, type="exceed_context_size_error"), "bad_request"),
]


@pytest.fixture
def ask(open_context, database_url):
    async def asked(llm, **settings):
        settings |= {f"{llm.id.partition('/')[0]}_key": KEY, "llms": llm.spec}
        async with open_context(database_url=database_url, **settings) as context:
            try:
                return await context.llms.answer(llm.id, prompts.DECOMPOSE, {}, 5)
            except LlmFailed as failed:
                return failed.diagnostic

    return asked


@pytest.mark.parametrize(("preset", "status", "body", "fault"), FAILURES)
async def test_each_failure_is_told_apart(preset, status, body, fault, ask, site):
    headers = {"x-request-id": "req_1", "Retry-After": "30"}
    llm = ScriptedLlm(site, preset=preset, decompose=(status, headers, body))

    failure = await ask(llm)

    assert (failure.fault, failure.model, failure.stage) == (fault, llm.id, "decompose")
    assert (failure.status, failure.request_id) == (status, "req_1")
    assert failure.retry_after == (17 if (preset, fault) == ("gemini", "rate_limit") else 30)
    assert KEY not in failure.model_dump_json() and len(llm.requests) == 1
    assert (await ask(llm)).fault == fault
    assert len(llm.requests) == (2 if fault in ("bad_request", "bad_output") else 1)


async def test_a_5xx_gets_one_retry(ask, site):
    replies = iter([(500, {}, b"oops"), completion(NONE), (503, {}, b""), (502, {}, b"")])
    llm = ScriptedLlm(site, decompose=lambda _: next(replies))
    assert (await ask(llm)).claims == []
    assert ((await ask(llm)).status, len(llm.requests)) == (502, 4)


@pytest.mark.parametrize(
    "content",
    [None, "", "No.", '{"claims": [{"claim": "cut', '{"claims": 3}', "[]", '{"a":' * 5000 + "}"],
)
async def test_output_outside_the_schema_is_refused(content, ask, site):
    assert (await ask(ScriptedLlm(site, decompose=completion(content)))).fault == "bad_output"


async def test_thinking_and_fences_are_looked_past(ask, site):
    content = f"<think>{{so}}</think>\n```json\n{json.dumps(NONE)}\n```"
    llm = ScriptedLlm(site, preset="minimax", decompose=completion(content))
    assert (await ask(llm)).claims == []


@pytest.mark.parametrize(
    ("preset", "fields"),
    [
        ("openai", {"max_completion_tokens", "response_format"}),
        ("ollama", {"max_tokens", "response_format", "reasoning_effort", "temperature"}),
        ("openrouter", {"max_tokens", "response_format", "provider"}),
        ("minimax", {"max_completion_tokens", "reasoning_split"}),
    ],
)
async def test_each_service_gets_its_own_dialect(preset, fields, ask, site):
    llm = ScriptedLlm(site, "org/name:7b", preset, decompose=completion(NONE))
    await ask(llm)
    ((headers, body),) = llm.requests
    assert set(body) - {"model", "messages"} == fields and body["model"] == "org/name:7b"
    assert ("maxItems" in json.dumps(body)) == (preset == "ollama")
    assert headers["Authorization"] == f"Bearer {KEY}"


async def test_tokens_are_counted_up_to_the_day_s_cap(ask, site, database):
    llm = ScriptedLlm(site, decompose=completion(NONE))
    answers = [await ask(llm, llm_daily_tokens=4700) for _ in range(5)]
    async with database.transaction() as connection:
        used = await rate_limits.tokens_today(connection)
    assert answers[-1].fault == "daily_cap"
    assert 0 < len(llm.requests) < 5 and used == {llm.id: 100 * len(llm.requests)}


@pytest.mark.parametrize(
    "form", [llm_answers.Decomposition, llm_answers.Tone, llm_answers.Judgements]
)
def test_every_schema_is_strict(form):
    schema = form.model_json_schema()
    for part in (schema, *schema["$defs"].values()):
        assert part["additionalProperties"] is False
        assert set(part["required"]) == set(part["properties"])


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"llms": "gpt"}, "PRESET/MODEL"),
        ({"llms": "acme/x"}, "no LLM preset acme"),
        ({"llms": "groq/x"}, "needs CLAIMSTREAM_GROQ_KEY"),
        ({"llms": "custom/x"}, "needs an address"),
        ({"ensemble": "ollama/x"}, "not in CLAIMSTREAM_LLMS"),
        ({"openai_key": f"{KEY}\n{KEY}"}, "CLAIMSTREAM_OPENAI_KEY"),
    ],
)
def test_a_bad_setting_is_named(settings, message):
    with pytest.raises(BadInput, match=message) as refusal:
        presets.configured(load_settings(**settings))
    assert KEY not in str(refusal.value) + repr(Settings(openai_key=KEY))


async def test_with_live_search_off_only_this_machine_s_llms_are_used(open_context, database_url):
    settings = {"llms": "openai/far, ollama/near", "openai_key": KEY, "ensemble": "openai/far"}
    async with open_context(database_url=database_url, **settings) as context:
        assert list(context.llms.usable) == ["ollama/near"]
        assert context.llms.for_check(StoredCheck("c", OPERATOR, "person", "interactive")) == []
        assert "LIVE_SEARCH is off" in context.llms.refusal("openai/far")


async def test_private_text_goes_to_a_hosted_llm_only_if_its_owner_names_it(
    open_context, database_url
):
    settings = {"llms": "openai/far", "openai_key": KEY, "ensemble": "openai/far"}
    async with open_context(database_url=database_url, live_search=None, **settings) as context:

        def used(owner, model=None):
            check = StoredCheck("c", owner, "person", "interactive", model=model)
            return context.llms.for_check(check)

        reader = Owner("ada", private=True)
        assert used(reader) == []
        assert used(OPERATOR) == used(reader, "ensemble") == ["openai/far"]


async def test_an_answer_that_is_cut_off_names_the_setting(ask, site):
    cut = {"choices": [{"message": {"content": ""}, "finish_reason": "length"}]}
    llm = ScriptedLlm(site, preset="ollama", decompose=(200, {}, cut))
    assert "raise CLAIMSTREAM_LLM_OUTPUT_TOKENS" in (await ask(llm)).message
    assert llm.requests[0][1]["reasoning_effort"] == "none"


def test_groq_s_models_that_take_a_schema_are_given_one():
    found = presets.configured(Settings(llms="groq/openai/gpt-oss-20b groq/llama", groq_key="k"))
    assert [llm.preset.enforces_schema for llm in found.values()] == [True, False]
