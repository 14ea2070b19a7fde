"""The three model APIs that the programs speak, as far as a streamed reply or an error needs them."""

import json
import uuid

INPUT_TOKENS, OUTPUT_TOKENS = 1000, 100


class Anthropic:
    path = "/messages"

    def tools(self, body):
        return [tool["name"] for tool in body.get("tools", [])]

    def events(self, body, text, call, input_tokens):
        usage = {"input_tokens": input_tokens, "output_tokens": OUTPUT_TOKENS}
        message = {"id": _id("msg"), "type": "message", "role": "assistant", "model": body["model"], "content": []}
        if call:
            block = {"type": "tool_use", "id": _id("toolu"), "name": call.name, "input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(call.arguments)}
        else:
            block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": text}
        return [
            {"type": "message_start", "message": {**message, "usage": usage}},
            {"type": "content_block_start", "index": 0, "content_block": block},
            {"type": "content_block_delta", "index": 0, "delta": delta},
            {"type": "content_block_stop", "index": 0},
            {"type": "message_delta", "delta": {"stop_reason": "tool_use" if call else "end_turn"}, "usage": usage},
            {"type": "message_stop"},
        ]

    def error(self, cause):
        status, kind, message = {
            "bad key": (401, "authentication_error", "invalid x-api-key"),
            "no such model": (404, "not_found_error", "model: that one"),
            "rate limit": (429, "rate_limit_error", "This request would exceed your organization's rate limit."),
            "overload": (529, "overloaded_error", "Overloaded"),
            "server error": (500, "api_error", "Something broke."),
            "spend limit": (400, "invalid_request_error", "You have reached your specified API usage limits."),
            "too long": (400, "invalid_request_error", "prompt is too long: 250000 tokens > 200000 maximum"),
        }[cause]
        return status, {"type": "error", "error": {"type": kind, "message": message}}


class OpenAI:
    path = "/responses"

    def tools(self, body):
        return [
            f"{group['name']}.{tool['name']}" if "tools" in group else tool.get("name", tool["type"])
            for group in body.get("tools", [])
            for tool in group.get("tools", [group])
        ]

    def events(self, body, text, call, input_tokens):
        response = {"id": _id("resp")}
        usage = {
            "input_tokens": input_tokens,
            "output_tokens": OUTPUT_TOKENS,
            "total_tokens": input_tokens + OUTPUT_TOKENS,
        }
        if not call:
            item = {"type": "message", "id": _id("msg"), "role": "assistant", "content": []}
            streamed = [
                {"type": "response.output_item.added", "item": item},
                {"type": "response.output_text.delta", "item_id": item["id"], "delta": text},
            ]
            item = {**item, "content": [{"type": "output_text", "text": text}]}
        elif isinstance(call.arguments, str):
            item = {"type": "custom_tool_call", "call_id": _id("call"), "name": call.name, "input": call.arguments}
            streamed = []
        else:
            namespace, _, name = call.name.rpartition(".")
            item = {"type": "function_call", "call_id": _id("call"), "name": name, "namespace": namespace or None}
            item, streamed = {**item, "arguments": json.dumps(call.arguments)}, []
        return [
            {"type": "response.created", "response": response},
            *streamed,
            {"type": "response.output_item.done", "item": item},
            {"type": "response.completed", "response": {**response, "usage": usage}},
        ]

    def error(self, cause):
        status, code, message = {
            "bad key": (401, "invalid_api_key", "Incorrect API key provided."),
            "rate limit": (429, "rate_limit_exceeded", "Rate limit reached for requests."),
            "overload": (503, "server_is_overloaded", "The engine is currently overloaded."),
            "server error": (500, "server_error", "Something broke."),
            "spend limit": (429, "insufficient_quota", "You exceeded your current quota."),
            "too long": (400, "context_length_exceeded", "Your input exceeds the context window of this model."),
        }[cause]
        return status, {"error": {"type": code, "code": code, "message": message}}


class Google:
    path = "generatecontent"

    def tools(self, body):
        return [tool["name"] for group in body.get("tools", []) for tool in group.get("functionDeclarations", [])]

    def events(self, body, text, call, input_tokens):
        part = {"functionCall": {"name": call.name, "args": call.arguments}} if call else {"text": text}
        candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
        usage = {"promptTokenCount": input_tokens, "candidatesTokenCount": OUTPUT_TOKENS}
        return [{"candidates": [candidate], "usageMetadata": usage}]

    def error(self, cause):
        status, name, message = {
            "bad key": (401, "UNAUTHENTICATED", "Invalid credentials."),
            "rate limit": (429, "RESOURCE_EXHAUSTED", "Resource exhausted. Please try again later."),
            "overload": (503, "UNAVAILABLE", "The model is overloaded. Please try again later."),
            "server error": (500, "INTERNAL", "Something broke."),
            "spend limit": (429, "RESOURCE_EXHAUSTED", "You exceeded your current quota."),
            "too long": (400, "INVALID_ARGUMENT", "The input token count (1200000) exceeds the maximum (1048576)."),
        }[cause]
        daily = {"@type": "type.googleapis.com/google.rpc.QuotaFailure", "violations": [{"quotaId": "RequestsPerDay"}]}
        details = [daily] if cause == "spend limit" else []
        return status, {"error": {"code": status, "message": message, "status": name, "details": details}}


APIS = (Anthropic(), OpenAI(), Google())


def _id(kind):
    return f"{kind}_{uuid.uuid4().hex}"
