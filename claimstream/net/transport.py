"""Connects to a host, directly or through the user's proxy, unless its address is private."""

import asyncio
import ipaddress
import socket
import urllib.request
from collections.abc import Awaitable, Callable
from contextlib import suppress

import httpx

from claimstream.errors import FetchError

Resolver = Callable[[str], Awaitable[list[str]]]

_TO_ALLOW = "set CLAIMSTREAM_ALLOW_PRIVATE_URLS=1"


def is_public(address: str) -> bool:
    parsed = ipaddress.ip_address(address)
    parsed = getattr(parsed, "ipv4_mapped", None) or parsed
    return parsed.is_global and not parsed.is_multicast


def is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return ipaddress.ip_address(host).is_loopback
    return host == "localhost"


async def resolve(host: str) -> list[str]:
    found = await asyncio.get_running_loop().getaddrinfo(host, None, type=socket.SOCK_STREAM)
    return list(dict.fromkeys(str(address[0]) for *_, address in found))


def proxy_for(url: httpx.URL) -> str | None:
    """Choose a proxy by HTTP_PROXY, HTTPS_PROXY, ALL_PROXY and NO_PROXY. Loopback gets none."""
    proxies = urllib.request.getproxies()
    proxy = proxies.get(url.scheme) or proxies.get("all")
    if not proxy or is_loopback(url.host) or urllib.request.proxy_bypass(url.netloc.decode()):
        return None
    return proxy if "://" in proxy else f"http://{proxy}"


class GuardedTransport(httpx.AsyncBaseTransport):
    """Connects to the very address that it checked, since a second lookup could give another."""

    def __init__(self, allow_private: bool, resolver: Resolver) -> None:
        self._allow_private = allow_private
        self._resolver = resolver
        self._routes: dict[str | None, httpx.AsyncHTTPTransport] = {}

    async def handle_async_request(self, request: httpx.Request) -> httpx.Response:
        proxy = proxy_for(request.url)
        route = self._route(proxy)
        if proxy and self._allow_private:
            return await route.handle_async_request(request)
        addresses = await self._checked(request.url, proxy)
        # A proxy's HTTPS tunnel cannot be pinned to the checked address. TLS guards it instead: a
        # private host has no certificate for a stranger's name.
        if proxy and request.url.scheme == "https":
            return await route.handle_async_request(request)
        for address in addresses:
            try:
                return await route.handle_async_request(_pinned(request, address))
            except (httpx.ConnectError, httpx.ConnectTimeout):
                if address == addresses[-1]:
                    raise
        raise FetchError("its host has no address")

    async def aclose(self) -> None:
        for route in self._routes.values():
            await route.aclose()

    def _route(self, proxy: str | None) -> httpx.AsyncHTTPTransport:
        if proxy not in self._routes:
            # Connections are pooled by address, and two hosts must not share a handshake.
            unpooled = httpx.Limits(max_keepalive_connections=0)
            try:
                self._routes[proxy] = httpx.AsyncHTTPTransport(limits=unpooled, proxy=proxy)
            except (ValueError, httpx.InvalidURL):
                # The library's message would quote the proxy's password.
                raise FetchError("the proxy is not an http, https or socks5 address") from None
        return self._routes[proxy]

    async def _checked(self, url: httpx.URL, proxy: str | None) -> list[str]:
        try:
            addresses = await self._resolver(url.raw_host.decode("ascii"))
        except socket.gaierror:
            if proxy:
                why = "its host was not found here, so it might be private"
                raise FetchError(f"{why} ({_TO_ALLOW} to leave that to the proxy)") from None
            raise
        if not self._allow_private and not all(map(is_public, addresses)):
            raise FetchError(f"it is a private address ({_TO_ALLOW} to allow that)")
        return addresses


def _pinned(request: httpx.Request, address: str) -> httpx.Request:
    return httpx.Request(
        request.method,
        request.url.copy_with(host=address),
        headers=request.headers,
        stream=request.stream,
        extensions={**request.extensions, "sni_hostname": request.url.raw_host.decode("ascii")},
    )
