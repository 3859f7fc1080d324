"""A request's parameters, from JSON, a form or the address, within the limits."""

from typing import Annotated, Any, Literal
from urllib.parse import parse_qsl

from aiohttp import web
from pydantic import BaseModel, Field, ValidationError, model_validator

from stillhouse.corpora.lines import MAX_LINE
from stillhouse.errors import UserError

MOST_CHARACTERS, MOST_TEXTS = MAX_LINE, 1000
MOST_FIELDS = MOST_TEXTS + 10
MOST_BYTES = 2 * 2**20  # an escaped character takes up to 12

Code = Annotated[str, Field(max_length=35)]


class Texts(BaseModel):
    """Other parameters, such as `api_key`, are ignored."""

    q: str | list[str]

    @model_validator(mode="before")
    @classmethod
    def _without_unset(cls, values: Any) -> Any:
        if not isinstance(values, dict):
            raise UserError("the body must be a JSON object")
        if isinstance(values.get("q"), list) and len(values["q"]) > MOST_TEXTS:
            raise UserError(f"{len(values['q']):,} texts exceed the limit of {MOST_TEXTS:,}")
        return {key: value for key, value in values.items() if value not in (None, "", [])}

    @property
    def texts(self) -> list[str]:
        return [self.q] if isinstance(self.q, str) else self.q


class Translating(Texts):
    source: Code
    target: Code
    format: Literal["text", "html"] = "text"
    alternatives: int = Field(0, ge=0)


async def read_parameters[T: Texts](request: web.Request, kind: type[T]) -> T:
    if (request.content_length or 0) > MOST_BYTES:  # before any of it is read
        raise web.HTTPRequestEntityTooLarge(MOST_BYTES)
    try:
        if request.content_type == "application/json":
            parameters = kind.model_validate_json((await request.text()).removeprefix("\ufeff"))
        else:
            parameters = kind.model_validate(await _form(request))
    except ValidationError as error:
        raise UserError(f"Invalid request: {_fault(error)}") from None
    except (UnicodeError, LookupError):
        raise UserError("Invalid request: its text is not UTF-8") from None
    except (ValueError, web.RequestPayloadError) as error:
        raise UserError(f"Invalid request: its body cannot be read ({error})") from None
    if (size := sum(map(len, parameters.texts))) > MOST_CHARACTERS:
        raise UserError(
            f"Invalid request: {size:,} characters exceed the limit of {MOST_CHARACTERS:,}"
        )
    return parameters


async def _form(request: web.Request) -> dict[str, Any]:
    fields: list[tuple[str, Any]] = _fields(request.rel_url.raw_query_string)
    if request.content_type == "multipart/form-data":
        fields += (await request.post()).items()
    else:
        fields += _fields(await request.text())
    texts = [value for key, value in fields if key in ("q", "q[]")]
    return dict(fields) | {"q": texts[0] if len(texts) == 1 and "q" in dict(fields) else texts}


def _fields(encoded: str) -> list[tuple[str, str]]:
    # aiohttp's own reader would replace bytes that are not UTF-8.
    return parse_qsl(encoded, keep_blank_values=True, errors="strict", max_num_fields=MOST_FIELDS)


def _fault(error: ValidationError) -> str:
    first = error.errors()[0]
    if not first["loc"]:
        return first["msg"].removeprefix("Value error, ")
    name = first["loc"][0]
    if first["type"] == "missing":
        return f"missing {name} parameter"
    return "q must be a text or a list of texts" if name == "q" else f"{name}: {first['msg']}"
