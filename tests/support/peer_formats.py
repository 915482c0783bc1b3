"""How three APIs spell a request's history and a scripted reply."""

import json
import time
import uuid


def format_of(body):
    return next(api for api in (Responses, Generate, Completions) if api.history in body)


def _texts(content):
    if isinstance(content, str):
        return [content]
    return [part["text"] for part in content or [] if "text" in part]


def _apart(role, texts):
    """Gemini and Qwen join a prompt that got no answer to the next."""
    return [(role, [text]) for text in texts] if role == "user" else [(role, texts)]


def _paced(chunks, pause):
    for chunk in chunks:
        yield chunk
        time.sleep(pause)


def _tokens(reply):
    """Return all the input, the part of it that was cached, and the output."""
    used = {"input": 100, "read": 0, "output": 10} | reply.tokens
    return used["input"] + used["read"], used["read"], used["output"]


class Responses:
    history, usual_agent = "input", "codex"

    @staticmethod
    def has_tools(body):
        return bool(body.get("tools")) or any("tools" in item for item in body["input"])

    @staticmethod
    def turns(body):
        for item in body["input"]:
            if item.get("type", "").endswith("_call_output"):
                yield "tool", _texts(item["output"])
            else:
                yield item.get("role"), _texts(item.get("content"))

    @staticmethod
    def events(reply, body):
        id = f"resp_{uuid.uuid4().hex}"
        yield {"type": "response.created", "response": {"id": id}}
        for block, chunks, pause in reply.blocks:
            key, text = uuid.uuid4().hex, "".join(chunks)
            if block["type"] == "tool_use":
                space, _, name = block["name"].rpartition(".")
                done = {"type": "function_call", "call_id": key, "name": name, "arguments": text}
                done |= {"namespace": space} if space else {}
            else:
                if block["type"] == "thinking":
                    item = {"type": "reasoning", "id": f"rs_{key}", "summary": []}
                    done = item | {"summary": [{"type": "summary_text", "text": text}]}
                    delta = {"type": "response.reasoning_summary_text.delta", "summary_index": 0}
                else:
                    item = {"type": "message", "role": "assistant", "id": f"msg_{key}"}
                    item["content"] = []
                    done = item | {"content": [{"type": "output_text", "text": text}]}
                    delta = {"type": "response.output_text.delta"}
                yield {"type": "response.output_item.added", "item": item}
                yield from (delta | {"delta": chunk} for chunk in _paced(chunks, pause))
            yield {"type": "response.output_item.done", "item": done}
        given, cached, output = _tokens(reply)
        usage = {"input_tokens": given, "output_tokens": output, "total_tokens": given + output}
        usage["input_tokens_details"] = {"cached_tokens": cached}
        yield {"type": "response.completed", "response": {"id": id, "usage": usage}}


class Generate:
    history, usual_agent = "contents", "gemini"

    @staticmethod
    def has_tools(body):
        return bool(body.get("tools"))

    @staticmethod
    def turns(body):
        for entry in body["contents"]:
            results = [p["functionResponse"] for p in entry["parts"] if "functionResponse" in p]
            if results:
                yield "tool", [json.dumps(each.get("response")) for each in results]
            yield from _apart(entry.get("role"), _texts(entry["parts"]))

    @staticmethod
    def events(reply, body):
        def candidate(parts, **more):
            return {"candidates": [{"content": {"role": "model", "parts": parts}, **more}]}

        for block, chunks, pause in reply.blocks:
            if block["type"] == "tool_use":
                yield candidate([{"functionCall": {"name": block["name"], "args": block["input"]}}])
            else:
                thought = {"thought": True} if block["type"] == "thinking" else {}
                yield from (candidate([{"text": c} | thought]) for c in _paced(chunks, pause))
        given, cached, output = _tokens(reply)
        usage = {"promptTokenCount": given, "cachedContentTokenCount": cached}
        usage |= {"candidatesTokenCount": output, "totalTokenCount": given + output}
        yield candidate([{"text": ""}], finishReason="STOP") | {"usageMetadata": usage}


class Completions:
    history, usual_agent = "messages", "qwen"

    @staticmethod
    def has_tools(body):
        return bool(body.get("tools"))

    @staticmethod
    def turns(body):
        for message in body["messages"]:
            yield from _apart(message["role"], _texts(message.get("content")))

    @staticmethod
    def events(reply, body):
        base = {"id": uuid.uuid4().hex, "object": "chat.completion.chunk", "created": 1}
        base["model"] = body["model"]

        def choice(delta, **more):
            return base | {"choices": [{"index": 0, "delta": delta, **more}]}

        calls = 0
        for block, chunks, pause in reply.blocks:
            if block["type"] == "tool_use":
                function = {"name": block["name"], "arguments": "".join(chunks)}
                call = {"index": calls, "id": block["id"], "type": "function", "function": function}
                yield choice({"role": "assistant", "tool_calls": [call]})
                calls += 1
            else:
                field = "reasoning_content" if block["type"] == "thinking" else "content"
                yield from (choice({"role": "assistant", field: c}) for c in _paced(chunks, pause))
        given, cached, output = _tokens(reply)
        usage = {"prompt_tokens": given, "completion_tokens": output}
        usage |= {
            "prompt_tokens_details": {"cached_tokens": cached},
            "total_tokens": given + output,
        }
        yield choice({}, finish_reason="tool_calls" if calls else "stop") | {"usage": usage}
        yield "[DONE]"
