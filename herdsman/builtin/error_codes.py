"""The JSON-RPC error codes that ACP gives a meaning, as its SDK's own constructors take no message."""

INVALID_REQUEST = -32600
INVALID_PARAMS = -32602
INTERNAL_ERROR = -32603
AUTH_REQUIRED = -32000
NOT_FOUND = -32002
