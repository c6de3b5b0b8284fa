"""The routes that describe the models."""

from typing import Annotated, Any

from fastapi import APIRouter, HTTPException, Path
from fastapi.responses import HTMLResponse

from voicescreen.common.card import CARD_POLICY, render_card
from voicescreen.http.descriptions import ModelDescription, describe_model
from voicescreen.http.errors import Refusal
from voicescreen.http.screening import batch_row_limit
from voicescreen.http.served import Served, audio_models
from voicescreen.settings import Settings

_NOT_FOUND: dict[int | str, dict[str, Any]] = {
    "4XX": {
        "description": "There is no such model.",
        "content": {
            "application/json": {"schema": {"$ref": f"#/components/schemas/{Refusal.__name__}"}}
        },
    }
}

Name = Annotated[str, Path(examples=["oxford"])]


def models_router(served: dict[str, Served], settings: Settings) -> APIRouter:
    router = APIRouter(prefix="/v1/models", tags=["Models"])
    for_audio = audio_models(served, settings)
    described = {
        name: describe_model(
            each.model,
            settings,
            is_default_audio=each.model in for_audio,
            max_batch_rows=batch_row_limit(each.model, settings),
        )
        for name, each in served.items()
    }

    def known(name: str) -> str:
        if name not in served:
            raise HTTPException(404, f"There is no such model, only {', '.join(served)}")
        return name

    @router.get("")
    async def list_models() -> list[ModelDescription]:
        return list(described.values())

    @router.get("/{name}", responses=_NOT_FOUND)
    async def get_model(name: Name) -> ModelDescription:
        """Inputs, examples, evidence and global SHAP importance."""
        return described[known(name)]

    @router.get("/{name}/card", response_class=HTMLResponse, responses=_NOT_FOUND)
    def get_card(name: Name) -> HTMLResponse:
        """The model card, as one page with its figures inside."""
        try:
            page = render_card(name, served[known(name)].card)
        except KeyError:
            raise HTTPException(404, "The model's folder lacks card.md or its figures") from None
        return HTMLResponse(page, headers={"Content-Security-Policy": CARD_POLICY})

    return router
