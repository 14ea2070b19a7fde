"""The JSON-RPC error codes of ACP. The SDK has constructors for them, but those take no message."""

INVALID_REQUEST = -32600
INVALID_PARAMS = -32602
INTERNAL_ERROR = -32603
AUTH_REQUIRED = -32000
NOT_FOUND = -32002
