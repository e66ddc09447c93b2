"""Who may call each route. One that is not listed here is refused to everyone."""

from typing import Literal, get_args

from claimstream.errors import Forbidden, NotSignedIn
from claimstream.gateway.callers import NO_TOKEN, Caller

Level = Literal["anyone", "anonymous", "reader", "editor", "admin"]
"""The levels of access, lowest first. Each may do all that those before it may."""

ATOM_FEED = "GET /v1/verdicts.atom"

_ROUTES: dict[Level, str] = {
    "anyone": """
        GET /, GET /desk/{name}, GET /extension/{browser}.zip, GET /openapi.json, GET /health,
        GET /auth, POST /auth/signup, POST /auth/login, POST /auth/google, POST /auth/ticket""",
    "anonymous": """
        POST /v1/checks, GET /v1/checks/{check_id}, DELETE /v1/checks/{check_id}, POST /message,
        POST /v1/match, GET /v1/search, POST /api/verify, GET /v1/models, GET /auth/me,
        POST /v1/checks/file, POST /v1/read,
        GET /v1/checks/{check_id}/details, GET /v1/overview, MCP /mcp""",
    "reader": """
        WS /v1/stream, GET /v1/verdicts, GET /v1/verdicts.atom, GET /v1/export/{name},
        GET /v1/claims/{claim_id}, POST /v1/claims/{claim_id}/dispute,
        GET /auth/keys, POST /auth/keys, DELETE /auth/keys/{key_id}, POST /auth/password,
        DELETE /auth/me, POST /auth/logout, GET /v1/checks""",
    "editor": """
        GET /v1/queue, POST /v1/claims/{claim_id}/review, GET /v1/activity, GET /v1/alerts,
        POST /v1/alerts/read, GET /v1/claims/{claim_id}/draft, POST /v1/queue/merge,
        PUT /v1/claims/{claim_id}/taken, DELETE /v1/claims/{claim_id}/taken,
        PUT /v1/claims/{claim_id}/dismissed, DELETE /v1/claims/{claim_id}/dismissed,
        POST /v1/claims/{claim_id}/split, POST /v1/statistics, POST /v1/statistics/preview,
        GET /v1/statistics/{table_id},
        GET /v1/documents, POST /v1/documents, GET /v1/documents/{document_id:path},
        GET /v1/broadcasts, POST /v1/broadcasts, GET /v1/broadcasts/{broadcast_id},
        POST /v1/broadcasts/{broadcast_id}/captions, DELETE /v1/broadcasts/{broadcast_id},
        GET /v1/stories, GET /v1/stories/{story_id}, POST /v1/stories/move,
        GET /v1/watchlists, POST /v1/watchlists, DELETE /v1/watchlists/{watchlist_id},
        GET /v1/feeds, GET /v1/feeds.opml, POST /v1/feeds, POST /v1/feeds/import,
        POST /v1/feeds/headlines, POST /v1/feeds/fact-checks,
        POST /v1/feeds/starter, DELETE /v1/feeds/{feed_id},
        GET /v1/sources, PUT /v1/sources/{source}, DELETE /v1/documents/{document_id:path}""",
    "admin": """
        GET /metrics, GET /v1/users, PUT /v1/users/{user_id}, DELETE /v1/users/{user_id},
        POST /v1/users, PUT /v1/live-search""",
}
RULES = {route.strip(): level for level, routes in _ROUTES.items() for route in routes.split(",")}


def require(route: str, caller: Caller) -> None:
    levels = get_args(Level)
    if route not in RULES:
        raise Forbidden("this route has no rule of access")
    if levels.index(caller.role) >= levels.index(RULES[route]):
        return
    if caller.role == "anonymous":
        raise NotSignedIn(NO_TOKEN)
    raise Forbidden(f"only an {RULES[route]} may do this")
