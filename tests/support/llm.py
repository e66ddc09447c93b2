"""A scripted OpenAI-compatible service on the loopback site."""

import json

KEY = "sk-test-0123456789"


def completion(content, **message):
    text = content if isinstance(content, str | None) else json.dumps(content)
    choice = {"message": {"role": "assistant", "content": text} | message, "finish_reason": "stop"}
    return 200, {}, {"choices": [choice], "usage": {"total_tokens": 100}}


def citing(verdict, stance, *quotes):
    """Judges every claim alike, citing each quote from the source that has it, or the first."""

    def judge(claims):
        def number(claim, quote):
            return next(
                (source["source"] for source in claim["sources"] if quote in source["text"]), 1
            )

        judgements = [
            {
                "claim": claim["claim"],
                "citations": [
                    {"source": number(claim, quote), "quote": quote, "stance": stance}
                    for quote in quotes
                ],
                "verdict": verdict,
                "confidence": 0.9,
            }
            for claim in claims
        ]
        return completion({"judgements": judgements})

    return judge


class ScriptedLlm:
    """`script` maps a purpose to a reply, or to a function from the material to one."""

    def __init__(self, site, name="one", preset="openai", **script):
        self.id = f"{preset}/{name}"
        self.spec = f"{self.id}@{site.url(f'/{name}/v1')}"
        self.script = script
        self.purposes = []
        self.requests = []
        site.routes[f"/{name}/v1/chat/completions"] = self._reply

    def _reply(self, request):
        body = json.loads(request.body)
        system, user = (message["content"] for message in body["messages"])
        marks = {
            "judge": '"judgements"',
            "tone": '"fallacies"',
            "decompose": '"claims"',
            "rank": '"ranking"',
        }
        purpose = next((name for name, mark in marks.items() if mark in system), "search")
        self.purposes.append(purpose)
        self.requests.append((request.headers, body))
        reply = self.script[purpose]
        status, headers, data = reply(json.loads(user)) if callable(reply) else reply
        return status, headers, data if isinstance(data, bytes) else json.dumps(data).encode()
