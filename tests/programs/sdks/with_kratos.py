"""Uses of ory-kratos-client, whose pydantic models come from openapi-generator."""

import copy
import datetime
import pickle

import ory_kratos_client as kratos
from exchange import answering, refuses, sent_to
from pydantic import BaseModel

TEXT = {"id": 1, "text": "Hi", "type": "info"}
UI = {"action": "/", "method": "POST", "nodes": []}
IDENTITY = {"id": "a", "schema_id": "s", "schema_url": "u", "traits": {}}
NOON = "2024-01-31T12:00:00Z"
FLOW = {"id": "a", "expires_at": NOON, "issued_at": NOON, "request_url": "u", "state": "x"}
FLOW |= {"type": "api", "ui": UI}
MESSAGE = {"id": "a", "body": "", "created_at": NOON, "updated_at": NOON, "recipient": "r"}
MESSAGE |= {"send_count": 1, "status": "sent", "subject": "", "template_type": "stub"}
EARLY = kratos.UiText(**TEXT)


class Mine(kratos.UiText):
    note: str = ""


class Holder(BaseModel):
    texts: dict[str, list[kratos.UiContainer]]


def _read_flow(**more):
    with answering(FLOW | more) as server:
        return kratos.FrontendApi(
            kratos.ApiClient(kratos.Configuration(host=server.url))
        ).get_login_flow("a")


def _create(body):
    with answering(IDENTITY, 201) as server:
        kratos.IdentityApi(kratos.ApiClient(kratos.Configuration(host=server.url))).create_identity(
            body
        )
        return sent_to(server)


def corrected_optional():
    flow = _read_flow(ui=UI | {"messages": [TEXT | {"text": None}]})
    assert flow.ui.messages[0].text is None
    text = kratos.UiText(id=1, type="info")
    text.text = "a"
    text.text = None
    assert text.to_dict() == {"id": 1, "type": "info"} and refuses(lambda: setattr(text, "text", 5))
    assert pickle.loads(pickle.dumps(text)) == copy.deepcopy(text) == text


def corrected_within_other_models():
    ui = UI | {"messages": [{"id": 1, "type": "info"}]}
    assert kratos.LoginFlow.model_validate(FLOW | {"ui": ui}).ui.messages[0].text is None
    assert Holder(texts={"a": [ui]}).model_dump()["texts"]["a"][0]["messages"][0]["text"] is None


def corrected_in_a_programs_subclasses():
    class Later(kratos.UiText):
        pass

    for model in (Mine, Later):
        assert model(id=1, type="warning", level=3).to_dict()["level"] == 3


def corrected_in_a_dict_argument():
    assert _create({"traits": {}}) == {"traits": {}}


def corrected_nullable():
    body = kratos.CreateIdentityBody(schema_id="s", traits={}, state=None)
    assert _create(body) == {"schema_id": "s", "traits": {}, "state": None}
    assert "state" not in kratos.CreateIdentityBody.from_dict({"traits": {}}).to_dict()
    assert kratos.UiContainer.from_dict(UI | {"action": None}).to_dict()["action"] is None
    assert refuses(lambda: kratos.UiContainer(method="POST", nodes=[]))


def corrected_null_items():
    container = kratos.UiContainer.from_dict(UI | {"nodes": [None]})
    assert container.nodes == container.to_dict()["nodes"] == [None]


def corrected_enum_value():
    assert kratos.UiText.from_dict(TEXT | {"type": "warning"}).to_dict()["type"] == "warning"
    assert refuses(lambda: kratos.UiText(**TEXT | {"type": "other"}))


def corrected_enum_dropped():
    assert kratos.Identity.from_dict(IDENTITY | {"state": "any"}).state == "any"
    assert refuses(lambda: kratos.Identity.from_dict(IDENTITY | {"state": 5}))


def corrected_enum_classes():
    message = kratos.Message.from_dict(MESSAGE | {"type": "sms", "status": "lost"})
    assert message.type is kratos.CourierMessageType.SMS is kratos.CourierMessageType("sms")
    assert message.status == "lost" and isinstance(message.status, kratos.CourierMessageStatus)
    assert pickle.loads(pickle.dumps(message)) == message
    assert kratos.ApiClient().sanitize_for_serialization(message)["status"] == "lost"
    assert refuses(lambda: kratos.Message.from_dict(MESSAGE | {"type": "fax"}))


def corrected_widened():
    for value in ("7", 7):
        assert kratos.UiText.from_dict(TEXT | {"id": value}).to_dict()["id"] == value
    assert refuses(lambda: kratos.UiText.from_dict(TEXT | {"id": [7]}))
    assert _read_flow(issued_at="never").issued_at == "never"
    assert isinstance(_read_flow().issued_at, datetime.datetime)


def corrected_model_widened():
    meta = {"label": "Name"}
    assert kratos.UiNodeMeta.from_dict(meta).to_dict() == meta
    label = kratos.UiNodeMeta.from_dict({"label": TEXT | {"newer": 1}}).label
    assert label.additional_properties == {"newer": 1}


def corrected_retyped():
    assert kratos.Version.from_dict({"version": 3}).to_dict() == {"version": 3}
    assert refuses(lambda: kratos.Version(version="3"))
    data = {"session": [{"id": "a"}]}
    login = kratos.SuccessfulNativeLogin.from_dict(data)
    assert type(login.session[0]) is kratos.Session and login.to_dict() == data


def corrected_bounds():
    assert kratos.TokenPagination(page_size=5000).page_size == 5000
    assert refuses(lambda: kratos.TokenPagination(page_size=0))
    assert refuses(lambda: kratos.TokenPagination(page_size=5001))
    assert (
        kratos.CreateRecoveryCodeForIdentityBody(identity_id="a", expires_in="1d").expires_in
        == "1d"
    )


def corrected_added():
    data = TEXT | {"level": 2, "seeAlso": [TEXT]}
    text = kratos.UiText.from_dict(data)
    assert (text.level, type(text.see_also[0]), text.additional_properties) == (
        2,
        kratos.UiText,
        {},
    )
    assert kratos.UiContainer(**UI, messages=[text]).to_dict()["messages"] == [data]
    text.level = None
    assert "level" not in text.to_dict() and refuses(lambda: setattr(text, "level", "x"))
    assert EARLY.level is None and EARLY.to_dict() == TEXT


def a_whole_reply():
    return _read_flow(ui=UI | {"messages": [TEXT | {"newer": 1}]}).to_dict()


def a_neighbour():
    return kratos.UiContainer.from_dict(UI | {"method": None})


def another_class_with_an_enum():
    return kratos.IdentityCredentials(type="warning")


def identities():
    return isinstance(EARLY, kratos.UiText), type(kratos.models.ui_text.__loader__).__name__
