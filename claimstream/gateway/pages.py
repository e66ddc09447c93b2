"""Serves the desk's own files and the extension, which hold no data and so need no token."""

from pathlib import Path

from fastapi import APIRouter, HTTPException
from fastapi.responses import FileResponse

from claimstream import browser_extension

FOLDER = Path(__file__).with_name("desk")

_TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}
_FILES = {path.name: path for path in FOLDER.iterdir() if path.suffix in _TYPES}
_HEADERS = {
    # With Trusted Types required and none allowed, the browser refuses any string as markup.
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'; trusted-types 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-cache",
}

router = APIRouter(include_in_schema=False)


@router.get("/")
async def front() -> FileResponse:
    return await asset("index.html")


@router.get("/desk/{name}")
async def asset(name: str) -> FileResponse:
    if name not in _FILES:
        raise HTTPException(404, "there is no such file")
    return FileResponse(_FILES[name], headers=_HEADERS, media_type=_TYPES[_FILES[name].suffix])


@router.get("/extension/{browser}.zip")
async def extension(browser: browser_extension.Browser) -> FileResponse:
    return FileResponse(browser_extension.archive(browser), filename=f"claimstream-{browser}.zip")
