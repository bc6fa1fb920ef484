"""The proxy that the environment gives a URL. httpx's own reading fails on values that desktops commonly set."""

from collections.abc import Mapping
from urllib.parse import urlsplit
from urllib.request import proxy_bypass_environment  # type: ignore[attr-defined]


def proxy_of(url: str, environ: Mapping[str, str]) -> str | None:
    parts = urlsplit(url)
    proxies = {
        name.lower().removesuffix("_proxy"): value
        for name, value in sorted(environ.items())
        if name.lower().endswith("_proxy")
    }
    proxy = None if proxy_bypass_environment(parts.netloc, proxies) else proxies.get(parts.scheme) or proxies.get("all")
    return proxy and (proxy.replace("socks://", "socks5://") if "://" in proxy else f"http://{proxy}")
