from __future__ import annotations

from typing import Literal

from attrs import frozen

from hermes_switchyard import Endpoint, setting

_JINA = Endpoint("jina", "https://api.jina.ai/v1", "JINA_API_KEY", dollars_per_token=0.05e-6)


@frozen
class Settings:
    embedder: Literal["local", "jina"] = setting(
        "local",
        "`jina` ranks skills with Jina's hosted models, and on the device when that fails.",
        if_invalid="local",
    )
    embedding_model: str = setting(
        "",
        "The on-device model: a Hugging Face id or an absolute folder. Empty is `Xenova/all-MiniLM-L6-v2`.",
    )
    languages: Literal["auto", "all", "en"] = setting(
        "auto",
        "`all` adds a model for other languages than English. With `auto`, `setup` adds it if your locale or"
        " your past messages call for it.",
    )
    jina_endpoint: str = setting(
        "", "The base URL of a server with Jina's `/embeddings` and `/rerank`: https, or http on loopback."
    )

    def jina(self, route: str) -> Endpoint:
        """Raises `JevError` if `jina_endpoint` is unusable."""
        return _JINA.at(f"{(self.jina_endpoint or _JINA.url).rstrip('/')}/{route}")
